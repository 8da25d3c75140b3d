# One stalled NIC slows its neighbours' job, on a lossless fabric without congestion control.
# The two jobs share only the uplinks. Without `lossless`, the healthy one loses nothing:
#   collsim run stalled-nic.yaml --explain
#   collsim run stalled-nic.yaml --set cluster.lossless=false
cluster:
  hosts: ["node[0-3]"]
  node: {gpu: h100, gpus: 1}
  switches: [leaf0, leaf1, spine]
  transport: roce
  lossless: {buffer: 16 MiB}
  links:
    - {between: ["node[0-1].nic0", leaf0], bandwidth: 200 Gb/s, latency: 1 us}
    - {between: ["node[2-3].nic0", leaf1], bandwidth: 200 Gb/s, latency: 1 us}
    - {between: ["leaf[0-1]", spine], bandwidth: 400 Gb/s, latency: 1 us}
jobs:
  - {name: healthy, ranks: [0, 2], collective: {op: all_reduce, size: 1 GiB}}
  - {name: stalled, ranks: [1, 3], collective: {op: all_reduce, size: 128 MiB}}
faults:
  - {link: [leaf1, node3.gpu0], bandwidth: 10%, one_way: true}
