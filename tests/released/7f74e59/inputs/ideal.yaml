cluster:
  nodes: 4
  node: {reduce_bandwidth: 200 GB/s}
  network:
    type: leaf_spine
    nodes_per_leaf: 2
    bandwidth: 100 Gb/s
    latency: 1 us
    jitter: {distribution: log_normal, mean: 100 ns, stddev: 50 ns}
library: ideal
collective: {op: all_reduce, size: 256 KiB, reduction: max, iterations: 3}
faults:
  - {rank: 1, delay: {samples: pings.csv}}
  - {node: node2, slowdown: 4}
  - {switch: leaf0, latency: 2 us}
  - {traffic: {from: 0, to: 3}, bandwidth: 20 Gb/s}
trials: 5
