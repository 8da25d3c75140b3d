"""How time and memory grow over a tenfold size."""

from collections.abc import Callable

import scenarios
from measure import Programs
from scenarios import Scenario

# Each makes a scenario from a count of nodes, and gives the smaller count and the command.
WORKLOADS: dict[str, tuple[Callable[[int], Scenario], int, str]] = {
    "llama": (scenarios.llama_405b, 1600, "run"),
    "llama-explain": (scenarios.troubled_llama_405b, 208, "run --explain"),
    "experts": (scenarios.scattered_experts, 64, "run"),
    "all-to-all": (lambda nodes: scenarios.all_to_all(scenarios.dgx_cluster(nodes)), 160, "run"),
    "staggered": (scenarios.staggered_all_to_all, 4, "run"),
    "nccl-late": (scenarios.late_nccl_ring, 200, "run"),
    "jittery-ring": (scenarios.jittery_ring, 1600, "run"),
}


def print_growth(programs: Programs) -> None:
    for name, (scenario_of, nodes, words) in WORKLOADS.items():
        small, large = (programs.collsim(scenario_of(count), words) for count in (nodes, 10 * nodes))
        print(
            f"{name:<16}from {nodes} nodes to {10 * nodes}:"
            f" {small.wall_s:.3f} to {large.wall_s:.3f} s ({large.wall_s / small.wall_s:.1f} times),"
            f" {small.peak_bytes / 1e6:.0f} to {large.peak_bytes / 1e6:.0f} MB"
            f" ({large.peak_bytes / small.peak_bytes:.1f} times)",
            flush=True,
        )
