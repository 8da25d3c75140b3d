"""Plants each cause in simulated training jobs, and counts how often `replay` names it first."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from score import print_table

LEAST_COST = 0.03
LEAST_RIGHT = 0.9
MOST_ACCUSED = 0.02
LAYERS_A_STAGE = 4
UNEVEN_GPUS = {"rank": "all", "slowdown": {"distribution": "uniform", "min": 1, "max": 1.01}}


@dataclass(frozen=True)
class Job:
    tensor: int
    stages: int
    replicas: int
    micro_batches: int
    sharding: str
    seed: int

    @staticmethod
    def drawn(draws: random.Random) -> "Job":
        gpus = draws.choice([64, 64, 64, 128, 128, 256, 512, 1024])
        tensor, stages = draws.choice([1, 2, 4, 8]), draws.choice([2, 4])
        micro_batches, sharding = draws.choice([4, 6, 8]), draws.choice(["none", "zero1", "fsdp"])
        return Job(tensor, stages, gpus // tensor // stages, micro_batches, sharding, draws.randrange(10**6))

    @property
    def gpus(self) -> int:
        return self.tensor * self.stages * self.replicas

    def scenario(self, fault: "Fault") -> dict[str, Any]:
        training = {
            "model": {"layers": LAYERS_A_STAGE * self.stages, "hidden": 4096, "heads": 32, "vocabulary": 256},
            "sequence_length": 8192,
            "global_batch": self.replicas * self.micro_batches,
            "parallelism": {"tensor": self.tensor, "pipeline": self.stages},
            "flash_attention": True,
            "sharding": self.sharding,
            "bucket_size": "1 GiB",
            "sequence_spread": 0.005,
        }
        network = {"type": "rail_optimized", "bandwidth": "400 Gb/s"}
        cluster = {"nodes": self.gpus // 8, "node": "dgx-h100", "network": network, "routing": "adaptive"}
        scenario = {"cluster": cluster, "training": training | fault.training, "iterations": 2, "seed": self.seed}
        return scenario | {"faults": [UNEVEN_GPUS, *fault.faults]}


@dataclass(frozen=True)
class Fault:
    """`place` is what the first suspect must say beside its cause."""

    faults: list[dict[str, Any]] = field(default_factory=list)
    training: dict[str, Any] = field(default_factory=dict)
    place: dict[str, int] = field(default_factory=dict)


def slow(job: Job, step_s: float, draws: random.Random) -> Fault:
    rank = draws.randrange(job.gpus)
    return Fault([{"rank": rank, "slowdown": draws.uniform(1.05, 2)}], place={"rank": rank})


def stage_imbalance(job: Job, step_s: float, draws: random.Random) -> Fault:
    heavy, light = draws.sample(range(job.stages), 2)
    moved = draws.choice([1, 2])
    layers = [LAYERS_A_STAGE + moved * ((stage == heavy) - (stage == light)) for stage in range(job.stages)]
    return Fault(training={"stage_layers": layers}, place={"stage": heavy})


def sequence_imbalance(job: Job, step_s: float, draws: random.Random) -> Fault:
    return Fault(training={"sequence_spread": draws.uniform(0.05, 0.4)})


def pauses(job: Job, step_s: float, draws: random.Random) -> Fault:
    rank = draws.randrange(job.gpus)
    pause = {"pause": f"{step_s * draws.uniform(0.03, 0.2)} s", "every": f"{step_s * draws.uniform(0.4, 1)} s"}
    return Fault([{"rank": rank, "start": f"{step_s * draws.random()} s"} | pause], place={"rank": rank})


def late(job: Job, step_s: float, draws: random.Random) -> Fault:
    rank = draws.randrange(job.gpus)
    return Fault([{"rank": rank, "delay": f"{step_s * draws.uniform(0.03, 0.5)} s"}], place={"rank": rank})


def network(job: Job, step_s: float, draws: random.Random) -> Fault:
    nic = f"node{draws.randrange(job.gpus // 8)}.nic{draws.randrange(8)}"
    return Fault([{"nic": nic, "bandwidth": f"{draws.uniform(3, 40)}%"}])


Planter = Callable[[Job, float, random.Random], Fault]
PLANTERS: list[Planter] = [slow, stage_imbalance, sequence_imbalance, pauses, late, network]


def add_noise(table: Path, job: Job, draws: random.Random) -> None:
    """Each host gets a clock of its own, which counts whole microseconds."""
    offsets = [draws.uniform(-0.05, 0.05) for _ in range(job.gpus // 8)]
    head, *lines = table.read_text().splitlines()
    rank, start, duration = (head.split(",").index(name) for name in ("rank", "start_ts", "duration"))
    rows = [line.split(",") for line in lines]
    for row in rows:
        row[start] = f"{float(row[start]) + offsets[int(row[rank]) // 8]:.6f}"
        row[duration] = f"{float(row[duration]):.6f}"
    table.write_text("\n".join([head, *map(",".join, rows)]))


def keep_a_tenth(table: Path, job: Job) -> None:
    kept = set(random.Random(job.seed).sample(range(job.gpus), job.gpus // 10))
    head, *lines = table.read_text().splitlines()
    rank = head.split(",").index("rank")
    table.write_text("\n".join([head, *(line for line in lines if int(line.split(",")[rank]) in kept)]))


def observe(collsim: Path, job: Job, fault: Fault, is_partial: bool = False) -> tuple[float, list[dict[str, Any]]]:
    """The job's step, and the suspects that `replay` finds in its table."""

    def ask(*words: str | Path) -> Any:
        done = subprocess.run([collsim, *words, "--json", "--threads", "1"], capture_output=True, check=True)
        return json.loads(done.stdout)

    with tempfile.TemporaryDirectory() as folder:
        scenario, table = Path(folder, "job.json"), Path(folder, "ops.csv")
        scenario.write_text(json.dumps(job.scenario(fault)))
        step_s = ask("run", scenario, "--check", "off", "--ops", table)["step_time_s"]
        add_noise(table, job, random.Random(job.seed))
        if is_partial:
            keep_a_tenth(table, job)
        return step_s, ask("replay", table)["suspects"]


def outcomes_of(collsim: Path, number: int, planters: list[Planter]) -> dict[str, bool | None]:
    """Whether the answer was right, for one job healthy and with each cause. None is a mild fault."""
    draws = random.Random(number)
    job = Job.drawn(draws)
    healthy_s, accused = observe(collsim, job, Fault())
    accused_of_few = observe(collsim, job, Fault(), is_partial=True)[1]
    outcomes: dict[str, bool | None] = {"healthy": not accused, "healthy, a tenth traced": not accused_of_few}
    for suspect in accused + accused_of_few:
        print("accused:", job, suspect["text"][:90], file=sys.stderr)
    for planter in planters:
        fault = planter(job, healthy_s, draws)
        step_s, suspects = observe(collsim, job, fault)
        wanted = {"cause": planter.__name__} | fault.place
        is_right = bool(suspects) and wanted.items() <= suspects[0].items()
        outcomes[planter.__name__] = is_right if step_s >= (1 + LEAST_COST) * healthy_s else None
        if outcomes[planter.__name__] is False:
            print("missed:", job, fault, [one["text"][:90] for one in suspects[:2]], file=sys.stderr)
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collsim", type=Path, default=Path("build/collsim"))
    parser.add_argument("--jobs", type=int, default=60)
    parser.add_argument("--first", type=int, default=0, help="the number of the first job")
    parser.add_argument("--healthy", action="store_true", help="plant nothing")
    arguments = parser.parse_args()
    numbers = range(arguments.first, arguments.first + arguments.jobs)
    planters = [] if arguments.healthy else PLANTERS
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = list(pool.map(lambda number: outcomes_of(arguments.collsim, number, planters), numbers))
    rows, holds = [], True
    for cause in jobs[0]:
        counted = [job[cause] for job in jobs if job[cause] is not None]
        right = counted.count(True)
        rows.append([cause, f"{right} of {len(counted)}", str(len(jobs) - len(counted))])
        holds &= right / len(counted) >= (1 - MOST_ACCUSED if cause.startswith("healthy") else LEAST_RIGHT)
    print_table(["Planted", "Right", f"Cost under {LEAST_COST:.0%}"], rows)
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
