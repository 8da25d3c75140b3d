# Blackwell, with x86 CPUs.
kernel_latency: 8.5 us  # fitted
launch_per_gpu: 4.7 us  # fitted
launch_per_peer: 0.434 us  # fitted
nvlink_efficiency: 0.769  # fitted
mesh_efficiency: 0.77  # guessed: as Hopper's
copy_bandwidth: 3370 GB/s  # fitted
ll:
  hop_latency: 0.411 us  # fitted
  channel_bandwidth: 12.9 GB/s  # fitted
ll128:
  startup: 2.82 us  # fitted
  hop_latency: 1.38 us  # fitted
  channel_bandwidth: 17.5 GB/s  # fitted
  drift: 0.485 us  # fitted
simple:
  startup: 2.83 us  # fitted
  hop_latency: 9.03 us  # fitted
  channel_bandwidth: 30 GB/s  # guessed
  drift: 1.27 us  # fitted
tree:
  two_nodes: 11.3 GB/s  # fitted
  more_nodes: 6.17 GB/s  # fitted
nvls:
  channels: 24  # published
  channels_on_two_nodes: 32  # published
  efficiency: 0.702  # fitted
  bandwidth: 558 GB/s  # fitted
  chunk_overhead: 7.01 us  # fitted
  startup: 10.6 us  # fitted
  startup_per_gpu: 0.346 us  # fitted
  drift: 0.104 us  # fitted
  two_nodes: 386 GB/s  # fitted
  more_nodes: 140 GB/s  # fitted
sharp:
  channel_bandwidth: 17.7 GB/s  # fitted
  chunk_overhead: 9.16 us  # fitted
send_recv:
  hop_latency: 1.35 us  # fitted
  drift: 4.71 us  # fitted
  startup: 0.912 us  # fitted
  channel_bandwidth: 25.1 GB/s  # fitted
tuner:  # published
  path_bandwidth: 45 GB/s
  least_hop: 1 us
  ll: {one_node: 282 GB/s, two_nodes: 39 GB/s, more_nodes: 20.4 GB/s}
  ring_ll128: 40 GB/s
  tree: {one_node: 70 GB/s, two_nodes: 42.8 GB/s, more_nodes: 24 GB/s}
  tree_ll128: {one_node: 55.6 GB/s, two_nodes: 31.67 GB/s, more_nodes: 20 GB/s}
  nvls_tree: {two_nodes: 96 GB/s, more_nodes: 80 GB/s}
  older_nvls_tree: 43.8 GB/s
  nvls_path_bandwidth: 96 GB/s
  nvls_efficiency: 0.74
  hopper_or_later: true
  corrects_nvls_tree: true
