# A dirty optic on one NIC's cable loses one packet in 300, and the whole all-reduce waits for it.
#   collsim run dirty-optic.yaml --explain
#   collsim run dirty-optic.yaml --set cluster.loss_recovery=selective
cluster:
  nodes: 8
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s, transport: roce}
  loss_recovery: go_back_n
collective: {op: all_reduce, size: 1 GiB, dtype: bf16}
faults:
  - {nic: node3.nic2, bit_error_rate: 1e-7}
