cluster: {nodes: 2, network: {type: single_switch, bandwidth: 50 GB/s}}
steps: {chakra: step}
