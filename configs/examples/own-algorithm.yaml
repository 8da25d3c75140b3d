# An algorithm from an MSCCL XML file. Alter one of its steps, and the data check says what broke.
# Watch it: --set collective.size=16 --show-steps
cluster:
  nodes: 4
  network: {type: single_switch, bandwidth: 50 GB/s}
collective: {op: all_reduce, algorithm: own-algorithm.xml, size: 1 GB}
