# RDMA over Converged Ethernet.
like: infiniband
efficiency: 0.911  # fitted
