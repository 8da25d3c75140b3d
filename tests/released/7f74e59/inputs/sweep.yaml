cluster: {nodes: 2, node: dgx-h100, network: {type: rail_optimized, bandwidth: 400 Gb/s}}
collective: {op: all_reduce, size: 1 MiB}
sweep:
  collective.size: {from: 4 KiB, to: 1 MiB, times: 256}
  together: {cluster.nodes: [2, 4], collective.algorithm: [ring, tree]}
