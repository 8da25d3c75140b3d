# Written by collsim diagnose, to replay what was observed.
cluster:
  nodes: 6
  network: {type: single_switch, bandwidth: 100 Gb/s, latency: 1 us}
collective: {op: all_reduce, algorithm: ring, size: 96 KiB, iterations: 2}
faults:
  - {rank: 2, delay: 30 us}
