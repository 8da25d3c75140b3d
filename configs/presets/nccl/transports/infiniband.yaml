# InfiniBand, with GPUDirect RDMA.
efficiency: 0.97  # published: 24 of 25 GB/s on HDR and 48 to 49 of 50 on NDR (NVIDIA/nccl#812, nccl-tests#267)
proxy_per_channel: 0.264 us  # fitted
ll:
  hop_latency: 6.57 us  # fitted
  channel_bandwidth: 3.67 GB/s  # fitted
ll128:
  hop_latency: 8.46 us  # fitted
simple:
  hop_latency: 32.7 us  # fitted
send_recv:
  channel_bandwidth: 24.8 GB/s  # fitted
sharp_latency: 21.6 us  # fitted
