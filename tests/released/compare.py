"""Holds collsim to what each released program printed for the commands of its manifest.txt."""

import argparse
import json
import math
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
DATABASE = "results.sqlite"
# CHANGELOG.md has the upgrade step for each.
REMOVED = {".lock_step"}
# What a release had wrong. Only the type of these is held.
CORRECTED = re.compile(
    r"""\.version | \.assumed
    | .*\.(trial_count|trials)  # a random point of a sweep was one draw""",
    re.VERBOSE,
)
CORRECTED_FOR_JOBS = re.compile(
    r"""\.(lower_bound_s|lower_bound_reason|algbw_bytes_per_s|busbw_bytes_per_s|sharing)
    | \.check\.(total_)?elements  # equal collectives were checked twice""",
    re.VERBOSE,
)
CORRECTED_FOR_RECORDINGS = re.compile(
    r"""
    # A suspect's cost was that of the only cause, and is what a step gains without it.
    \.suspects\[\d+\]\.(cost_s|text|factor) | \.findings\[\d+\]\.text
    # Calls that overlap compute made the ideal step too long, and all of these rest on it.
    | \.ideal_step_s | \.steps\[\d+\]\.ideal_s | \.slowdown | \.by_(stage|dp_rank|op|rank)\..*
    """,
    re.VERBOSE,
)
# A wait for a row of calls went under the last of them, however short.
CORRECTED_FOR_TRACES = re.compile(r"\.jobs\[0\]\.steps\[\d+\]\.exposed_s")
# A leaf with fewer hosts was given fewer uplinks, and then called short of them.
CORRECTED_FOR_SLURM = re.compile(r"\.(irregularities|cluster)")


# The presets of NCCL and of compute are fitted anew as measurements come in. What rests on them
# keeps its keys, types and lengths, and its times to within this share.
REFITTED_WITHIN = 0.3


def rests_on_presets(text: str) -> bool:
    return any(mark in text for mark in ('"nccl"', '"tokens_per_s"', '"knobs"', '"compute_factor"'))


def kind(value: object) -> str:
    return "number" if type(value) in (int, float) else type(value).__name__


def corrected_in(result: Any) -> list[re.Pattern[str]]:
    if "replayed_step_s" in result:
        return [CORRECTED, CORRECTED_FOR_RECORDINGS]
    if result.get("format") == "slurm":
        return [CORRECTED, CORRECTED_FOR_SLURM]
    jobs = result.get("jobs", [])
    for_traces = [CORRECTED_FOR_TRACES] if any("chakra" in job for job in jobs) else []
    return [CORRECTED, CORRECTED_FOR_JOBS, *for_traces] if jobs else [CORRECTED]


def differences(
    old: Any, new: Any, free: list[re.Pattern[str]], path: str = "", refitted: bool = False
) -> Iterator[str]:
    """Yields what `new` has lost or changed of `old`."""
    if old is None:
        return
    if kind(old) != kind(new):
        yield f"{path} was a {kind(old)}, and is {new!r}"
    elif any(pattern.fullmatch(path) for pattern in free):
        return
    elif isinstance(old, dict):
        for key, value in old.items():
            if key not in new:
                if f"{path}.{key}" not in REMOVED:
                    yield f"{path}.{key} is gone"
            else:
                yield from differences(value, new[key], free, f"{path}.{key}", refitted)
    elif path.endswith(".run"):  # a stored point's figures, as pairs of a name and a value
        yield from differences(dict(old), dict(new), free, path, refitted)
    elif isinstance(old, list):
        if old[-1:] == ["..."]:
            old, new = old[:-1], new[: len(old) - 1]
        if len(old) != len(new):
            yield f"{path} had {len(old)} items, and has {len(new)}"
        for index, (was, now) in enumerate(zip(old, new, strict=False)):
            yield from differences(was, now, free, f"{path}[{index}]", refitted)
    elif old != new and (not refitted or path.endswith(".time_s")):
        tolerance = REFITTED_WITHIN if refitted else 1e-6
        if kind(old) != "number" or not math.isclose(old, new, rel_tol=tolerance, abs_tol=1e-15):
            yield f"{path} was {old!r}, and is {new!r}"


def offered(help_text: str) -> list[str]:
    """The flags or commands that begin the lines of a help text."""
    starts = re.findall(r"^ +(-[-\w]+(?:, *-[-\w]+)*|(?<=^  )[a-z]+)", help_text, re.MULTILINE)
    return [name.strip() for start in starts for name in start.split(",")]


def check_command(command: list[str | Path], expected: Path, folder: Path) -> Iterator[str]:
    # The fixtures name the CPU as the data check's backend.
    env = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    old = expected.read_text()
    if done.returncode != 0:
        yield f"exit status {done.returncode}: {done.stderr.strip()}"
    elif expected.suffix == ".json":
        free = corrected_in(json.loads(old))
        yield from differences(json.loads(old), json.loads(done.stdout), free, "", rests_on_presets(old))
    elif expected.suffix == ".csv":
        header = (folder / expected.name).read_text().partition("\n")[0].split(",")
        placed, _, named = old.strip().partition(",warnings,")
        yield from differences([*placed.split(","), "..."], header, [], "columns")
        yield from (f"column {name} is gone" for name in named.split(",") if name and name not in header)
    else:
        yield from (f"{name} is gone" for name in old.split() if name not in offered(done.stdout))


def rows(database: Path) -> list[tuple[str, str, str, str]]:
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as opened:
        return opened.execute("SELECT scenario, model, settings, figures FROM results").fetchall()


def check_database(released: Path, resumed: Path) -> Iterator[str]:
    """Another model runs each point again. Its rows join the released ones, and read alike."""
    old, new = rows(released), rows(resumed)
    yield from (f"the row of {row[2]} is gone or changed" for row in old if row not in new)
    stored = {settings: json.loads(figures) for _, _, settings, figures in old}
    for _, _, settings, figures in new:
        if settings in stored:
            refitted = rests_on_presets(figures)
            yield from differences(stored[settings], json.loads(figures), [CORRECTED], settings, refitted)
        else:
            yield f"no released row has the settings {settings}"


def broken_promises(collsim: Path, release: Path, folder: Path) -> Iterator[str]:
    for line in (release / "manifest.txt").read_text().splitlines():
        if words := shlex.split(line, comments=True):
            name, *arguments = words
            for problem in check_command([collsim, *arguments], release / "expected" / name, folder):
                yield f"{name}: {problem}"
    for problem in check_database(release / "inputs" / DATABASE, folder / DATABASE):
        yield f"{DATABASE}: {problem}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collsim", type=Path, required=True)
    collsim = parser.parse_args().collsim.resolve()
    problems: list[str] = []
    for release in sorted(manifest.parent for manifest in HERE.glob("*/manifest.txt")):
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(release / "inputs", Path(scratch, "inputs"))
            problems += (f"{release.name}/{one}" for one in broken_promises(collsim, release, folder))
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
