# Ampere, with the AMD CPUs of a DGX A100.
kernel_latency: 7.7 us  # fitted
launch_per_gpu: 4.35 us  # fitted
launch_per_peer: 0.8 us  # fitted
nvlink_efficiency: 0.81  # fitted
mesh_efficiency: 0.77  # guessed: as Hopper's
copy_bandwidth: 1500 GB/s  # fitted
ll:
  hop_latency: 0.25 us  # fitted
  channel_bandwidth: 8 GB/s  # fitted
ll128:
  startup: 5 us  # fitted
  hop_latency: 0.8 us  # fitted
  channel_bandwidth: 15 GB/s  # fitted
  drift: 1 us  # fitted
simple:
  startup: 10 us  # fitted
  hop_latency: 3.5 us  # fitted
  channel_bandwidth: 17 GB/s  # guessed
  drift: 6 us  # fitted
tree:
  two_nodes: 5.9 GB/s  # fitted
  more_nodes: 4.5 GB/s  # guessed: a quarter of the tuner's ceiling, as measured on Blackwell
sharp:
  channel_bandwidth: 7.3 GB/s  # fitted
  chunk_overhead: 10 us  # fitted
send_recv:
  startup: 3 us  # fitted
  channel_bandwidth: 12 GB/s  # fitted
tuner:  # published
  path_bandwidth: 20 GB/s
  least_hop: 2 us
  ll: {one_node: 87.7 GB/s, two_nodes: 22.5 GB/s, more_nodes: 19 GB/s}
  ring_ll128: 20 GB/s
  tree: {one_node: 24 GB/s, two_nodes: 23.6 GB/s, more_nodes: 17.8 GB/s}
  tree_ll128: {one_node: 20 GB/s, two_nodes: 20 GB/s, more_nodes: 20 GB/s}
