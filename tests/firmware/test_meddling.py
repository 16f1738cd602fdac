"""No wrong count is `ok`, whatever other code does to the counters: see meddling.c."""
import json
import os

import pytest

from support import firmware

SEEDS = range(int(os.environ.get("PMUKIT_SEEDS", "60")))
STATUSES = ("ok", "estimated", "suspect", "unavailable")
ROUNDING = 16  # an empty pass may come out a little below the overhead that is subtracted


def figures(output):
    """Yields the seed, the account's name, a count and its truth."""
    truths, seed = {}, None
    for line in output.splitlines():
        if line.startswith("{"):
            record = json.loads(line)
            for count in record["counts"]:
                yield seed, record["name"], count, truths[record["name"]]
            continue
        kind, name, *numbers = line.split()
        numbers = [int(number, 16) for number in numbers]
        if kind == "seed":
            seed = int(name, 16)
        elif kind == "truth":
            truths[name] = numbers
        else:
            count = dict(zip(("status", "samples", "value", "min", "max"), numbers))
            yield seed, name, {**count, "status": STATUSES[numbers[0]]}, truths[name]


def is_true(name, count, truth):
    samples, *bounds = truth
    keys = ("value", "min", "max") if name.startswith("r") else ("value",)
    return count.get("samples", 1) == samples and all(
        least - ROUNDING * samples <= count[key] <= most
        for key, least, most in zip(keys, bounds[::2], bounds[1::2]))


def assert_accounts_add_up(output):
    reports = output.split('{"pmukit":1,"scope":"duration"')[1:]
    for report in reports:
        total, *accounts = (json.loads(line) for line in ('{"scope":""' + report).splitlines()
                            if line.startswith("{"))
        for event, count in enumerate(total["counts"]):
            parts = [each["counts"][event] for each in accounts if each["scope"] != "region"]
            assert count["value"] == sum(part["value"] or 0 for part in parts)
    assert reports


@pytest.mark.parametrize("core", ["m4", "r5"])
def test_every_ok_figure_is_true_in_both_builds_field_case_30_31_32_34(core, tmp_path):
    found = {}
    for is_lean in (False, True):
        elf = firmware.build(firmware.on_rig(core, is_lean), tmp_path / f"{is_lean}.elf",
                             "tests/firmware/meddling.c", optimise="-Os")
        output = firmware.run_on_rig(core, elf, *SEEDS)
        found[is_lean] = list(figures(output))
        assert_accounts_add_up(output)
        for seed, name, count, truth in found[is_lean]:
            assert count["status"] != "ok" or is_true(name, count, truth), (is_lean, seed, name)
            if seed % 4 == 0 and count["status"] != "ok":  # nothing has meddled
                assert truth[0] == 0 or (name.startswith("i") and truth[1] >> 32), (seed, name)
        meddled = [count["status"] for seed, _, count, _ in found[is_lean] if seed % 4 > 1]
        assert min(meddled.count("ok"), meddled.count("suspect")) > len(meddled) / 10
    assert len(found[False]) == len(found[True])
    for (seed, name, full, _), (_, _, lean, _) in zip(found[False], found[True]):
        assert full["status"] == "ok" or lean["status"] != "ok", (seed, name, full, lean)
