# A job scattered over four leaves, so that every hop of its ring crosses a spine and ECMP's hashes
# collide. Meta lost over 30% to fragmented placement on pinned paths (RoCE, SIGCOMM 2024).
# Look for: --explain blames ECMP collisions. Put the ring in order: --set collective.ranks=all
cluster:
  nodes: 32
  network: {type: leaf_spine, nodes_per_leaf: 8, transport: roce, bandwidth: 400 Gb/s, latency: 1 us}
  routing: ecmp
collective:
  op: all_reduce
  algorithm: ring
  size: 1 GiB
  ranks: [0, 8, 16, 24, 1, 9, 17, 25, 2, 10, 18, 26, 3, 11, 19, 27,
          4, 12, 20, 28, 5, 13, 21, 29, 6, 14, 22, 30, 7, 15, 23, 31]
trials: 100
