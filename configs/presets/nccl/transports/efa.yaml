# AWS Elastic Fabric Adapter, through libfabric.
like: infiniband
efficiency: 0.87  # fitted
ll:
  hop_latency: 27 us  # fitted
  channel_bandwidth: 1 GB/s  # fitted
ll128:
  hop_latency: 32 us  # fitted
simple:
  hop_latency: 45 us  # fitted
