cluster:
  nodes: 2
  node: {preset: dgx-h100, gpus: 2, nics: 2}
  network: {type: rail_optimized, bandwidth: 400 Gb/s, latency: 0.5 us}
