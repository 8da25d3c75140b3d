"""Fails on an include that points up the layers or across to a neighbour, and on a type that two
headers define: the linker would mix their members without a word."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# From the top. A folder may include its own files and those of lower rows.
LAYERS = [
    ["cli", "python"],
    ["api"],
    ["configs", "reports"],
    ["sim/studies/calibrate", "sim/studies/plan"],
    ["sim/studies/bench", "sim/studies/diagnose", "sim/studies/playback", "sim/studies/sweep"],
    ["sim/studies/replay", "sim/studies/tune"],
    ["sim/studies/run"],
    ["sim/studies/fleet", "sim/studies/explain"],
    ["sim/studies/common"],
    ["sim/workloads"],
    ["sim/runtime"],
    ["sim/libraries", "sim/fast_path", "sim/data"],
    ["sim/engine"],
    ["sim/schedule"],
    ["topologies", "kernels"],
]
ROWS = {folder: row for row, folders in enumerate(LAYERS) for folder in folders}


def layer_of(path: str) -> str | None:
    if path.startswith("collsim/"):
        return "api"
    return next((folder for folder in ROWS if path.startswith(folder + "/")), None)


def complaints(path: str, text: str) -> list[str]:
    own = layer_of(path)
    if own is None:
        return [f"{path} is in no layer"]
    wrong = []
    for included in re.findall(r'^#include "(.*)"', text, re.MULTILINE):
        other = layer_of(included)
        if other is None or (other != own and ROWS[other] <= ROWS[own]):
            wrong.append(f"{path} includes {included}, which is not below it")
        elif ROWS[own] == 0 and other not in (own, "api", "reports"):
            wrong.append(f"{path} includes {included}, and not api/ or reports/")
    return wrong


def namesakes(headers: dict[str, str]) -> list[str]:
    homes: dict[str, str] = {}
    wrong = []
    for path, text in headers.items():
        for name in re.findall(r"^(?:struct|class|enum class) (\w+)(?: final)?(?: : .*)? \{", text, re.MULTILINE):
            if homes.setdefault(name, path) != path:
                wrong.append(f"{path} defines {name}, as {homes[name]} does")
    return wrong


def main() -> int:
    assert complaints("sim/engine/a.cpp", '#include "sim/runtime/b.hpp"')
    assert complaints("configs/a.cpp", '#include "reports/b.hpp"')
    assert complaints("cli/a.cpp", '#include "configs/b.hpp"')
    assert namesakes({"a.hpp": "struct A {", "b.hpp": "class A : public B {"})
    tops = sorted({folder.split("/")[0] for folder in ROWS})
    files = [file for top in tops for file in (ROOT / top).rglob("*") if file.suffix in {".cpp", ".hpp", ".cu", ".cuh"}]
    found = [one for file in files for one in complaints(str(file.relative_to(ROOT)), file.read_text())]
    found += namesakes({str(file.relative_to(ROOT)): file.read_text() for file in files if file.suffix == ".hpp"})
    print("\n".join(found) or f"{len(files)} files keep to the layers")
    return 1 if found or not files else 0


if __name__ == "__main__":
    sys.exit(main())
