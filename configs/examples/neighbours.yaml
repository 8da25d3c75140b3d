# Two jobs on a 4:1 fabric. Packed, each keeps to its own leaves; spread, they meet on the uplinks.
# Compare with --set jobs.0.placement=packed.
cluster:
  nodes: 32
  network: {type: leaf_spine, nodes_per_leaf: 8, oversubscription: 4, bandwidth: 400 Gb/s}
  routing: adaptive
jobs:
  - name: experts
    nodes: 16
    placement: spread
    collective: {op: all_to_all, algorithm: naive, size: 256 MiB, iterations: 4}
  - name: gradients
    nodes: 16
    collective: {op: all_reduce, algorithm: ring, size: 1 GiB}
