"""Plants faults in simulated runs, and fails if `collsim diagnose` finds too few of them."""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

KINDS = ["late rank"] * 60 + ["slow rank"] * 40 + ["slow link"] * 100 + ["healthy"] * 100
IDEAL = ["ring", "halving_doubling", "double_tree", "sharp"]
NCCL = ["ring", "tree"]
LEAST_COST = 0.05  # a fault that costs less is drawn again
NODES_PER_LEAF = 16
FLOORS = {"late rank": 0.95, "slow rank": 0.8, "slow link": 0.8, "healthy": 0.98, "replayed": 0.95}
FLOORS["never sure and wrong"] = 1


@dataclass
class Hunt:
    kind: str
    setup: str
    place: int | None  # of the culprit among the suspects, from 0
    accuses: bool
    admits_doubt: bool  # says that parts it did not try may fit
    error: float  # of the written scenario's time
    redraws: int


def draw_scenario(dice: random.Random) -> Json:
    ranks = dice.choice([64, 64, 128, 128, 256, 512])
    network: Json = {
        "bandwidth": "400 Gb/s",
        "latency": "1 us",
        "jitter": f"{dice.choice([20, 50, 200])} ns",
    }
    cluster: Json = {"network": network, "routing": dice.choice(["adaptive"] * 3 + ["ecmp"])}
    library = dice.choice(["ideal", "nccl"])
    algorithm = dice.choice(IDEAL if library == "ideal" else NCCL)
    if library == "ideal":
        cluster["nodes"] = ranks
        network |= {"type": "leaf_spine", "nodes_per_leaf": NODES_PER_LEAF}
        network["sharp"] = algorithm == "sharp"
    else:
        cluster |= {"nodes": ranks // 8, "node": "dgx-h100"}
        network["type"] = "rail_optimized"
    collective = {"op": "all_reduce", "algorithm": algorithm, "size": "16 MiB"}
    return {"cluster": cluster, "library": library, "collective": collective}


def draw_fault(dice: random.Random, kind: str, scenario: Json, time_s: float, spines: int) -> Json:
    if kind == "slow link":
        return {"link": draw_cable(dice, scenario, spines), "bandwidth": f"{dice.randint(10, 60)}%"}
    rank = dice.randrange(scenario["cluster"]["nodes"] * gpus_per_node(scenario))
    if kind == "late rank":
        return {"rank": rank, "delay": f"{time_s * dice.uniform(0.1, 2)} s"}
    return {"rank": rank, "slowdown": dice.uniform(1.5, 6)}


def draw_cable(dice: random.Random, scenario: Json, spines: int) -> list[str]:
    """A GPU's cable to its leaf, or as often one of that leaf's uplinks."""
    nodes = scenario["cluster"]["nodes"]
    node = dice.randrange(nodes)
    rail = dice.randrange(gpus_per_node(scenario))
    if scenario["library"] == "ideal":
        leaf = f"leaf{node // NODES_PER_LEAF}"
    else:
        leaf = f"leaf{node // 32 * 8 + rail}"
    if spines and dice.random() < 0.5:
        return [leaf, f"spine{dice.randrange(spines)}"]
    return [f"node{node}.gpu{rail}", leaf]


def gpus_per_node(scenario: Json) -> int:
    return 8 if scenario["library"] == "nccl" else 1


def shift_clocks(dice: random.Random, table: Path, per_node: int) -> None:
    with table.open() as file:
        rows = list(csv.DictReader(file))
    offsets = [dice.uniform(0, 10) for _ in rows]
    with table.open("w") as file:
        file.write("rank,start_s,end_s\n")
        for row in rows:
            offset = offsets[int(row["rank"]) // per_node]
            start, end = (float(row[key]) + offset for key in ("start_s", "end_s"))
            file.write(f"{row['rank']},{start:.9f},{end:.9f}\n")


def is_culprit(suspect: Json, fault: Json) -> bool:
    if "link" in fault:
        return sorted(suspect.get("link", [])) == sorted(fault["link"])
    cause = "late" if "delay" in fault else "slow"
    return bool(suspect.get("rank") == fault["rank"] and suspect["cause"] == cause)


def hunt(collsim: Path, number: int, folder: Path) -> Hunt:
    def call(*words: object) -> Json:
        command = [str(word) for word in (collsim, *words, "--json")]
        result: Json = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
        return result

    dice = random.Random(number)
    kind = KINDS[number]
    healthy, table, replay = (folder / f"{number}.{end}" for end in ("json", "csv", "yaml"))
    # The observed run has a seed of its own, so diagnose knows neither its jitter nor its routes.
    observe = ("run", healthy, "--check=off", f"--set=seed={number + 2}", "--timings", table)
    fault: Json = {}
    redraws = 0
    while True:
        scenario = draw_scenario(dice)
        if kind == "slow rank" and scenario["library"] == "ideal":
            scenario["cluster"]["node"] = {"reduce_bandwidth": "100 GB/s"}
        healthy.write_text(json.dumps(scenario))
        time_s = healthy_s = call(*observe)["time_s"]
        if kind == "healthy":
            break
        spines = call("topology", healthy)["bill"]["spine_switches"] if kind == "slow link" else 0
        fault = draw_fault(dice, kind, scenario, healthy_s, spines)
        time_s = call(*observe, f"--set=faults={json.dumps([fault])}")["time_s"]
        if time_s > (1 + LEAST_COST) * healthy_s:
            break
        redraws += 1
    shift_clocks(dice, table, gpus_per_node(scenario))

    found = call("diagnose", healthy, table, "--threads=1", "-o", replay)
    suspects = found["suspects"]
    places = (at for at, suspect in enumerate(suspects) if fault and is_culprit(suspect, fault))
    error = abs(call("run", replay, "--check=off")["time_s"] / time_s - 1) if fault else 0
    setup = f"{scenario['library']} {scenario['collective']['algorithm']}"
    return Hunt(
        kind, setup, next(places, None), bool(suspects), found["others_may_fit"], error, redraws
    )


def is_hit(one: Hunt) -> bool:
    if one.kind == "healthy":
        return not one.accuses
    if one.kind == "slow rank" and "tree" in one.setup:
        return one.place is not None  # its twins leave the same times, so no order is the right one
    return one.place is not None and one.place < (3 if one.kind == "slow link" else 1)


def tally(hunts: list[Hunt]) -> str:
    return f"{sum(map(is_hit, hunts))} of {len(hunts)}" if hunts else ""


def print_table(hunts: list[Hunt]) -> None:
    kinds = list(dict.fromkeys(KINDS))
    rows = [["Setup", *kinds], ["---"] * (len(kinds) + 1)]
    for setup in [*sorted({one.setup for one in hunts}), "All"]:
        own = [one for one in hunts if setup in (one.setup, "All")]
        rows.append([setup, *(tally([one for one in own if one.kind == kind]) for kind in kinds)])
    for row in rows:
        print("|", " | ".join(row), "|")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collsim", type=Path, default=Path("build/collsim"))
    parser.add_argument("--every", type=int, default=1, help="run only every nth case")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        numbers = range(0, len(KINDS), arguments.every)
        hunts = list(pool.map(lambda at: hunt(arguments.collsim, at, Path(folder)), numbers))
    print_table(hunts)
    planted = [one for one in hunts if one.kind != "healthy"]
    missed = [one for one in planted if not is_hit(one)]
    owned_up = sum(one.place is not None or one.admits_doubt or not one.accuses for one in missed)
    replayed = sum(one.error <= 0.05 for one in planted)
    print(f"\nReplayed within 5%: {replayed} of {len(planted)}")
    listed = sum(one.place is not None for one in missed)
    print(f"Misses that list the culprit further down: {listed} of {len(missed)}")
    print(f"Misses that list the culprit, admit doubt or accuse nobody: {owned_up} of {len(missed)}")
    print(f"Faults drawn again: {sum(one.redraws for one in planted)}")
    shares = {
        "replayed": replayed / len(planted),
        "never sure and wrong": 1 - (len(missed) - owned_up) / len(planted),
    }
    for kind in set(KINDS):
        own = [one for one in hunts if one.kind == kind]
        shares[kind] = sum(map(is_hit, own)) / len(own)
    short = [name for name, floor in FLOORS.items() if shares[name] < floor]
    for name in short:
        print(f"{name}: {shares[name]:.1%} is below {FLOORS[name]:.0%}", file=sys.stderr)
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
