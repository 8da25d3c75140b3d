# Ampere, with the AMD CPUs of a DGX A100.
kernel_latency: 8.37 us  # fitted
launch_per_gpu: 4.41 us  # fitted
launch_per_peer: 0.823 us  # fitted
nvlink_efficiency: 0.794  # fitted
mesh_efficiency: 0.77  # guessed: as Hopper's
copy_bandwidth: 1020 GB/s  # guessed: half of the memory's rate
ll:
  hop_latency: 0.231 us  # fitted
  channel_bandwidth: 7.43 GB/s  # fitted
ll128:
  startup: 8.1 us  # fitted
  hop_latency: 0.865 us  # fitted
  channel_bandwidth: 10.4 GB/s  # fitted
  drift: 1.13 us  # fitted
simple:
  startup: 22.8 us  # fitted
  hop_latency: 1.72 us  # fitted
  channel_bandwidth: 25 GB/s  # guessed: as Hopper's
  drift: 7.26 us  # fitted
tree:
  two_nodes: 12 GB/s  # fitted
  more_nodes: 4.5 GB/s  # guessed: a quarter of the tuner's ceiling, as measured on Blackwell
sharp:
  channel_bandwidth: 7.64 GB/s  # fitted
  chunk_overhead: 10.8 us  # fitted
send_recv:
  hop_latency: 2.66 us  # fitted
  drift: 7.87 us  # fitted
  startup: 3.54 us  # fitted
  channel_bandwidth: 19.8 GB/s  # fitted
tuner:  # published
  path_bandwidth: 20 GB/s
  least_hop: 2 us
  ll: {one_node: 87.7 GB/s, two_nodes: 22.5 GB/s, more_nodes: 19 GB/s}
  ring_ll128: 20 GB/s
  tree: {one_node: 24 GB/s, two_nodes: 23.6 GB/s, more_nodes: 17.8 GB/s}
  tree_ll128: {one_node: 20 GB/s, two_nodes: 20 GB/s, more_nodes: 20 GB/s}
