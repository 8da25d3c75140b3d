# A NIC's cable goes down for 1 s in every 5, and there is no other route. Alibaba counts 5,000 to
# 60,000 flaps a day (HPN, SIGCOMM 2024); the lengths here are an illustration.
# Look for: the median iteration is healthy, and the whole loss is in the p99.
cluster:
  nodes: 32
  network: {type: leaf_spine, nodes_per_leaf: 8, bandwidth: 400 Gb/s, latency: 1 us}
  routing: adaptive
collective: {op: all_reduce, algorithm: ring, size: 4 GB, iterations: 100}
faults:
  - {nic: node11.nic0, down: true, start: 2 s, duration: 1 s, every: 5 s}
