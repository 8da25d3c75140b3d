# AWS Elastic Fabric Adapter, through libfabric.
like: infiniband
efficiency: 0.845  # fitted
proxy_per_channel: 1.63 us  # fitted
ll:
  hop_latency: 27.5 us  # fitted
  channel_bandwidth: 1.99 GB/s  # fitted
ll128:
  hop_latency: 17.1 us  # fitted
simple:
  hop_latency: 43.9 us  # fitted
