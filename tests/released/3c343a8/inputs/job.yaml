cluster: {nodes: 2, node: dgx-h100, network: {type: rail_optimized, bandwidth: 400 Gb/s, planes: 2}, failover: true}
training:
  model: {preset: llama3-8b, layers: 4}
  framework: megatron
  sequence_length: 2048
  global_batch: 16
  parallelism: {tensor: 2, pipeline: 2}
  flash_attention: true
  sharding: zero1
