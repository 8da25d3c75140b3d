# A small all-reduce on noisy links: heavy-tailed jitter sets the p99 well above the median.
cluster:
  nodes: 32
  network:
    type: leaf_spine
    nodes_per_leaf: 8
    oversubscription: "2:1"
    bandwidth: 400 Gb/s
    latency: 1 us
    jitter: {distribution: pareto, mean: 200 ns, tail_index: 1.5}
collective: {op: all_reduce, algorithm: tree, size: 4 KiB}
seed: 7
trials: 200
