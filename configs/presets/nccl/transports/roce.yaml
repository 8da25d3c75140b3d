# RDMA over Converged Ethernet.
like: infiniband
efficiency: 0.904  # fitted
