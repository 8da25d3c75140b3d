"""Sets simulated training steps beside published ones, as docs/training.md reports."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from score import print_table

GPT_MEAN_LIMIT = 0.0365  # Calculon's mean error on the same eight rows
ROW_LIMIT = 0.1


@dataclass(frozen=True)
class Row:
    name: str
    published: float
    unit: str
    fitted: bool
    scenario: Mapping[str, object]

    def simulate(self, collsim: Path) -> float:
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(self.scenario, file)
            file.flush()
            command = [str(collsim), "run", file.name, "--json", "--check", "off"]
            result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        if self.unit == "s":
            return float(result["step_time_s"])
        return float(result["model_flops_per_gpu_per_s"]) / 1e12


def gpt_rows() -> Iterator[Row]:
    """Korthikanti et al., arXiv:2205.05198, table 5."""
    network = {"type": "rail_optimized", "bandwidth": "200 Gb/s", "switch_ports": 40}
    for name, layers, hidden, heads, stages, interleave, batch, micro_batch, seconds, fitted in (
        ("22B", 48, 6144, 64, 1, 1, 4, 4, (1.42, 1.10), True),
        ("175B", 96, 12288, 96, 8, 3, 64, 1, (18.13, 13.75), True),
        ("530B", 105, 20480, 128, 35, 3, 280, 1, (49.05, 37.83), False),
        ("1T", 128, 25600, 160, 64, 1, 512, 1, (94.42, 71.49), False),
    ):
        cluster = {"nodes": stages, "node": "dgx-a100", "network": network, "routing": "adaptive"}
        for recompute, published in zip(("full", "selective"), seconds, strict=True):
            training = {
                "model": {"layers": layers, "hidden": hidden, "heads": heads, "vocabulary": 51200},
                "sequence_length": 2048,
                "global_batch": batch,
                "micro_batch": micro_batch,
                "parallelism": {"tensor": 8, "pipeline": stages},
                "interleave": interleave,
                "recompute": recompute,
                "sequence_parallel": recompute == "selective",
            }
            scenario = {"cluster": cluster, "training": training}
            yield Row(f"GPT {name}, {recompute}", published, "s", fitted, scenario)


def llama_rows() -> Iterator[Row]:
    """The Llama 3 Herd of Models, arXiv:2407.21783, table 4."""
    network = {"type": "fat_tree", "transport": "roce", "bandwidth": "400 Gb/s"}
    for gpus, context, tokens, published in ((8192, 1, 8192, 430), (16384, 1, 8192, 400), (16384, 16, 131072, 380)):
        cluster = {"nodes": gpus // 8, "node": "dgx-h100", "network": network, "routing": "adaptive"}
        training = {
            "model": "llama3-405b",
            "sequence_length": tokens,
            "global_batch": 2**24 // tokens,
            "parallelism": {"tensor": 8, "context": context, "pipeline": 16},
            "interleave": 8,
            "sequence_parallel": True,
            "flash_attention": True,
            "sharding": "zero2",
        }
        name = f"Llama 3 405B, {gpus:,} GPUs, {tokens:,} tokens"
        yield Row(name, published, "TFLOP/s", gpus == 8192, {"cluster": cluster, "training": training})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collsim", type=Path, required=True)
    parser.add_argument("--llama", action="store_true", help="add the rows of Llama 3")
    arguments = parser.parse_args()

    lines = []
    errors = []
    gpt_errors: dict[str, list[float]] = {"fitted": [], "held out": []}
    for row in [*gpt_rows(), *(llama_rows() if arguments.llama else ())]:
        simulated = row.simulate(arguments.collsim)
        error = simulated / row.published - 1
        use = "fitted" if row.fitted else "held out"
        digits = 2 if row.unit == "s" else 0
        figures = [f"{value:.{digits}f} {row.unit}" for value in (row.published, simulated)]
        lines.append([row.name, *figures, f"{error:+.1%}", use])
        errors.append(abs(error))
        if row.name.startswith("GPT"):
            gpt_errors[use].append(abs(error))
    print_table(["Run", "Published", "Simulated", "Error", "Use"], lines)
    gpt_errors["all"] = gpt_errors["fitted"] + gpt_errors["held out"]
    for use, some in gpt_errors.items():
        print(f"Mean error of the GPT rows, {use}: {statistics.mean(some):.2%}")
    return int(statistics.mean(gpt_errors["all"]) >= GPT_MEAN_LIMIT or max(errors) > ROW_LIMIT)


if __name__ == "__main__":
    sys.exit(main())
