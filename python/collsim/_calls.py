"""Turns Python's values into a command's words, and its answer back."""

import json
import os
import re
import sys
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from collsim import _core

Path = str | os.PathLike[str]
Scenario = Path | Mapping[str, Any]


class ScenarioWarning(UserWarning):
    """What the command line prints on standard error beside a result."""


def _plain(value: Any) -> Any:
    """For what JSON lacks: paths, ranges, and NumPy's arrays and numbers."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _yaml(value: object) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False, indent=1)


def _words(keyword: str, value: Any) -> list[str]:
    if keyword == "set" and isinstance(value, Mapping):
        return [f"{key}={' '.join(_yaml(new).splitlines())}" for key, new in value.items()]
    if keyword == "set":
        return [value] if isinstance(value, str) else list(value)
    if isinstance(value, Mapping):
        return [_yaml(value)]
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool):
        return [("off", "auto")[value] if keyword == "check" else str(int(value))]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [",".join(map(str, value))]
    return [str(value)]


def call(name: str, operands: Iterable[Path], keywords: Mapping[str, Any], is_text: bool = False) -> Any:
    flags = {f"--{keyword}": _words(keyword, value) for keyword, value in keywords.items() if value is not None}
    result, text, problems = _core.call(name, [os.fspath(one) for one in operands], flags, is_text)
    for problem in problems:
        warnings.warn(problem.decode(errors="replace"), ScenarioWarning, stacklevel=_frames_within())
    if not result:
        return text.decode(errors="replace")
    sys.stderr.write(text.decode(errors="replace"))
    return json.loads(result)


def _frames_within() -> int:
    """So that a warning points at the user's line."""
    frames = 1
    while sys._getframe(frames).f_globals.get("__package__") == "collsim":
        frames += 1
    return frames


def call_on(name: str, scenario: Scenario, files: Iterable[Path], keywords: Mapping[str, Any]) -> Any:
    if isinstance(scenario, Mapping):
        return call(name, [_yaml(scenario), *files], keywords, is_text=True)
    is_text = isinstance(scenario, str) and re.search(r"\n|: |^\s*\{", scenario) and not os.path.exists(scenario)
    return call(name, [scenario, *files], keywords, bool(is_text))
