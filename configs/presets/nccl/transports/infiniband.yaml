# InfiniBand, with GPUDirect RDMA.
efficiency: 0.97  # published: 24 of 25 GB/s on HDR and 48 to 49 of 50 on NDR (NVIDIA/nccl#812, nccl-tests#267)
proxy_per_channel: 0.243 us  # fitted
proxy_per_peer: 1.8 us  # fitted
ll:
  hop_latency: 6.8 us  # fitted
  channel_bandwidth: 5.42 GB/s  # fitted
ll128:
  hop_latency: 8.62 us  # fitted
simple:
  hop_latency: 33.2 us  # fitted
send_recv:
  channel_bandwidth: 13 GB/s  # fitted
sharp_latency: 27.4 us  # fitted
