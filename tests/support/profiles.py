"""Helpers for the tests of profiles."""
import collections
import csv
import io
import json
import math

from support import BUILD, pmukit
from support.openocd import wait_for

WORKLOAD = BUILD / "tests" / "profile" / "profile_workload"
PLUGIN = BUILD / "tests" / "profile" / "libprofile_plugin.so"
SHARES = {"tenth": 10, "three_tenths": 30, "six_tenths": 60}


def all_rows(text):
    """The rows of a profile's CSV, with its numbers as numbers."""
    def typed(name, cell):
        return float(cell) if cell and name.startswith(("self_", "total_", "calls")) else cell
    return [{name: typed(name, cell) for name, cell in row.items()}
            for row in csv.DictReader(io.StringIO(text))]


def rows_of(text, key="function"):
    """The same by one column. Of several rows with one name, it has the hottest."""
    return {row[key]: row for row in reversed(all_rows(text))}


def stacks_of(text):
    """The counts of folded stacks."""
    return {stack: int(number)
            for stack, number in (line.rsplit(" ", 1) for line in text.splitlines())}


def profile(form, *arguments, **options):
    """Takes a profile in that format, on standard output."""
    return pmukit("profile", "--format", form, "-o", "-", *arguments, **options)


def assert_known_shares(rows, margins=2):
    """The workload's functions divide their sum as they should. Samples at a steady period vary far
    less than two margins; samples that are drawn at random need more."""
    whole = sum(rows[name]["total_percent"] for name in SHARES)
    assert whole > 80, rows
    for name, share in SHARES.items():
        row = rows[name]
        assert row["total_margin"] < 5, row
        assert abs(row["total_percent"] - share * whole / 100) <= margins * row["total_margin"], row


def gather_stacks(enough, target, elf, *more, seconds="1s"):
    """Adds up short profiles of firmware until enough(stacks), however slow the machine is."""
    stacks = collections.Counter()

    def add_one():
        stacks.update(stacks_of(profile("folded", "--target", target, "--elf", elf, "--duration",
                                        seconds, *more).stdout))
        return enough(stacks)
    wait_for(add_one, "enough samples", 120)
    return stacks


def at_least(samples):
    return lambda stacks: sum(stacks.values()) >= samples


def assert_self_shares(stacks, shares):
    """Within five standard errors, which chance exceeds a few times in a million."""
    total = sum(stacks.values())
    for name, share in shares.items():
        found = sum(number for stack, number in stacks.items() if stack.split(";")[-1] == name)
        error = math.sqrt(share * (100 - share) / total)
        assert abs(100 * found / total - share) <= 5 * error, (name, stacks)


def saved(stacks, name="fw.elf", event="instructions", exact=True, period=1, calls=None,
          record=None, **head):
    """A saved profile, written from docs/formats.md. `stacks` maps "main;fir" to its samples, and
    `calls` to its calls. A function's one line is its number in app.c, from 1."""
    functions, frames, numbers = {}, [], {}
    for stack, samples in stacks.items():
        path = ()
        for function in stack.split(";"):
            caller, path = numbers.get(path), (*path, function)
            if path not in numbers:
                numbers[path] = len(frames)
                frames.append([caller, functions.setdefault(function, len(functions))])
        frames[numbers[path]] += [samples, samples * period, (calls or {}).get(stack, 0)]
    lists = {"functions": [[function, "", ""] for function in functions],
             "places": [[number, "app.c", number + 1, False] for number in functions.values()],
             "frames": frames}
    parts = [{key: items[first:first + 250]}
             for key, items in lists.items() for first in range(0, len(items), 250)]
    samples = sum(stacks.values())
    count = {"event": event, "status": "ok" if exact else "estimated", "value": samples * period}
    head = {"samples": samples, "exact": exact, "has_stacks": True, "weighted": True, "whole": True,
            "parts": len(parts), **head}
    lines = [{"name": name, "counts": [count], "profile": head, **(record or {})},
             *({"profile": {"part": number, **part}} for number, part in enumerate(parts, 1))]
    return "".join(json.dumps({"pmukit": 1, "scope": "profile", **line}) + "\n" for line in lines)
