# 'compute_factor' was fitted by collsim calibrate.
cluster:
  nodes: 2
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s, planes: 2}
  failover: true
training:
  model: {preset: llama3-8b, layers: 4}
  framework: megatron
  sequence_length: 2048
  global_batch: 16
  parallelism: {tensor: 2, pipeline: 2}
  flash_attention: true
  sharding: zero1
  compute_factor: 1.8319
prices: prices.yaml
campaign:
  tokens: 10B
  mtbf: llama3
  detect: 5 min
  restart: 10 min
  checkpoint: {bandwidth: 100 GB/s}
  repair: 1 day
  spares: 1
