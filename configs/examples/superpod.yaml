# A 1 GiB gradient all-reduce on one unit of a DGX H100 SuperPOD: 256 GPUs, with NVLink inside each
# node and eight InfiniBand rails between nodes.
cluster:
  nodes: 32
  node: dgx-h100
  network:
    type: rail_optimized
    transport: infiniband
    bandwidth: 400 Gb/s
    latency: 1 us
  routing: adaptive
library: nccl
collective:
  op: all_reduce
  algorithm: auto
  size: 1 GiB
  dtype: bf16
