# How jitter's p99 grows with scale. Hoefler et al. saw network noise halve the speed of a reduction
# on 246 nodes (2009).
# Look for: the p99 under --set cluster.nodes=16, 64 and 256, with --set collective.algorithm=ring,
# tree and sharp. A ring adds up the noise of every hop; a tree waits for the worst of each level.
cluster:
  nodes: 64
  network:
    type: leaf_spine
    nodes_per_leaf: 8
    bandwidth: 400 Gb/s
    latency: 1 us
    jitter: {distribution: pareto, mean: 200 ns, tail_index: 2}
    sharp: true
  routing: adaptive
collective: {op: all_reduce, algorithm: tree, size: 4 KiB}
trials: 500
