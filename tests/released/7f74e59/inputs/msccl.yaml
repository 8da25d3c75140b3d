cluster: {nodes: 2, network: {type: single_switch, bandwidth: 50 GB/s}}
collective: {op: all_reduce, algorithm: exchange.xml, size: 64 KiB}
