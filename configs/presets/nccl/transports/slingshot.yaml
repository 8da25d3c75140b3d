# HPE Slingshot 11, through libfabric.
like: infiniband
efficiency: 0.914  # fitted
proxy_per_channel: 1.69 us  # fitted
proxy_per_peer: 10.1 us  # fitted
ll:
  hop_latency: 5.32 us  # fitted
  channel_bandwidth: 0.929 GB/s  # fitted
simple:
  hop_latency: 9.38 us  # fitted
fetch:
  from: 256 B  # guessed, from where the measured curves step up
  latency: 0.93 us  # fitted
rendezvous:
  from: 8 KiB  # guessed, from where the measured curves step up
  latency: 7.02 us  # fitted
