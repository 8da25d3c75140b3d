# The cheapest cluster that trains Llama 3 70B on 2 trillion tokens in 30 days.
# `run` takes the small cluster written here; the sweep scales it up.
#   collsim plan study-llama.yaml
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
  # A replica is 32 GPUs, and the replicas must share out a batch of about 2,048 sequences.
  together:
    cluster.node: [dgx-h100, dgx-h100, dgx-h100, dgx-b200, dgx-b200, dgx-b200,
                   gb200-nvl72, gb200-nvl72, gb200-nvl72]
    cluster.nodes: [108, 112, 116, 48, 52, 56, 88, 96, 104]
    training.global_batch: [2052, 2044, 2059, 2052, 2054, 2044, 2046, 2052, 2054]
  cluster.network.oversubscription: [1, 4]
plan: {minimize: cost, tokens: 2T, finish_within: 30 days}
