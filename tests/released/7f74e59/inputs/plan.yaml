cluster: {nodes: 1, node: dgx-h100}
training:
  model: {preset: llama3-8b, layers: 2}
  sequence_length: 128
  global_batch: 8
  parallelism: {tensor: 8}
sweep:
  cluster.node: {named: {old: dgx-a100, new: dgx-h100}}
plan: {minimize: cost, tokens: 1B, finish_within: 30 days, power_below: 2 MW, cost_below: $300k}
prices: {gpus: {a100: 15k, h100: {cost: 40k, power: 700 W}}}
