# HPE Slingshot 11, through libfabric.
like: infiniband
efficiency: 0.914  # fitted
proxy_per_channel: 1.4 us  # fitted
proxy_per_peer: 10 us  # fitted
ll:
  hop_latency: 5.44 us  # fitted
  channel_bandwidth: 0.903 GB/s  # fitted
simple:
  hop_latency: 10.1 us  # fitted
fetch:
  from: 256 B  # guessed, from where the measured curves step up
  latency: 0.994 us  # fitted
rendezvous:
  from: 8 KiB  # guessed, from where the measured curves step up
  latency: 6.24 us  # fitted
