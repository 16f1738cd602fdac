"""No wrong count is `ok`, whatever other code does to the counters: see meddling.c."""
import json
import os

import pytest

from support import firmware, records

SEEDS = range(int(os.environ.get("PMUKIT_SEEDS", "72")))  # each takes 0.1 s
KINDS = ("promise", "meddled promise", "meddled promise", "clock", "meddled clock", "meddled")
SCENES = ("stopped", "zeroed", "one task", "slow report", "reset in a pass", "jump")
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


def is_watch_true(count, truth):
    """The worst pass is that of the watched event, which alone has a histogram."""
    samples, *_, least, most = truth
    return "histogram" not in count or (
        least - ROUNDING <= count["worst"] <= most
        and sum(passes for _, passes in count["histogram"]) == samples)


def is_true(name, count, truth):
    samples, *bounds = truth
    keys = ("value", "min", "max") if name.startswith("r") else ("value",)
    return count.get("samples", 1) == samples and is_watch_true(count, truth) and all(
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
def test_every_ok_figure_is_true_in_both_builds(core, tmp_path):
    found = {}
    for is_lean in (False, True):
        elf = firmware.build(firmware.on_rig(core, is_lean), tmp_path / f"{is_lean}.elf",
                             "tests/firmware/meddling.c", optimise="-Os")
        output = firmware.run_on_rig(core, elf, *SEEDS)
        found[is_lean] = list(figures(output))
        assert_accounts_add_up(output)
        for seed, name, count, truth in found[is_lean]:
            assert count["status"] != "ok" or is_true(name, count, truth), (is_lean, seed, name)
            kind = KINDS[seed % len(KINDS)]
            if count["status"] != "ok" and kind in ("promise", "clock" * (not is_lean)):
                assert truth[0] == 0 or (name.startswith("i") and truth[1] >> 32), (seed, name)
            if count["status"] == "suspect" and kind == "meddled promise" and "reason" in count:
                assert "other code" in count["reason"] or "2^32" in count["reason"]
        meddled = [count["status"] for seed, _, count, _ in found[is_lean]
                   if KINDS[seed % len(KINDS)] == "meddled promise"]
        assert min(meddled.count("ok"), meddled.count("suspect")) > len(meddled) / 10
    assert len(found[False]) == len(found[True])
    for (seed, name, full, _), (_, _, lean, _) in zip(found[False], found[True]):
        assert full["status"] == "ok" or lean["status"] != "ok", (seed, name, full, lean)


@pytest.fixture(scope="module", params=[(core, is_lean) for core in ("m4", "r5")
                                        for is_lean in (False, True)], ids=str)
def play(request, tmp_path_factory):
    """Runs a scene of meddled_scenes.c, and gives each account's counts."""
    core, is_lean = request.param
    elf = firmware.build(firmware.on_rig(core, is_lean), tmp_path_factory.mktemp("scenes") / "elf",
                         "tests/firmware/meddled_scenes.c", optimise="-Os")
    return lambda scene: {record["name"]: record["counts"] for record in
                          records(firmware.run_on_rig(core, elf, SCENES.index(scene)))}


def assert_all_blame_other_code(counts):
    for count in counts:
        assert count["status"] == "suspect" and "other code stopped" in count["reason"]


def test_passes_with_the_counter_stopped_put_every_count_in_doubt_field_case_30(play):
    found = play("stopped")
    assert_all_blame_other_code(found["work"] + found["total"])


def test_a_delay_that_zeroes_the_counter_puts_the_total_in_doubt_too_field_case_31(play):
    found = play("zeroed")
    assert_all_blame_other_code(found["total"][:1])
    assert found["work"][0]["status"] == "suspect" or found["work"][0]["dropped"] == 100


def test_switches_to_the_running_task_keep_the_promise_field_case_32(play):
    for count in play("one task")["one"]:
        assert count["status"] == "ok" and 0 < count["value"] - 863 * 10**7 < 863 * 200


def test_a_slow_report_is_of_one_instant_field_case_34(play):
    found = play("slow report")
    assert {count["status"] for name in ("total", "one", "two") for count in found[name]} == {"ok"}
    for event, total in enumerate(found["total"]):
        assert total["value"] == sum(found[name][event]["value"]
                                     for name in ("one", "two", "(other)"))
        for name in ("one", "two"):  # every event occurs once a cycle
            assert 0 < found[name][event]["value"] - 10**7 < 1000


def test_a_reset_leaves_its_doubt_to_a_pass_that_is_under_way(play):
    found = play("reset in a pass")
    assert_all_blame_other_code(found["work"])
    assert {count["status"] for count in found["total"]} == {"ok"}


def test_a_jump_that_the_clock_contradicts_is_not_lost_in_a_long_run(play):
    found = play("jump")
    assert (found["work"][0]["status"], found["total"][0]["status"]) == ("suspect", "suspect")
