"""The fixtures of each release: see tests/data/README.md."""
from support import ROOT, counts, records
from support.running_chip import RAM, RunningChip

RELEASES = {folder.name.removeprefix("release-"): folder
            for folder in sorted((ROOT / "tests" / "data").glob("release-*"))}
FIRST = RELEASES["1.0"]


def assert_known_results(release, text):
    """As firmware.c makes them. A hook's own instructions count in what it lies in."""
    found = {each.get("name", each["scope"]): each for each in records(text)}
    assert found.keys() == {"total", "filter", "control", "timer", "(other)", "load"}
    assert {(each["chip"], each["build"]) for each in found.values()} == {("cortex-m4", "fixture")}
    assert {count["status"] for each in found.values() for count in each["counts"]} == {"ok"}
    region, timer = (counts(found[name])["cycles"] for name in ("filter", "timer"))
    longest, overruns, interrupts = {"1.0": (2001, 10, 10), "1.1": (6264, 1, 1)}[release]
    assert [region[key] for key in ("value", "samples", "min", "max", "overruns")] == [
        9 * 2001 + longest, 10, 2001, longest, overruns]
    assert (timer["samples"], found["load"]["load"]["mean"]) == (interrupts, 30)


def still_chip(release):
    """The firmware's RAM as it was stored, under a core that runs nothing."""
    chip = RunningChip(RELEASES[release] / "firmware.elf", hz=0)
    chip.load(RAM, (RELEASES[release] / "firmware.ram").read_bytes())
    return chip
