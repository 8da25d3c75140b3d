cluster: {nodes: 2, node: {gpu: h100, gpus: 2, pcie: {generation: 4}}, network: {type: single_switch, bandwidth: 100 Gb/s}, sites: {count: 2, bandwidth: 50 Gb/s, latency: 1 ms}}
library: ideal
collective: {op: all_reduce, algorithm: ring, size: 64 MB}
faults: [{pcie: node0.gpu1, bandwidth: 25%}, {traffic: {from: 0, to: 2}, bandwidth: 10 Gb/s}]
