# Four GPUs hold the same 2 x 8 tensor; each ends with two columns of the sum.
# See the numbers: --show-data
cluster:
  nodes: 1
  node: {gpu: h100, gpus: 4}
library: ideal
collective:
  op: reduce_scatter
  algorithm: ring
  shape: [1, 1, 2, 8]
  dim: 3
  data: sequential
