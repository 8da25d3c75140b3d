# RDMA over Converged Ethernet.
like: infiniband
efficiency: 0.95  # fitted
ll:
  hop_latency: 6 us  # guessed: a microsecond more than InfiniBand, for Ethernet's switches
