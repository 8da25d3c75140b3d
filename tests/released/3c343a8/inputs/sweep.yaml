cluster: {nodes: 1, node: dgx-h100}
training: {model: {preset: llama3-8b, layers: 2}, sequence_length: 2048, global_batch: 8, parallelism: auto}
campaign: {tokens: 1B, mtbf: llama3, checkpoint: {cost: 1 min}}
sweep: {training.global_batch: [8, 16]}
plan: {minimize: run_cost, finish_within: 30 days, confidence: 90%}
