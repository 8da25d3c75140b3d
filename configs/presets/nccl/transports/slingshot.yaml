# HPE Slingshot 11, through libfabric.
like: infiniband
efficiency: 0.92  # fitted
ll:
  hop_latency: 5.9 us  # fitted
  channel_bandwidth: 0.7 GB/s  # fitted
simple:
  hop_latency: 20 us  # fitted
rendezvous:
  from: 8 KiB  # guessed, from where the measured curves step up
  latency: 5 us  # fitted
