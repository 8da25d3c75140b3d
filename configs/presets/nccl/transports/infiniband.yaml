# InfiniBand, with GPUDirect RDMA.
efficiency: 0.975  # fitted
ll:
  hop_latency: 5 us  # fitted
  channel_bandwidth: 3 GB/s  # fitted
ll128:
  hop_latency: 8 us  # fitted
simple:
  hop_latency: 20 us  # fitted
send_recv:
  channel_bandwidth: 20 GB/s  # fitted
sharp_latency: 20 us  # fitted
