# InfiniBand, with GPUDirect RDMA.
efficiency: 0.97  # published: 24 of 25 GB/s on HDR and 48 to 49 of 50 on NDR (NVIDIA/nccl#812, nccl-tests#267)
proxy_per_channel: 0.25 us  # fitted
proxy_per_peer: 2.01 us  # fitted
ll:
  hop_latency: 6.39 us  # fitted
  channel_bandwidth: 5.45 GB/s  # fitted
ll128:
  hop_latency: 8.82 us  # fitted
simple:
  hop_latency: 28.1 us  # fitted
send_recv:
  channel_bandwidth: 13.2 GB/s  # fitted
sharp_latency: 34 us  # fitted
