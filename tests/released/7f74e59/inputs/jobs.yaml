cluster:
  nodes: 4
  node: {preset: dgx-h100, nics: 4}
  network: {type: rail_optimized, bandwidth: 400 Gb/s, oversubscription: "2:1", switch_ports: 8}
jobs:
  - nodes: 1
    steps:
      - repeat: 2
        steps:
          - {name: layer, compute: 4 ms, after: layer}
          - {collective: {op: all_reduce, size: 2 MB}, groups: {size: 4, stride: 2}}
  - gpus: 8
    placement: random
    training: {model: {preset: mixtral-8x7b, layers: 4}, sequence_length: 64, global_batch: 8,
               parallelism: {tensor: 2, pipeline: 2, expert: 2}, interleave: 2, sharding: fsdp}
faults: [{nic: node3.nic2, bandwidth: 50%}]
