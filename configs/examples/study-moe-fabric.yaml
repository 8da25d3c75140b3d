# Fat tree against rail-optimised against rail-only, at 1:1, 2:1 and 4:1, for a mixture of experts
# on 4,096 GPUs. `run` takes the small cluster written here; the sweep scales it up.
#   collsim sweep study-moe-fabric.yaml
cluster:
  nodes: 8
  node: dgx-h100
  network: {type: rail_optimized, bandwidth: 400 Gb/s, latency: 0.5 us}
  routing: adaptive
training:
  model: {layers: 32, hidden: 4096, heads: 32, kv_heads: 8, ffn: 14336, gated: true,
          vocabulary: 32000, experts: 64, experts_per_token: 2, expert_ffn: 7168}
  sequence_length: 4096
  global_batch: 128
  parallelism: {expert: 64}
  flash_attention: true
  recompute: selective
  sharding: zero1
sweep:
  together: {cluster.nodes: [512], training.global_batch: [8192]}
  cluster.network.type: [fat_tree, rail_optimized, rail_only]
  cluster.network.oversubscription: [1, 2, 4]
