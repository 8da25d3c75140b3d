# Hopper.
kernel_latency: 4.67 us  # fitted
launch_per_gpu: 4.44 us  # fitted
launch_per_peer: 0.704 us  # fitted
nvlink_efficiency: 0.83  # fitted
mesh_efficiency: 0.791  # fitted
mesh_hop_latency: 0.293 us  # fitted
copy_bandwidth: 1675 GB/s  # guessed: half of the memory's rate
ll:
  hop_latency: 0.0288 us  # fitted
  channel_bandwidth: 15.4 GB/s  # fitted
ll128:
  startup: 4.57 us  # fitted
  hop_latency: 0.59 us  # fitted
  channel_bandwidth: 13.8 GB/s  # fitted
  drift: 0.585 us  # fitted
simple:
  startup: 10.2 us  # fitted
  hop_latency: 2.43 us  # fitted
  channel_bandwidth: 25 GB/s  # guessed: just enough for rings to fill eight NDR NICs, as they do
  drift: 1.76 us  # fitted
tree:
  two_nodes: 11.2 GB/s  # fitted
  more_nodes: 9 GB/s  # guessed: a quarter of the tuner's ceiling, as measured on Blackwell
nvls:
  channels: 16  # published
  efficiency: 0.745  # fitted
  chunk_overhead: 4.56 us  # fitted
  startup: 6.87 us  # fitted
  drift: 0.0489 us  # fitted
  two_nodes: 251 GB/s  # fitted
  more_nodes: 180 GB/s  # guessed: half of what the tuner expects on the bus
sharp:
  channel_bandwidth: 16 GB/s  # guessed: between Ampere's and Blackwell's
  chunk_overhead: 10 us  # guessed: as Blackwell's
send_recv:
  hop_latency: 1.51 us  # fitted
  drift: 6.04 us  # fitted
  startup: 1.05 us  # fitted
  channel_bandwidth: 22.6 GB/s  # fitted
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
