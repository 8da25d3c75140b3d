# The cheapest cluster that trains Llama 3 70B on 2 trillion tokens in 30 days.
#   collsim plan configs/examples/study-llama.yaml
cluster:
  nodes: 16
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s, latency: 0.5 us}
  routing: adaptive
training:
  model: llama3-70b
  sequence_length: 8192
  global_batch: 32
  parallelism: {tensor: 8, pipeline: 4}
  sequence_parallel: true
  flash_attention: true
  sharding: zero1
sweep:
  training.global_batch: [1920]        # 16 million tokens a step
  cluster.node: [dgx-h100, dgx-b200]
  cluster.nodes: [48, 64, 96, 128, 160]
  cluster.network.oversubscription: [1, 4]
plan: {minimize: cost, tokens: 2T, finish_within: 30 days}
