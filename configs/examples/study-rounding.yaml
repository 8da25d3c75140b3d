# What do ring, tree and SHARP do to bf16 gradients, from 8 to 4,096 GPUs, with and without an fp32 accumulator?
#   collsim sweep study-rounding.yaml --show check.relative_l2_error --y check.relative_l2_error --x nodes --chart l2.svg
cluster:
  nodes: 8
  network: {type: fat_tree, bandwidth: 400 Gb/s, latency: 0.5 us, sharp: true}
  routing: adaptive
collective:
  op: all_reduce
  size: 8 KiB
  dtype: bf16
  data: {distribution: normal, mean: 0, stddev: 1}
sweep:
  collective.accumulator: [dtype, fp32]
  cluster.nodes: [8, 64, 512, 4096]
  collective.algorithm: [ring, tree, sharp]
