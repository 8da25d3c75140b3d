# Scenarios that between them have every kind of mapping, and a name from every list.
cluster:
  nodes: 2
  node: {preset: dgx-h100, gpu: h100, interconnect: switch, nvlink: {latency: 1 us}}
  routing: adaptive
  network:
    type: rail_optimized
    transport: roce
    bandwidth: 400 Gb/s
    uplinks: {leaf: {latency: 1 us}}
    sharp: {types: [fp32], reductions: [sum]}
library:
  name: nccl
  protocol: simple
  gpu:
    like: h100
    ll: {}
    tree: {}
    nvls: {}
    sharp: {}
    tuner: {ll: {}}
  network: {like: roce, ll: {}, fetch: {}, send_recv: {}}
collective: {op: all_reduce, algorithm: ring, size: 1 KiB, dtype: bf16, reduction: max, data: ones}
faults:
  - {rank: {count: 1}, delay: {distribution: constant, mean: 1 us}}
  - {node: 1, slowdown: {distribution: uniform, min: 1, max: 2}}
  - {traffic: {from: 0, to: 8}}
---
cluster:
  gpus: [a, b]
  switches: [{name: leaf}]
  links: [{between: [a, leaf], bandwidth: 1 GB/s}, {between: [b, leaf], bandwidth: 1 GB/s}]
library: ideal
flows: [{from: a, to: b, size: 1 MB}]
---
cluster: {nodes: 1, node: dgx-h100}
jobs:
  - gpus: 4
    placement: packed
    steps: [{collective: {op: broadcast, size: 1 KiB}, groups: {size: 2}}]
  - gpus: 1
    training:
      model: {preset: llama3-8b, layers: 1, latent_attention: {query: 64, key_value: 64, rope: 8}}
      sequence_length: 128
      global_batch: 1
      dtype: bf16
      parallelism: {tensor: 1}
      recompute: none
      sharding: none
      gpu: {like: h100, tflops: {bf16: 900}}
      layer_times: {forward: 1 ms}
---
cluster: {nodes: 1, node: dgx-h100}
collective: {op: all_reduce, size: 1 KiB}
plan: {minimize: cost}
prices: {gpus: {h100: {cost: 1}}}
---
cluster: {nodes: 1, node: dgx-h100}
collective: {op: all_reduce, size: 1 KiB}
sweep:
  seed: {from: 1, to: 2, step: 1}
  trials: {named: {one: 1}}
plan: {minimise: time}
---
cluster: {nodes: 2, network: {type: single_switch, bandwidth: 1 GB/s}}
collective: {op: all_reduce, size: 1 KiB, algorithm: {msccl: $TESTS/fuzz/inputs/msccl/exchange.xml}}
---
cluster: {nodes: 2, network: {type: single_switch, bandwidth: 1 GB/s}}
steps: {chakra: $TESTS/fuzz/inputs/chakra/step}
