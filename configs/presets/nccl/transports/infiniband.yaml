# InfiniBand, with GPUDirect RDMA.
efficiency: 0.97  # published: 24 of 25 GB/s on HDR and 48 to 49 of 50 on NDR (NVIDIA/nccl#812, nccl-tests#267)
proxy_per_channel: 0.259 us  # fitted
proxy_per_peer: 2.24 us  # fitted
ll:
  hop_latency: 6.35 us  # fitted
  channel_bandwidth: 5.53 GB/s  # fitted
ll128:
  hop_latency: 8.71 us  # fitted
simple:
  hop_latency: 26.4 us  # fitted
send_recv:
  channel_bandwidth: 13.7 GB/s  # fitted
sharp_latency: 41.3 us  # fitted
