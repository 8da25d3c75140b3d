# A backward pass whose gradient all-reduces hide behind the next layer's compute. Only the last is
# exposed, until the network is too slow to keep up: try --set 'cluster.network.bandwidth=50 Gb/s'.
cluster:
  nodes: 4
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s}
  routing: adaptive
steps:
  - repeat: 12
    steps:
      - {name: layer, compute: 4 ms, after: layer}
      - name: gradients
        collective: {op: all_reduce, size: 100 MB, dtype: bf16}
        groups: {size: 4, stride: 8}
  - {name: optimizer, compute: 3 ms}
