# Blackwell beside a Grace CPU.
like: b200
tree:  # published: 486 GB/s over 16 channels, which is all that the NICs carry (NVIDIA/nccl#1801)
  two_nodes: 16 GB/s
  more_nodes: 16 GB/s
tuner:
  corrects_nvls_tree: false  # published
