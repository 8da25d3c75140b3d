# H100 on InfiniBand or GB200 NVL72, and how many, for Llama 3 405B on 15 trillion tokens in 60 days?
# `run` takes the cluster written here; `plan` seeks the best node count of each design.
#   collsim plan study-405b.yaml --report plan.html
cluster:
  nodes: 1024
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s, latency: 0.5 us}
  routing: adaptive
training:
  model: llama3-405b
  framework: megatron
  sequence_length: 8192
  global_batch: 2304
  parallelism: auto
  sequence_parallel: true
  flash_attention: true
campaign:
  tokens: 15T
  mtbf: llama3
  detect: 5 min
  restart: 10 min
  checkpoint: {bandwidth: 2 TB/s, asynchronous: true}
  repair: 1 day
  spares: 1%
sweep:
  together:
    cluster.node: [dgx-h100, gb200-nvl72]
    campaign.spares: [1%, 11.1%]  # in an NVL72 a spare serves only its rack: two trays for every 18
  training.dtype: [bf16, fp8]
  cluster.network.oversubscription: [1, 4]
  cluster.nodes: {from: 576, to: 2880, step: 144, bisect: true}
plan: {minimize: run_cost, finish_within: 60 days, confidence: 90%}
