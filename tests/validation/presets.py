"""The constants in configs/presets that are marked as fitted."""

import re
from dataclasses import dataclass
from pathlib import Path

from runs import HERE, Run

FOLDER = HERE.parents[1] / "configs/presets"
WITH_EFA4 = {"b200", "b300", "gb200", "gb300"}
LINE = re.compile(r"(?P<indent> *)(?P<key>\w+): *(?P<value>[^#]*?) *(?P<comment>#.*)?")


@dataclass(frozen=True)
class Constant:
    file: Path
    line: int
    key: str
    """As `--set` spells it."""
    value: float
    unit: str

    @property
    def most(self) -> float:
        """Those without a unit are shares, but for traffic and bytes. In fp8 a GPU may hold a higher clock."""
        if self.key.endswith("fp8_efficiency"):
            return 1.1
        return float("inf") if self.unit or self.key.endswith(("traffic", "bytes")) else 1.0

    def setting(self, value: float) -> str:
        return f"{self.key}={value:.9f} {self.unit}"

    def rewrite(self, value: float) -> None:
        lines = self.file.read_text().splitlines(keepends=True)
        rounded = float(f"{value:.3g}")
        lines[self.line] = re.sub(r": [\d.]+", f": {rounded:g}", lines[self.line], count=1)
        self.file.write_text("".join(lines))


def entries(file: Path, section: str) -> dict[str, Constant | None]:
    """Every key of a preset and of those that it is like; None where it is not fitted."""
    found: dict[str, Constant | None] = {}
    outer = ""
    for number, line in enumerate(file.read_text().splitlines()):
        match = LINE.fullmatch(line)
        if match is None:
            continue
        if match["key"] == "like":
            found = entries(file.with_stem(match["value"]), section)
            continue
        key = f"{outer}.{match['key']}" if match["indent"] else match["key"]
        outer = outer if match["indent"] else key
        found[key] = None
        if match["comment"] == "# fitted":
            value, _, unit = match["value"].partition(" ")
            found[key] = Constant(file, number, f"{section}.{key}", float(value), unit)
    return found


def constants_of(run: Run) -> list[Constant]:
    found = list(entries(FOLDER / f"nccl/gpus/{run.facts['gpu']}.yaml", "library.gpu").values())
    if transport := run.facts["transport"]:
        transport += "4" if transport == "efa" and run.facts["gpu"] in WITH_EFA4 else ""
        found += entries(FOLDER / f"nccl/transports/{transport}.yaml", "library.network").values()
    return [constant for constant in found if constant]
