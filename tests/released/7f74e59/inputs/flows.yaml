cluster: {nodes: 8, network: {type: torus, dimensions: [2, 4], bandwidth: 1 GB/s}}
flows:
  - {from: 0, to: node5, size: 8M, start: 2 ms}
  - {from: 1, to: 5, size: 4 MB}
