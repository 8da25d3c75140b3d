# Ring against tree against SHARP, by size and scale, on DGX H100 nodes.
#   collsim sweep study-algorithms.yaml
cluster:
  nodes: 4
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s, latency: 0.5 us}
  routing: adaptive
collective: {op: all_reduce, size: 16 MiB, dtype: bf16}
sweep:
  cluster.nodes: [4, 32, 256]
  collective.size: {from: 4 KiB, to: 1 GiB, times: 64}
  together:
    collective.algorithm: [ring, tree, sharp]
    cluster.network.sharp: [false, false, true]
