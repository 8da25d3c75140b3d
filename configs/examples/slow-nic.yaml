# The cluster of superpod.yaml, with one of its 256 NICs at half speed and one rank late.
# Compare with the healthy run: --set faults=null
cluster: superpod.yaml
library: ideal
collective: {op: all_reduce, algorithm: hierarchical, size: 1 GiB, dtype: bf16}
faults:
  - {nic: node3.nic2, bandwidth: 50%}
  - {rank: 17, delay: 500 us}
