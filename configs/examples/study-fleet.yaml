# Several teams on 3,072 GPUs: how long do jobs wait, and when must we buy more?
#   collsim run study-fleet.yaml --report fleet.html
#   collsim plan study-fleet.yaml
cluster:
  nodes: 384
  node: dgx-h100
  network: {type: fat_tree, bandwidth: 400 Gb/s, oversubscription: 4}
  routing: adaptive
fleet:
  duration: 180 days
  jobs:
    - name: pretraining
      nodes: 64
      per_day: 0.5
      duration: {distribution: uniform, min: 2 days, max: 8 days}
      step_time: 4.76 s  # on the cluster above, so that a better one shortens the job
      training:
        model: llama3-70b
        framework: megatron
        sequence_length: 8192
        global_batch: 256
        parallelism: {tensor: 8, pipeline: 4}
        sequence_parallel: true
        sharding: zero1
    - name: experts
      nodes: 16
      per_day: 6
      duration: {distribution: exponential, mean: 12 h}
      step_time: 2.33 s
      training:
        model: qwen3-30b-a3b
        framework: megatron
        sequence_length: 4096
        global_batch: 256
        parallelism: {expert: 64}
        sharding: zero1
    - {name: fine-tuning, nodes: 2, per_day: 100, duration: {distribution: log_normal, mean: 6 h, stddev: 12 h}}
    - {name: notebooks, gpus: 1, per_day: 400, duration: {distribution: exponential, mean: 3 h}}
campaign: {mtbf: llama3, restart: 15 min, checkpoint: {cost: 30 s}, repair: 2 days}
sweep:
  cluster.nodes: {from: 384, to: 576, step: 32}
  cluster.network.oversubscription: [1, 4]
plan: {minimize: cost, wait_below: 1 h}
