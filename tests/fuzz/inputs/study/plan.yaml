cluster: {nodes: 2, node: dgx-h100}
sweep:
  collective.size: {from: 2 KiB, to: 1 GiB, times: 8}
  faults.0.delay: {from: 0, to: 2 ms, step: 500 us}
  together: {cluster.nodes: [8, 16], seed: [1, 2]}
  library: {named: {plain: ideal}}
plan: {minimize: time, tokens: 2T, finish_within: 30 days, cost_below: $50M, power_below: 2 MW}
prices: {speed: 200 Gb/s, nic: {cost: 1_000, power: 20 W}, gpus: {h100: 30k}}
