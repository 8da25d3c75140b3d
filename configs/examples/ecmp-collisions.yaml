# Four flows, four spines. ECMP hashes each flow onto one spine, anew in each trial, and flows that
# meet share it. Compare: --set cluster.routing=adaptive
cluster:
  gpus: ["g[0-7]"]
  switches: ["leaf[0-1]", "spine[0-3]"]
  links:
    - {between: ["g[0-3]", leaf0], bandwidth: 200 Gb/s}
    - {between: ["g[4-7]", leaf1], bandwidth: 200 Gb/s}
    - {between: ["leaf[0-1]", "spine[0-3]"], bandwidth: 200 Gb/s}
  routing: ecmp
flows:
  - {from: g0, to: g4, size: 250 MB}
  - {from: g1, to: g5, size: 250 MB}
  - {from: g2, to: g6, size: 250 MB}
  - {from: g3, to: g7, size: 250 MB}
trials: 200
