# Hopper.
kernel_latency: 4.5 us  # fitted
launch_per_gpu: 4.2 us  # fitted
launch_per_peer: 0.45 us  # fitted
nvlink_efficiency: 0.83  # fitted
mesh_efficiency: 0.77  # fitted
copy_bandwidth: 4000 GB/s  # fitted
ll:
  hop_latency: 0.03 us  # fitted
  channel_bandwidth: 18 GB/s  # fitted
ll128:
  startup: 3 us  # fitted
  hop_latency: 0.5 us  # fitted
  channel_bandwidth: 25 GB/s  # fitted
  drift: 0.5 us  # fitted
simple:
  startup: 6 us  # fitted
  hop_latency: 2.2 us  # fitted
  channel_bandwidth: 28 GB/s  # guessed
  drift: 1.5 us  # fitted
tree:
  two_nodes: 13 GB/s  # fitted
  more_nodes: 9 GB/s  # guessed: a quarter of the tuner's ceiling, as measured on Blackwell
nvls:
  channels: 16  # published
  efficiency: 0.72  # fitted
  chunk_overhead: 3.5 us  # fitted
  startup: 9 us  # fitted
  drift: 0.05 us  # fitted
  two_nodes: 270 GB/s  # fitted
  more_nodes: 180 GB/s  # guessed: half of what the tuner expects on the bus
sharp:
  channel_bandwidth: 16 GB/s  # guessed: between Ampere's and Blackwell's
  chunk_overhead: 10 us  # guessed: as Blackwell's
send_recv:
  startup: 1.3 us  # fitted
  channel_bandwidth: 21.5 GB/s  # fitted
tuner:  # published
  path_bandwidth: 30 GB/s
  least_hop: 1 us
  ll: {one_node: 141 GB/s, two_nodes: 39 GB/s, more_nodes: 20.4 GB/s}
  ring_ll128: 36.7 GB/s
  tree: {one_node: 38.7 GB/s, two_nodes: 41.4 GB/s, more_nodes: 36 GB/s}
  tree_ll128: {one_node: 36.7 GB/s, two_nodes: 36.7 GB/s, more_nodes: 29 GB/s}
  nvls_tree: {two_nodes: 57.7 GB/s, more_nodes: 45.5 GB/s}
  nvls_path_bandwidth: 60 GB/s
  nvls_efficiency: 0.85
  hopper_or_later: true
