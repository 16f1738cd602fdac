"""The library's regions as firmware on cores that QEMU lacks, or on which it does not count."""
import pytest

from support import counts, records, renode


def regions_on(platform, folder, events):
    elf = renode.build(platform, folder / "regions.elf", "tests/firmware/regions.c",
                       flags=f"-DGAP=1000000 '-DEVENTS=\"{events}\"'")
    with renode.Renode(platform, elf) as machine:
        return {each["name"]: counts(each) for each in records(machine.run_to_exit())}


@pytest.mark.parametrize("platform, events", [
    ("r5", "instructions,cycles,l1d-misses"), ("r8", "instructions,cycles,l1d-misses"),
    ("m4", "cycles,CPICNT")])
def test_known_loops_read_exactly_and_what_cannot_count_is_not_ok(platform, events, tmp_path):
    regions = regions_on(platform, tmp_path, events)
    *working, silent = events.split(",")
    for event in working:
        # A loop of n rounds is 2n + 1 instructions, and `middle` holds one of 1000 and one of 10.
        for name, length in (("empty", 0), ("loop", 2001), ("inner", 2001), ("middle", 2022)):
            count = regions[name][event]
            assert (count["status"], count["value"], count["min"], count["max"]) == (
                "ok", 10 * length, length, length)
    assert regions["loop"][silent]["status"] != "ok"


@pytest.mark.parametrize("lean", [0, 2], ids=["full", "lean"])
def test_the_same_source_counts_an_m4s_cycles_exactly_in_either_build(lean, tmp_path):
    elf = renode.build("m4", tmp_path / "both.elf", "tests/firmware/both_builds.c", lean=lean,
                       flags="-DWATCHED=1")
    with renode.Renode("m4", elf) as machine:
        found = {each["name"]: counts(each)["cycles"] for each in records(machine.run_to_exit())}
    for name, length in {"inner": 2001, 'a "watched" one': 101, "outer": 2303}.items():
        assert (name, found[name]["status"], found[name]["min"], found[name]["max"]) == (
            name, "ok", length, length)


def test_the_r52s_dead_pmu_is_unavailable_field_case_4(tmp_path):
    loop = regions_on("r52", tmp_path, "instructions,cycles")["loop"]
    assert {(each["status"], each["value"]) for each in loop.values()} == {("unavailable", None)}
    assert "no counter" in loop["instructions"]["reason"]
    assert "never moved" in loop["cycles"]["reason"]
