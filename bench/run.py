"""Runs the benchmarks, prints their table and writes bench.json in the build folder.

Each bench_*.py has TARGETS, the most that each of its keys should be, and measure(), which returns
those keys and the figures that they were computed from.
"""
import importlib
import json
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))


def main(names: list[str]) -> None:
    figures: dict[str, float] = {}
    print(f"{'key':38}{'measured':>14}{'target':>10}")
    for path in sorted(HERE.glob("bench_*.py")):
        if names and path.stem.removeprefix("bench_") not in names:
            continue
        module = importlib.import_module(path.stem)
        for key, value in module.measure().items():
            figures[key] = round(value, 4)
            target = module.TARGETS.get(key)
            verdict = ""
            if target is not None:
                verdict = f"{target:>10,}  {'met' if value <= target else 'MISSED'}"
            print(f"{key:38}{figures[key]:>14,}{verdict}", flush=True)
    build = importlib.import_module("support").BUILD
    (build / "bench.json").write_text(json.dumps(figures, indent=2) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
