# HPE Slingshot 11, through libfabric.
like: infiniband
efficiency: 0.914  # fitted
proxy_per_channel: 1.59 us  # fitted
proxy_per_peer: 10.1 us  # fitted
ll:
  hop_latency: 5.32 us  # fitted
  channel_bandwidth: 0.91 GB/s  # fitted
simple:
  hop_latency: 9.74 us  # fitted
fetch:
  from: 256 B  # guessed, from where the measured curves step up
  latency: 0.954 us  # fitted
rendezvous:
  from: 8 KiB  # guessed, from where the measured curves step up
  latency: 6.84 us  # fitted
