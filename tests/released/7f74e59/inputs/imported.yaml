# Written by collsim import, from the ibnetdiscover format.
# Assumed:
#   each host is {gpu: h100, gpus: 2} (--node)
#   500 ns for each cable (--latency)
#   devices with no record of their own, as in a file cut short, are as their neighbours describe them (H-[21,31,41], S-3, H-[51,12,22])
#   a host's adapters, in the order of their names, are nic0, nic1 and so on, spread evenly over its GPUs
#   routing is ecmp; 'routing: adaptive' in the cluster changes it
# Left out:
#   adapters with no host name (--hosts all makes each a host): 1 (H-41)
#   hosts with at most half of the usual 2 adapters, taken for storage or management (--hosts): 1 (store)
cluster:
  node: {gpu: h100, gpus: 2}
  transport: infiniband
  hosts:
    - "n[9-10]"
  switches:
    - "leaf-b"
    - "top"
    - {name: "leaf-a", sharp: true}
  links:
    - {between: ["n[9-10].nic0", "leaf-a"], bandwidth: 200 Gb/s, latency: 500 ns}
    - {between: ["n9.nic1", "leaf-b"], bandwidth: 100 Gb/s, latency: 500 ns}
    - {between: ["n10.nic1", "leaf-b"], bandwidth: 200 Gb/s, latency: 500 ns}
    - {between: ["leaf-a", "top"], bandwidth: 200 Gb/s, latency: 500 ns, cables: 2}
    - {between: ["leaf-b", "top"], bandwidth: 200 Gb/s, latency: 500 ns}
