"""Training jobs as real clusters run them, drawn from a seed: odd sizes, jitter and two faults."""

import random
import statistics
from dataclasses import dataclass

from cases import Verdict, at_most, baseline_s
from measure import Programs
from scenarios import Scenario

JOBS = 9
EXPLAINED = 2
FEWEST_GPUS, MOST_GPUS = 2048, 16384


@dataclass(frozen=True)
class Layout:
    model: str
    tensor: int = 1
    pipeline: int = 1
    interleave: int = 1
    expert: int = 1

    def training(self, gpus: int) -> Scenario:
        replicas = gpus // (self.tensor * self.pipeline)
        return {
            "model": self.model,
            "framework": "megatron",
            "sequence_length": 4096,
            "global_batch": replicas * max(self.pipeline, 8),
            "parallelism": {"tensor": self.tensor, "pipeline": self.pipeline, "expert": self.expert},
            "interleave": self.interleave,
            "sequence_parallel": self.tensor > 1,
            "flash_attention": True,
            "sharding": "zero1",
        }


LAYOUTS = (
    Layout("llama3-8b"),
    Layout("llama3-70b", tensor=8, pipeline=8),
    Layout("llama3-70b", tensor=4, pipeline=4, interleave=5),
    Layout("llama3-405b", tensor=8, pipeline=16, interleave=4),
    Layout("mixtral-8x7b", tensor=2, pipeline=4, interleave=2, expert=8),
    Layout("deepseek-v3", pipeline=8, interleave=2, expert=32),
)


@dataclass(frozen=True)
class RoughJob:
    title: str
    gpus: int
    scenario: Scenario


def common_faults(draws: random.Random, nodes: int) -> list[Scenario]:
    nic = f"node{draws.randrange(nodes)}.nic{draws.randrange(8)}"
    return [
        {"rank": draws.randrange(8 * nodes), "slowdown": 1.25},
        {"rank": "all", "slowdown": {"min": 1, "max": 1.05}},
        {"rank": "all", "pause": "20 ms", "every": "60 s", "at_random": True},
        {"nic": nic, "bandwidth": "20%", "duration": "200 ms", "every": "1 s"},
    ]


def rough_job(draws: random.Random, about_gpus: float) -> RoughJob:
    layout = draws.choice(LAYOUTS)
    replica = max(8, layout.tensor * layout.pipeline * layout.expert)
    gpus = replica * round(about_gpus / replica)
    routing = draws.choice(["adaptive", "ecmp"])
    network = {
        "type": draws.choice(["rail_optimized", "fat_tree"]),
        "bandwidth": draws.choice(["200 Gb/s", "400 Gb/s"]),
        "oversubscription": draws.choice([1, 2, 4]),
        "latency": "500 ns",
        "jitter": "100 ns",
    }
    scenario: Scenario = {
        "cluster": {"nodes": gpus // 8, "node": "dgx-h100", "network": network, "routing": routing},
        "training": layout.training(gpus),
        "faults": draws.sample(common_faults(draws, gpus // 8), 2),
    }
    title = f"{layout.model}, {gpus} GPUs, {network['type']} at {network['oversubscription']}:1, {routing}"
    return RoughJob(title, gpus, scenario)


def time_rough_jobs(programs: Programs, seed: int) -> list[Verdict]:
    """Their sizes rise evenly on a log scale. Each cost is in baselines for 16,384 GPUs."""
    draws = random.Random(seed)
    costs: dict[str, list[float]] = {"run": [], "run --explain": []}
    peak_bytes = 0
    for index in range(JOBS):
        job = rough_job(draws, FEWEST_GPUS * (MOST_GPUS / FEWEST_GPUS) ** ((index + draws.random()) / JOBS))
        for words in costs if index < EXPLAINED else ["run"]:
            run = programs.collsim(job.scenario, words)
            costs[words].append(run.wall_s / baseline_s(programs) * MOST_GPUS / job.gpus)
            peak_bytes = max(peak_bytes, run.peak_bytes)
            figures = f"{run.wall_s:8.3f} s{run.peak_bytes / 1e6:6.0f} MB{costs[words][-1]:6.1f}"
            print(f"  {words:<14}{figures}  {job.title}", flush=True)
    return [
        at_most(statistics.median(costs["run"]), 2, "baselines for 16,384 GPUs, the median"),
        at_most(max(costs["run"]), 8, "at worst"),
        at_most(max(costs["run --explain"]), 24, "at worst with --explain"),
        at_most(peak_bytes / 1e9, 4, "GB"),
    ]
