"""Runs the benchmarks, prints their table and writes bench.json in the build folder.

Each bench_*.py has TARGETS, the most that each of its keys should be, and measure(), which returns
those keys and the figures that they were computed from. A figure that needs a peer which cannot run
is a peers.NotRun: it is null in the file, with its reason under "not_run". A benchmark that fails
by itself makes the exit status 1, after the others have run.
"""
import importlib
import json
import sys
import traceback
from pathlib import Path

from peers import Figures, NotRun

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))


def row(key: str, value: float | NotRun, target: float | None) -> str:
    if isinstance(value, NotRun):
        return f"{key:38}{'not run':>14}  {value.why}"
    verdict = "" if target is None else f"{target:>10,}  {'met' if value <= target else 'MISSED'}"
    return f"{key:38}{round(value, 4):>14,}{verdict}"


def as_json(figures: Figures) -> str:
    written: dict[str, object] = {key: None if isinstance(value, NotRun) else round(value, 4)
                                  for key, value in figures.items()}
    if reasons := {key: value.why for key, value in figures.items() if isinstance(value, NotRun)}:
        written["not_run"] = reasons
    return json.dumps(written, indent=2) + "\n"


def main(names: list[str]) -> int:
    figures: Figures = {}
    status = 0
    print(f"{'key':38}{'measured':>14}{'target':>10}")
    for path in sorted(HERE.glob("bench_*.py")):
        if names and path.stem.removeprefix("bench_") not in names:
            continue
        module = importlib.import_module(path.stem)
        try:
            measured = module.measure()
        except Exception:
            traceback.print_exc()
            measured = dict.fromkeys(module.TARGETS, NotRun(f"{path.name} failed"))
            status = 1
        for key, value in measured.items():
            print(row(key, value, module.TARGETS.get(key)), flush=True)
        figures.update(measured)
    build = importlib.import_module("support").BUILD
    (build / "bench.json").write_text(as_json(figures))
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
