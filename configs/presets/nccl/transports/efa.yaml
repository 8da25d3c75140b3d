# AWS Elastic Fabric Adapter, through libfabric.
like: infiniband
efficiency: 0.845  # fitted
proxy_per_channel: 1.67 us  # fitted
proxy_per_peer: 10 us  # guessed: as Slingshot's, through the same libfabric
ll:
  hop_latency: 27.5 us  # fitted
  channel_bandwidth: 1.98 GB/s  # fitted
ll128:
  hop_latency: 13.2 us  # fitted
simple:
  hop_latency: 45.8 us  # fitted
