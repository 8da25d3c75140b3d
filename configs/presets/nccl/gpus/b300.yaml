# The same NVLink as B200.
like: b200
nvls:
  two_nodes: 480 GB/s  # fitted
