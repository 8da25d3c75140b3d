cluster:
  gpus: ["g[0-7]"]
  switches: [{name: "leaf[0-1]", sharp: true}, {name: top, sharp: true}]
  links:
    - {between: ["g[0-3]", leaf0], bandwidth: 400 Gb/s, latency: 1 us}
    - {between: ["g[4-7]", leaf1], bandwidth: 400 Gb/s, latency: 1 us}
    - {between: ["leaf[0-1]", top], bandwidth: 400 Gb/s, latency: 1 us}
collective: {op: all_reduce, algorithm: sharp, size: 256 MB}
