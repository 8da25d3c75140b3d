"""What `./dev bench` measures. To add a row, add it to CASES."""

import random
from dataclasses import dataclass

GIB = 2**30
NIC_BYTES_PER_S = 50_000_000_000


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

    def scenario(self) -> dict[str, object]:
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


@dataclass(frozen=True)
class Case:
    name: str
    reference: OneSwitch
    """What SimGrid runs, once for all the cases that share it."""
    scenario: dict[str, object] | None = None
    """What collsim runs. By default the same as SimGrid, and then their answers must agree."""
    flags: tuple[str, ...] = ()
    least_speedup: float | None = None


def uneven_links(ranks: int) -> tuple[int, ...]:
    """Each 0 to 10% slow, so that few messages end at the same instant."""
    draws = random.Random(1)
    return tuple(round(NIC_BYTES_PER_S * (1 - 0.1 * draws.random())) for _ in range(ranks))


RING = OneSwitch("ring", "all_reduce", GIB, (NIC_BYTES_PER_S,) * 1024)
# No latency, to be fair: it makes SimGrid many times slower on this case.
ALL_TO_ALL = OneSwitch("naive", "all_to_all", GIB, uneven_links(256), latency_s=0)

CASES = [
    Case("ring-events", RING, flags=("--exact",), least_speedup=10),
    Case("all-to-all", ALL_TO_ALL),
]
