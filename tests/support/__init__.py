"""What the end-to-end tests and the benchmarks share."""
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PMUKIT_BUILD", ROOT / "build"))
# What is built for other machines is the same for every host compiler.
CROSS_BUILD = ROOT / "build" if (ROOT / "build") in BUILD.parents else BUILD
PMUKIT = BUILD / "pmukit"
SHARED = ROOT.parent / "shared"


def run(*command, status=0, timeout=120, **options):
    """Runs a program with its output captured as text, and checks its status unless None."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          errors="replace", timeout=timeout, **options)
    assert status in (None, done.returncode), (
        f"{done.args} gave {done.returncode}:\n{done.stdout}\n{done.stderr}")
    return done


def pmukit(*arguments, **options):
    return run(PMUKIT, *arguments, **options)


def records(text):
    """The records among the lines of some output."""
    return [json.loads(line) for line in text.splitlines() if line.startswith('{"pmukit"')]


def counts(record):
    """A record's counts by event."""
    return {count["event"]: count for count in record["counts"]}
