# Python's garbage collector stops each worker for hundreds of ms, each at its own moment
# (ByteDance, OSDI 2025).
# Look for: each rank is paused 1% of the time, yet the job loses far more, and the p99 iteration
# holds a whole pause. Collect on all ranks at once: --set faults.0.at_random=false
cluster:
  nodes: 32
  network: {type: single_switch, bandwidth: 400 Gb/s, latency: 1 us}
collective: {op: all_reduce, algorithm: ring, size: 4 GB, iterations: 200}
faults:
  - {rank: all, pause: 200 ms, every: 20 s, at_random: true}
