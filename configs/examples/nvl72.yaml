# An expert-parallel all-to-all inside one GB200 NVL72 rack, where all 72 GPUs share NVLink.
# See it leave the rack: --set cluster.nodes=36
cluster:
  nodes: 18
  node: gb200-nvl72
  network: {type: rail_optimized, bandwidth: 400 Gb/s, latency: 1 us}
  routing: adaptive
library: ideal
collective: {op: all_to_all, algorithm: pairwise, size: 72 MiB, dtype: fp8_e4m3}
