# One slow host in 1,024 GPUs. MegaScale (NSDI 2024, section 6.3) found hosts that compute about 10%
# slower: after 100 ms of compute, such a host joins the all-reduce 10 ms late.
# Look for: --explain names node77, and not the 1,016 GPUs that wait for it.
cluster:
  nodes: 128
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s, latency: 1 us}
  routing: adaptive
library: ideal
collective: {op: all_reduce, algorithm: hierarchical, size: 1 GiB, dtype: bf16}
faults:
  - {node: node77, delay: 10 ms}
