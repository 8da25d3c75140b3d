# The fourth generation of EFA, which comes with Blackwell. One system has timed it.
like: infiniband
efficiency: 0.94  # fitted
proxy_per_channel: 1.07 us  # fitted
ll:
  hop_latency: 12.9 us  # fitted
ll128:
  hop_latency: 10.7 us  # fitted
simple:
  hop_latency: 41.4 us  # fitted
