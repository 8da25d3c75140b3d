cluster:
  nodes: 2
  node: {preset: dgx-a100, gpus: 2, nics: 2}
  network: {type: fat_tree, bandwidth: 200 Gb/s}
  routing: adaptive
steps:
  - repeat: 3
    steps:
      - {name: layer, compute: 100 us, after: layer}
      - name: gradients
        collective: {op: all_reduce, size: 1 MB, dtype: bf16}
        groups: {size: 2, stride: 2}
  - {name: optimizer, compute: 50 us}
iterations: 2
faults: [{rank: 1, slowdown: 1.5}]
