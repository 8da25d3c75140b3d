cluster: {nodes: 1, node: dgx-h100}
training:
  model: {preset: llama3-8b, layers: 2}
  sequence_length: 128
  global_batch: 4
  parallelism: {tensor: 2, pipeline: 2}
  sequence_parallel: true
  flash_attention: true
  sharding: zero1
