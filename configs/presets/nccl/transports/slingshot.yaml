# HPE Slingshot 11, through libfabric.
like: infiniband
efficiency: 0.913  # fitted
proxy_per_channel: 1.25 us  # fitted
ll:
  hop_latency: 5.86 us  # fitted
  channel_bandwidth: 0.772 GB/s  # fitted
simple:
  hop_latency: 10.9 us  # fitted
rendezvous:
  from: 8 KiB  # guessed, from where the measured curves step up
  latency: 6.78 us  # fitted
