"""What the benchmarks simulate."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

Scenario = dict[str, object]

GIB = 2**30
NIC_BYTES_PER_S = 50_000_000_000
TUNED: Scenario = {"framework": "megatron", "parallelism": "auto", "sequence_parallel": True, "flash_attention": True}


@dataclass(frozen=True)
class OneSwitch:
    """A collective that both simulators can run, with every rank on one switch."""

    algorithm: str
    op: str
    size_bytes: int
    link_bytes_per_s: tuple[int, ...]
    latency_s: float = 1e-6

    def simgrid_arguments(self) -> list[str]:
        figures = [self.size_bytes, self.latency_s, *self.link_bytes_per_s]
        return [f"{self.algorithm}_{self.op}", *map(str, figures)]

    def scenario(self) -> Scenario:
        gpus = [f"g{rank}" for rank in range(len(self.link_bytes_per_s))]
        latency = f"{self.latency_s * 1e6} us"
        links = [
            {"between": [gpu, "switch"], "bandwidth": f"{rate} B/s", "latency": latency}
            for gpu, rate in zip(gpus, self.link_bytes_per_s)
        ]
        return {
            "cluster": {"gpus": gpus, "switches": ["switch"], "links": links},
            "library": "ideal",
            "collective": {"op": self.op, "algorithm": self.algorithm, "size": self.size_bytes},
        }


def uneven_links(ranks: int) -> tuple[int, ...]:
    """Each 0 to 10% slow, so that few messages end at the same instant."""
    draws = random.Random(1)
    return tuple(round(NIC_BYTES_PER_S * (1 - 0.1 * draws.random())) for _ in range(ranks))


RING = OneSwitch("ring", "all_reduce", GIB, (NIC_BYTES_PER_S,) * 1024)
# No latency, to be fair: it makes SimGrid many times slower on this case.
ALL_TO_ALL = OneSwitch("naive", "all_to_all", GIB, uneven_links(256), latency_s=0)


def plain_gpus(count: int, network: dict[str, str], **keys: object) -> Scenario:
    link = {"bandwidth": "400 Gb/s", "latency": "1 us"}
    return {"cluster": {"nodes": count, "network": link | network}, "library": "ideal", **keys}


def jittery_ring(ranks: int, **keys: object) -> Scenario:
    ring = {"op": "all_reduce", "algorithm": "ring", "size": "1 GiB"}
    return plain_gpus(ranks, {"type": "single_switch", "jitter": "50 ns"}, collective=ring, **keys)


def pairwise(ranks: int) -> Scenario:
    network = {"type": "leaf_spine", "oversubscription": "2:1", "switch_ports": "96"}
    collective = {"op": "all_to_all", "algorithm": "pairwise", "size": "1 GiB"}
    return plain_gpus(ranks, network, collective=collective)


def dgx_cluster(nodes: int, routing: str = "adaptive", **network: str) -> Scenario:
    rails = {"type": "rail_optimized", "bandwidth": "400 Gb/s", "latency": "0.5 us"} | network
    return {"nodes": nodes, "node": "dgx-h100", "network": rails, "routing": routing}


def dgx_h100(
    nodes: int, algorithm: str, size: str = "1 GiB", routing: str = "adaptive", **network: str
) -> Scenario:
    return {
        "cluster": dgx_cluster(nodes, routing, **network),
        "library": "nccl",
        "collective": {"op": "all_reduce", "algorithm": algorithm, "size": size},
    }


def with_slow_nic(algorithm: str) -> Scenario:
    faults = [{"nic": "node700.nic3", "bandwidth": "50%"}]
    return {**dgx_h100(2048, algorithm, sharp=str(algorithm == "sharp")), "faults": faults}


def all_reduce_sweep() -> Scenario:
    """960 points: 6 node counts, 20 sizes, 4 algorithms and 2 fabrics."""
    sweep = {
        "cluster.nodes": {"from": 2, "to": 64, "times": 2},
        "collective.size": {"from": "2 KiB", "to": "1 GiB", "times": 2},
        "collective.algorithm": ["ring", "tree", "nvls_tree", "sharp"],
        "cluster.network.oversubscription": [1, 2],
    }
    return {**dgx_h100(2, "ring", sharp="true"), "sweep": sweep}


def llama_405b(nodes: int = 2048) -> Scenario:
    """One step, shared out as on the 16,384 GPUs of table 4 of arXiv:2407.21783."""
    training = {
        "model": "llama3-405b",
        "sequence_length": 8192,
        "global_batch": nodes,
        "parallelism": {"tensor": 8, "pipeline": 16},
        "interleave": 8,
        "sequence_parallel": True,
        "flash_attention": True,
        "sharding": "zero2",
    }
    return {"cluster": dgx_cluster(nodes), "training": training}


def troubled_llama_405b(nodes: int = 2048) -> Scenario:
    flapping = {"down": True, "start": "1 s", "duration": "20 ms", "every": "500 ms"}
    rank, node = 5000 * nodes // 2048, 700 * nodes // 2048
    faults = [{"rank": rank, "slowdown": 1.2}, dict(flapping, nic=f"node{node}.nic3")]
    return {**llama_405b(nodes), "faults": faults}


def all_to_all(cluster: Scenario, size: str = "1 GiB", **keys: object) -> Scenario:
    return {"cluster": cluster, "collective": {"op": "all_to_all", "size": size}, **keys}


def wide_all_to_all() -> Scenario:
    network = {"type": "fat_tree", "bandwidth": "200 Gb/s"}
    return all_to_all({"nodes": 540, "node": {"preset": "dgx-a100", "gpus": 4}, "network": network})


def staggered_all_to_all(nodes: int = 32) -> Scenario:
    cluster = dgx_cluster(nodes, "ecmp", type="fat_tree", oversubscription="2:1")
    late = {"rank": "all", "delay": {"distribution": "uniform", "max": "5 ms"}}
    return all_to_all(cluster, faults=[late])


def scattered_experts(nodes: int = 64) -> Scenario:
    """64 experts, on nodes that are taken in a random order."""
    attention = {"layers": 16, "hidden": 4096, "heads": 32, "kv_heads": 8, "vocabulary": 32000}
    experts = {"ffn": 14336, "gated": True, "experts": 64, "experts_per_token": 2, "expert_ffn": 7168}
    training = {
        "model": attention | experts,
        "sequence_length": 4096,
        "global_batch": 16 * nodes,
        "parallelism": {"expert": 64},
        "flash_attention": True,
        "sharding": "zero1",
    }
    job = {"name": "experts", "nodes": nodes, "placement": "random", "training": training}
    return {"cluster": dgx_cluster(nodes, "ecmp"), "jobs": [job]}


def late_nccl_ring(nodes: int) -> Scenario:
    return {**dgx_h100(nodes, "ring", "1000 MiB"), "faults": [{"rank": 3, "delay": "2 ms"}]}


def tuned_llama_405b(nodes: int = 2048, routing: str = "adaptive") -> Scenario:
    training = {"model": "llama3-405b", "sequence_length": 8192, "global_batch": 2048}
    return {"cluster": dgx_cluster(nodes, routing), "training": {**training, **TUNED}}


def tuned_deepseek_v3() -> Scenario:
    training = {"model": "deepseek-v3", "sequence_length": 4096, "global_batch": 15360, "dtype": "fp8"}
    return {"cluster": dgx_cluster(256), "training": {**training, **TUNED}}


def planning_study() -> str:
    return (Path(__file__).parents[2] / "configs/examples/study-405b.yaml").read_text()


def shared_cluster(days: int) -> Scenario:
    """1,000 jobs a day on 16,384 GPUs at 2:1, with Llama 3's failures."""
    step = {"framework": "megatron", "sequence_length": 4096, "sharding": "zero1"}
    dense = {"model": "llama3-70b", "global_batch": 1024, "parallelism": {"tensor": 8, "pipeline": 4}}
    sparse = {"model": "qwen3-30b-a3b", "global_batch": 256, "parallelism": {"expert": 64}}
    jobs = [
        {"nodes": 256, "per_day": 0.7, "duration": "5 days", "training": step | dense},
        {"nodes": 16, "per_day": 50, "duration": lasting("12 h"), "training": step | sparse},
        {"nodes": 2, "per_day": 450, "duration": lasting("6 h")},
        {"gpus": 1, "per_day": 500, "duration": lasting("3 h")},
    ]
    campaign = {"mtbf": "llama3", "restart": "15 min", "checkpoint": {"cost": "30 s"}, "repair": "2 days"}
    network = {"type": "rail_optimized", "bandwidth": "400 Gb/s", "oversubscription": 2}
    cluster = {"nodes": 2048, "node": "dgx-h100", "network": network, "routing": "adaptive"}
    return {"cluster": cluster, "fleet": {"duration": f"{days} days", "jobs": jobs}, "campaign": campaign}


def busy_queue() -> Scenario:
    """About 16,000 jobs of 1 to 64 GPUs, which keep 576 GPUs nine tenths busy."""
    jobs = [{"gpus": gpus, "per_day": 160 / gpus, "duration": lasting("11 h")} for gpus in (1, 2, 4, 8, 16, 32, 64)]
    cluster = {"nodes": 576, "network": {"type": "single_switch", "bandwidth": "400 Gb/s"}}
    return {"cluster": cluster, "fleet": {"duration": "50 days", "jobs": jobs, "scheduler": "easy", "placement": "any"}}


def lossless(scenario: Scenario) -> Scenario:
    cluster = scenario["cluster"]
    assert isinstance(cluster, dict)
    return scenario | {"cluster": cluster | {"lossless": {"buffer": "32 MiB"}}}


def training_with_a_slow_nic() -> Scenario:
    training = {"model": "llama3-70b", "framework": "megatron", "sequence_length": 8192, "global_batch": 512}
    layout = {"parallelism": {"tensor": 8, "pipeline": 4}, "sequence_parallel": True, "sharding": "zero1"}
    cluster = dgx_cluster(128, "ecmp", oversubscription="2")
    return {"cluster": cluster, "training": training | layout, "faults": [{"nic": "node3.nic2", "bandwidth": "10%"}]}


def checked_ring() -> Scenario:
    cluster = {"nodes": 256, "network": {"type": "single_switch", "bandwidth": "400 Gb/s"}}
    collective = {"op": "all_reduce", "algorithm": "ring", "size": "4 MiB", "dtype": "bf16"}
    return {"cluster": cluster, "collective": collective}


def lasting(mean: str) -> Scenario:
    return {"distribution": "exponential", "mean": mean}


@dataclass(frozen=True)
class RecordedJob:
    """A table of 16 workers and 2,664 operations a step. One worker is slow."""

    steps: int

    def lines(self) -> Iterator[str]:
        draws = random.Random(1)
        yield "step,rank,dp_rank,stage,optype,start_ts,duration\n"
        for step, rank in itertools.product(range(self.steps), range(16)):
            slowdown = 2 if rank == 0 else 1
            place = f"{step},{rank},{rank // 4},{rank % 4}"
            for turn in range(83 + rank % 2):
                start = 90 * step + turn
                kind = ["forward-compute", "backward-compute"][turn % 2]
                busy = slowdown * draws.uniform(0.4, 0.41)
                yield f"{place},{kind},{start},{busy:.6f}\n"
                if turn < 83:
                    yield f"{place},grads-reduce-scatter,{start + busy:.6f},{1 - busy:.6f}\n"


Input = Scenario | str | RecordedJob
