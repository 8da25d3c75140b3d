"""The published nccl-tests runs, and what collsim predicts for them."""

import csv
import json
import re
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
BANDS = ("small", "medium", "large")
KINDS = ("all_reduce", "other_rings", "send_recv")
SCALES = ("one_domain", "up_to_8", "more")
OLDEST_VERSION = 18


def band_of(size: int) -> str:
    return BANDS[(size >= 2**20) + (size >= 2**27)]


@dataclass(frozen=True, eq=False)
class Run:
    facts: Mapping[str, str]
    """A row of runs.csv."""
    seconds: Mapping[int, float]
    """By size in bytes."""

    @property
    def name(self) -> str:
        return self.facts["run"]

    @property
    def system(self) -> str:
        return self.facts["system"]

    @property
    def kind(self) -> str:
        """As the ranges divide operations."""
        if self.facts["op"] in ("all_to_all", "gather", "scatter", "send_recv"):
            return "send_recv"
        return "all_reduce" if self.facts["op"] == "all_reduce" else "other_rings"

    @property
    def scale(self) -> str:
        domains = -(-int(self.facts["nodes"]) // int(self.facts["nodes_per_nvlink_domain"]))
        return SCALES[(domains > 1) + (domains > 8)]

    def cluster(self) -> dict[str, object]:
        facts = self.facts
        node = {key: facts[key] for key in ("gpu", "gpus", "interconnect", "nics") if facts[key]}
        if facts["gpus"] == facts["nodes_per_nvlink_domain"] == "1":
            del node["interconnect"]
        cluster: dict[str, object] = {key: facts[key] for key in ("nodes", "nodes_per_nvlink_domain")}
        if not facts["nics"]:
            return cluster | {"node": node}
        # The sources do not describe their fabrics, so each gets one that does not block.
        has_rails = facts["transport"] in ("infiniband", "roce")
        network = {
            "type": "rail_optimized" if has_rails else "fat_tree",
            "transport": facts["transport"],
            "bandwidth": facts["nic_gbit_s"] + " Gb/s",
            "sharp": facts["sharp"],
        }
        return cluster | {"node": node, "network": network, "routing": "adaptive"}

    def scenario(self) -> dict[str, object]:
        library = {key: self.facts[key] for key in ("protocol", "nvls", "gpus_per_thread")}
        version = re.match(r"2\.(\d+)", self.facts["nccl_version"])
        if version and int(version[1]) >= OLDEST_VERSION:
            library["version"] = version[0]
        collective = {key: self.facts[key] for key in ("op", "algorithm", "dtype")}
        return {
            "cluster": self.cluster(),
            "library": {"name": "nccl", **library},
            "collective": {**collective, "size": str(max(self.seconds))},
        }


@dataclass(frozen=True)
class Point:
    run: Run
    size: int
    predicted_s: float
    chosen: str
    range_s: Sequence[float]

    @property
    def ratio(self) -> float:
        return self.predicted_s / self.run.seconds[self.size]

    @property
    def error(self) -> float:
        return abs(self.ratio - 1)

    @property
    def is_in_range(self) -> bool:
        return self.range_s[0] <= self.run.seconds[self.size] <= self.range_s[1]


def read_runs(blind: bool = False) -> list[Run]:
    """The blind runs are of systems that nothing is fitted to."""
    ending = "_blind.csv" if blind else ".csv"
    seconds: dict[str, dict[int, float]] = defaultdict(dict)
    with (HERE / f"points{ending}").open() as file:
        for row in csv.DictReader(file):
            seconds[row["run"]][int(row["size_bytes"])] = float(row["time_us"]) / 1e6
    with (HERE / f"runs{ending}").open() as file:
        return [Run(row, seconds[row["run"]]) for row in csv.DictReader(file)]


def predict(
    collsim: Path, run: Run, sets: Iterable[str] = (), sizes: Sequence[int] = ()
) -> list[Point]:
    """For all the run's sizes, unless some are given."""
    sizes = sizes or sorted(run.seconds)
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(run.scenario(), file)
        file.flush()
        command = [str(collsim), "bench", file.name, "--json", "--check", "off", "--threads", "1"]
        command += ["--sizes", ",".join(map(str, sizes)), *(f"--set={one}" for one in sets)]
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return [
        Point(run, size, row["time_s"], f"{row['algorithm']} {row['protocol']}", row["range_s"])
        for size, row in zip(sizes, json.loads(output)["rows"], strict=True)
    ]


def errors_by_system(points: Iterable[Point], band: str) -> dict[str, float]:
    """Each system's median error in a band of sizes."""
    errors = defaultdict(list)
    for point in points:
        if band_of(point.size) == band:
            errors[point.run.system].append(point.error)
    return {system: statistics.median(some) for system, some in errors.items()}


def typical_error(points: Iterable[Point], band: str) -> float:
    """Systems count equally, however many runs they have."""
    return statistics.mean(errors_by_system(points, band).values())


def tail_error(points: Iterable[Point], band: str) -> float:
    """The 90th percentile over all points."""
    errors = [point.error for point in points if band_of(point.size) == band]
    return statistics.quantiles(errors, n=10)[-1]
