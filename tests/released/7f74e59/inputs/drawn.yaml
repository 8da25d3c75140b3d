cluster:
  gpus: ["g[0-3]", "h[01-02,09]"]
  switches: [leaf, {name: top, sharp: true}]
  links:
    - {between: ["g[0-3]", leaf], bandwidth: 400 Gb/s, jitter: {distribution: pareto, mean: 2 ns, tail_index: 1.5}}
    - {between: ["h[01-02,09]", top], bandwidth: 50 GB/s, latency: 1 us}
    - {between: [leaf, top], bandwidth: 800Gbps}
collective: {op: reduce_scatter, ranks: 0-1, shape: [1, 2], dim: -1, dtype: int8, data: [[[1, 2]], [[3, 4]]]}
faults:
  - {link: [leaf, top], down: true, start: 1 ms, duration: 1 ms, every: 5 ms}
  - {rank: {fraction: 10%}, pause: 1 ms, every: 1 s, at_random: yes}
