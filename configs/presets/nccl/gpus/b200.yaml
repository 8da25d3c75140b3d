# Blackwell, with x86 CPUs.
kernel_latency: 8.3 us  # fitted
launch_per_gpu: 4.2 us  # fitted
launch_per_peer: 0.2 us  # fitted
nvlink_efficiency: 0.785  # fitted
mesh_efficiency: 0.77  # guessed: as Hopper's
copy_bandwidth: 3800 GB/s  # fitted
ll:
  hop_latency: 0.35 us  # fitted
  channel_bandwidth: 20 GB/s  # fitted
ll128:
  startup: 3 us  # fitted
  hop_latency: 1.5 us  # fitted
  channel_bandwidth: 28 GB/s  # fitted
  drift: 0.5 us  # fitted
simple:
  startup: 6 us  # fitted
  hop_latency: 6 us  # fitted
  channel_bandwidth: 30 GB/s  # guessed
  drift: 1.5 us  # fitted
tree:
  two_nodes: 11.2 GB/s  # fitted
  more_nodes: 6.1 GB/s  # fitted
nvls:
  channels: 24  # published
  efficiency: 0.68  # fitted
  bandwidth: 540 GB/s  # fitted
  chunk_overhead: 6 us  # fitted
  startup: 12 us  # fitted
  drift: 0.1 us  # fitted
  two_nodes: 385 GB/s  # fitted
  more_nodes: 148 GB/s  # fitted
sharp:
  channel_bandwidth: 18.5 GB/s  # fitted
  chunk_overhead: 10 us  # fitted
send_recv:
  startup: 1.3 us  # fitted
  channel_bandwidth: 21.5 GB/s  # fitted
tuner:  # published
  path_bandwidth: 45 GB/s
  least_hop: 1 us
  ll: {one_node: 282 GB/s, two_nodes: 39 GB/s, more_nodes: 20.4 GB/s}
  ring_ll128: 40 GB/s
  tree: {one_node: 70 GB/s, two_nodes: 42.8 GB/s, more_nodes: 24 GB/s}
  tree_ll128: {one_node: 55.6 GB/s, two_nodes: 31.67 GB/s, more_nodes: 20 GB/s}
  nvls_tree: {two_nodes: 96 GB/s, more_nodes: 80 GB/s}
  nvls_path_bandwidth: 96 GB/s
  nvls_efficiency: 0.74
  hopper_or_later: true
  corrects_nvls_tree: true
