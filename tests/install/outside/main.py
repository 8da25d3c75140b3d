"""Uses the installed package alone. A ring of N ranks sends 2 (N - 1) / N of the buffer."""

from math import isclose

import collsim

RING = """
cluster: {nodes: 4, network: {type: single_switch, bandwidth: 1 GB/s}}
collective: {op: all_reduce, algorithm: ring, size: 8 MB}
sweep: {cluster.network.bandwidth: [1 GB/s, 2 GB/s, 4 GB/s]}
plan: {time_below: 7 ms}
"""

assert isclose(collsim.run(RING)["time_s"], 0.012)
assert [round(point["time_s"], 9) for point in collsim.sweep(RING)["points"]] == [0.012, 0.006, 0.003]
assert collsim.plan(RING)["best"]["set"] == {"cluster.network.bandwidth": "2 GB/s"}
