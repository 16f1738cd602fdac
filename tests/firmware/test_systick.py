"""Cycles by SysTick, on QEMU. An instruction takes 64 ns there and a cycle 40, so a round of the
two-instruction loop is 3.2 cycles."""
import functools
import re
from dataclasses import replace

import pytest

from support import counts, firmware, pmukit, records, run
from support.gdb import Qemu

CYCLES_A_ROUND = 3.2
RELOAD_COST = 200  # for an edge that meets one
BUILDS = {"full": "m0", "lean": firmware.lean("m0", 1)}
both_builds = pytest.mark.parametrize("build", BUILDS)


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    """Plays a scene. Returns the cycles of each account, and the figures that it showed."""
    @functools.cache
    def program(build):
        elf = firmware.build(BUILDS[build], tmp_path_factory.mktemp(build) / "test.elf",
                             "tests/firmware/cortex_m_systick.c", flags="-Wl,--gc-keep-exported")
        return elf, run("arm-none-eabi-nm", elf).stdout

    def one(scene, build="full"):
        elf, symbols = program(build)
        address = int(re.search(rf"(\w+) T {scene}\n", symbols)[1], 16) | 1
        text = firmware.emulate("m0", elf, "-device",
                                f"loader,addr=0x300000,data={address},data-len=4",
                                icount="6,sleep=off")
        shown = dict(line.split() for line in text.splitlines() if not line.startswith("{"))
        return ({record["name"]: counts(record)["cycles"] for record in records(text)},
                {name: int(value, 16) for name, value in shown.items()})
    return one


def assert_ok(count, rounds, interrupts=0):
    """`interrupts` is the most cycles that handlers add to a pass."""
    assert count["status"] == "ok", count
    assert rounds * CYCLES_A_ROUND - 3 <= count["min"]
    assert count["max"] <= rounds * CYCLES_A_ROUND + RELOAD_COST + interrupts


def assert_suspect(count, reason):
    assert count["status"] == "suspect" and reason in count["reason"], count


@both_builds
def test_an_idle_systick_is_started_counts_past_its_reloads_and_is_put_back_field_case_38(
        build, play):
    found, shown = play("alone", build)
    assert_ok(found["brief"], 100)
    assert_ok(found["long"], 100000)
    assert_ok(found["later"], 1000000)
    assert found["brief"]["max"] <= 328 and found["later"]["min"] <= 3200008
    assert found["total"]["status"] == "ok" and found["total"]["value"] > 2 * 2**24
    assert (shown["control"] & 3, shown["reload"]) == (0, 1234)


@pytest.mark.parametrize("scene", ["shared", "started_later", "preempted"])
@both_builds
def test_passes_across_the_ticks_of_its_owner_agree_with_another_timer(scene, build, play):
    found, shown = play(scene, build)
    assert_ok(found["brief"], 100, interrupts=3000)
    assert found["brief"]["min"] <= 328
    assert_ok(found["long"], 100000, interrupts=40000)
    assert 0 < shown["by_timer"] - found["long"]["value"] < 5000  # the edges, and a tick in them
    assert found["total"]["status"] == "ok"
    assert (shown["control"], shown["reload"]) == (7, 24999)
    if scene == "preempted":
        assert_ok(found["urgent"], 100, interrupts=1500)


@both_builds
def test_the_owner_keeps_its_countflag_and_every_tick(build, play):
    _, shown = play("undisturbed", build)
    assert shown["flag_after_open"] == shown["flag_after_use"] == 1
    assert shown["periods"] > 30 and abs(shown["ticks"] - shown["periods"]) <= 1


@both_builds
def test_an_owner_with_no_interrupt_needs_only_the_promise(build, play):
    assert_ok(play("polled", build)[0]["brief"], 100, interrupts=300)


@both_builds
def test_a_tick_that_is_pending_at_the_end_of_a_pass_is_counted(build, play):
    found, _ = play("held_off_briefly", build)
    assert_ok(found["long"], 30000 / CYCLES_A_ROUND)
    assert found["total"]["status"] == "ok"


@pytest.mark.parametrize("scene, reason", [
    ("unannounced", "call pmk_systick"), ("announced_late", "call pmk_systick"),
    ("forgotten", "call pmk_systick"), ("called_late", "first thing"),
    ("reference_clock", "CLKSOURCE"), ("polled_too_seldom", "half its period")])
@both_builds
def test_a_timer_whose_reloads_or_rate_are_unknown_is_never_ok(scene, reason, build, play):
    found, _ = play(scene, build)
    assert_suspect(found["long"], reason)
    assert_suspect(found["total"], reason)


@pytest.mark.parametrize("scene, reason, rounds", [
    ("alone_too_seldom", "8,000,000", 100), ("held_off", "missed", 20000),
    ("missed_by_the_clock", "missed", 20000), ("taken_over", "reprogrammed", 20000),
    ("tickless", "reprogrammed", 20000)])
def test_lost_cycles_spoil_the_pass_and_the_total_but_no_later_pass(scene, reason, rounds,
                                                                    play):
    found, _ = play(scene)
    assert_suspect(found["long"], reason)
    assert_suspect(found["total"], reason)
    assert_ok(found["later"], rounds, interrupts=3000)


@pytest.mark.parametrize("scene, reason", [
    ("alone_too_seldom", "8,000,000"), ("held_off", "missed"), ("taken_over", "reprogrammed"),
    ("tickless", "reprogrammed")])
def test_in_the_lean_build_lost_cycles_spoil_every_count(scene, reason, play):
    found, _ = play(scene, "lean")
    for name in ("long", "later", "total"):
        assert_suspect(found[name], reason)


def test_counting_goes_on_after_a_power_down(play):
    assert_ok(play("suspended")[0]["later"], 20000, interrupts=3000)


@pytest.fixture
def microbit(tmp_path):
    """A real Armv6-M core, with its RAM apart from its flash and a 16 MHz clock."""
    script = tmp_path / "split.ld"
    script.write_text((firmware.BOARDS_FOLDER / "ram.ld").read_text()
                      .replace("ALIGN(4096)", "0x20000000").replace("0x10000", "0x1000"))
    board = replace(firmware.cortex_m("cortex-m0", "microbit"), script=script)
    return board, firmware.build(board, tmp_path / "test.elf", "examples/first_region.c")


def test_doctor_says_that_a_cortex_m0_has_no_cycle_counter_field_case_38(microbit):
    board, elf = microbit
    with Qemu(board, elf=elf) as machine:
        found, named = (pmukit("doctor", "--target", machine.target, *chip, status=1).stdout
                        for chip in ((), ("--chip", "cortex-m")))
    assert "Cortex-M0" in found
    for said in (found, named):
        assert "no cycle counter" in said and "SysTick" in said and "counters 0" not in said


def test_the_first_example_counts_on_a_cortex_m0_with_no_libc_field_case_38(microbit):
    board, elf = microbit
    region = firmware.emulate(board, elf, icount=6).split("region work")[1]
    assert int(region.split("cycles")[1].split()[0]) == pytest.approx(6000 * 64 / 62.5, abs=20)
    assert "suspect" not in region
