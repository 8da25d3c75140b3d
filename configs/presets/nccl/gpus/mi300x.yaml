# RCCL on MI300X. It has no NVLS, and its tuner's figures are stood in for by Ampere's.
like: a100
launch_per_gpu: 5.53 us  # fitted
mesh_efficiency: 0.712  # fitted
copy_bandwidth: 2600 GB/s  # guessed: half of the memory's rate
ll:
  hop_latency: 0.046 us  # fitted
  channel_bandwidth: 15.2 GB/s  # fitted
ll128:
  startup: 0 us  # guessed: as LL's
  hop_latency: 0.3 us  # fitted
  drift: 0.3 us  # fitted
  channel_bandwidth: 25 GB/s  # guessed: as Hopper's
simple:
  hop_latency: 1.51 us  # fitted
  channel_bandwidth: 28 GB/s  # guessed: as Hopper's
  drift: 1.28 us  # fitted
tree:
  two_nodes: 13 GB/s  # guessed: as Hopper's
  more_nodes: 9 GB/s  # guessed: as Hopper's
send_recv:
  channel_bandwidth: 21 GB/s  # guessed: as Hopper's
tuner:  # guessed
  path_bandwidth: 12.8 GB/s
  ring_ll128: 48 GB/s
  ll128_in_node: false
  pxn: false
  pat: false
