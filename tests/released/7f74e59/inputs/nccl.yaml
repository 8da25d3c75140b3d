version: 1
cluster:
  nodes: 2
  node: {preset: dgx-h100, gpus: 4, nics: 4}
  network: {type: rail_optimized, bandwidth: 400 Gb/s, latency: 0.5 us, jitter: 50 ns}
library: nccl
collective: {op: all_reduce, size: 1 MiB, dtype: bf16}
faults:
  - {rank: 3, delay: 20 us}
  - {nic: node1.nic2, bandwidth: 25%}
seed: 7
trials: 5
