"""The trace's ring and its reader: real firmware on QEMU, through its log, and on a simulated
Cortex-M4 that runs on while real OpenOCD reads it."""
import collections
import contextlib
import functools
import os
import random
import signal
import tempfile
import threading
import time
from pathlib import Path

import pytest

from support import BUILD, ROOT, counts, firmware, openocd, pmukit, records, run
from support.firmware import lean
from support.gdb import start_pmukit
from support.running_chip import RunningChip, build_for_flash

SOURCE = "tests/firmware/traced.c"
BUILT = tempfile.TemporaryDirectory()
ROUND = [("switch", "worker"), ("begin", "outer"), ("begin", "inner"), ("end", "inner"),
         ("end", "outer"), ("begin", "watched"), ("begin", "own"), ("enter", "timer"),
         ("enter", "device"), ("exit", "timer"), ("exit", 'a "task"'), ("switch", "worker"),
         ("end", "own"), ("end", "watched"), ("switch", "(other)")]
VERSION, HEAD, STOP, READER, SEEN = 11, 13, 14, 17, 38  # words of the area
STREAMING_MARK = 3
STEPS = set(zip(ROUND, ROUND[1:] + ROUND[:1]))


@functools.cache
def log_of(board, flags="", optimise="-O2", shift=10):
    elf = firmware.build(board, Path(BUILT.name) / "fw.elf", SOURCE, flags=flags, optimise=optimise)
    return firmware.emulate(board, elf, icount=shift)


def read(*arguments, **options):
    *entries, described = records(run(BUILD / "ring_entries", *arguments, **options).stdout)
    return entries, described


def of_scope(entries, scope):
    return [each for each in entries if each["scope"] == scope]


def add_up(entries, event):
    """The counts of each region's passes, and of each task's and interrupt's slices."""
    found = collections.defaultdict(list)
    for before, entry in zip(entries, entries[1:]):
        found[entry["running"]].append(entry["counts"][event] - before["counts"][event])
        if entry["scope"] == "end":
            found[entry["name"]].append(entry["pass"][event])
    return found


def assert_no_false_entry(entries, inner=2001):
    """Between gaps, entries come in the program's order, and known passes have their length."""
    marks = ("gap", "start", "freeze")
    for before, entry in zip(entries, entries[1:]):
        if before["scope"] not in marks and entry["scope"] not in marks:
            assert tuple((each["scope"], each["name"]) for each in (before, entry)) in STEPS
    readings = [each["counts"] for each in entries if "counts" in each]
    assert all(list(column) == sorted(column) for column in zip(*readings))
    assert {each["pass"][-1] for each in entries if each["name"] == "inner" and "pass" in each} <= {
        inner}


@pytest.mark.parametrize("board, optimise, shift", [
    ("a15", "-O2", 10), (lean("r5-thumb", 4), "-Os", 10), ("a53", "-O2", 10),
    (lean("rv32", 2), "-O2", 0), ("e500", "-O2", 0)],
    ids=["a15", "lean r5", "a53", "lean rv32", "big-endian e500"])
def test_with_no_gap_the_slices_add_up_to_the_accounts(board, optimise, shift):
    log = log_of(board, "-DLONG", optimise, shift)
    entries, described = read("-", input=log)
    assert [(each["scope"], each["name"]) for each in entries[:31]] == [
        ("start", "(other)"), *ROUND, *ROUND]
    assert entries[-1]["scope"] == "freeze" and of_scope(entries, "gap") == []
    assert described["budgets"] == {"watched": 15000} and "doubt" not in described
    accounts = {each["name"]: counts(each) for each in records(log) if "counts" in each}
    for event, name in enumerate(described["overheads"]):
        found = add_up(entries, event)
        for account in accounts.keys() - {"total", "(other)"}:
            count = accounts[account][name]
            assert (account, count["status"], count["value"]) == (account, "ok",
                                                                  sum(found[account]))
        assert described["overheads"][name] == accounts["inner"][name]["overhead"]
    # The trace's own cost is taken out with the rest.
    assert (set(found["inner"]), set(found["outer"])) == ({2001}, {2202})
    assert shift == 0 or add_up(entries, 0)["whole"][0] > 2 << 32


@pytest.mark.parametrize("board, optimise", [("a15", "-O2"), (lean("r5-thumb", 4), "-Os")],
                         ids=["full", "lean"])
def test_the_flight_recorder_freezes_shortly_after_the_first_overrun(board, optimise):
    entries, _ = read("-", input=log_of(board, "-DLATE=40 -DROUNDS=90 -DBYTES=2000", optimise))
    assert_no_false_entry(entries)
    late, = (index for index, each in enumerate(entries) if each["overran"])
    assert entries[late]["name"] == "watched" and entries[late]["pass"][1] > 20000
    assert 30 < late < 1024 // 12 and 10 <= len(entries) - late <= 16
    # It was in round 40 of 150,000 instructions and more, whatever wrapped before and since.
    assert 39 * 150_000 < entries[late]["counts"][0] >> 10 < 39 * 200_000


def test_misuse_drops_a_pass_and_a_broken_promise_puts_one_in_doubt():
    entries, _ = read("-", input=log_of("a15", "-DMISUSE -DMEDDLE -DROUNDS=1"))
    assert [(each["scope"], each["name"], "doubt" in each) for each in entries[16:-1]] == [
        ("begin", "whole", False), ("begin", "own", False), ("drop", "whole", False),
        ("end", "own", False), ("begin", "whole", False), ("end", "whole", True)]
    assert "promised gap" in entries[-2]["doubt"]


def reported_in_parts():
    return log_of("a15", "-DREPORT_EVERY=4 -DROUNDS=12 -DBYTES=2048", shift=0)


def test_reports_follow_each_other_and_a_restart_is_a_gap():
    entries, _ = read("-", input=reported_in_parts() * 2)
    assert_no_false_entry(entries)
    assert [(each["name"], each["has_length"]) for each in of_scope(entries, "gap")] == [
        *[("frozen", 1)] * 3, ("restart", 0), *[("frozen", 1)] * 3]
    assert sum("pass" in each and each["name"] == "inner" for each in entries) == 24


def test_a_damaged_log_never_gives_a_false_entry():
    log = reported_in_parts()
    whole = read("-", input=log)[0]
    chance = random.Random(1)
    lines = log.splitlines(keepends=True) * 2
    gaps = 0
    for _ in range(60):
        damaged = list(lines)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(damaged))
            line, place = damaged[at], chance.randrange(len(damaged[at]))
            damaged[at:at + chance.choice([1, 1, 1, 30])] = chance.choice([
                [], [line, line], [line[:place] + chance.choice("0189af") + line[place + 1:]],
                [line[:place + 1]]])
        entries, _ = read("-", input="".join(damaged))
        assert_no_false_entry(entries)
        assert len(entries) > len(whole) // 4
        gaps += any(each["name"] == "damaged" and each["lost"] for each in of_scope(entries, "gap"))
    assert gaps > 10


def test_report_passes_over_the_ring_beside_other_records():
    assert "ring" not in pmukit("report", "--format", "csv", "-", input=reported_in_parts()).stdout


def test_a_later_version_is_refused_by_number():
    chip = running_chip("", 0)
    chip.run(100_000)
    chip.set_variable(area_of(chip), 2, index=VERSION)
    with openocd.running(chip) as server:
        assert "ring is of version 2" in run(BUILD / "ring_entries", server.target, chip.elf,
                                             "stream", 1, status=2).stderr


def running_chip(flags, hz):
    elf = Path(BUILT.name) / f"m4{flags.replace(' ', '')}.elf"
    build_for_flash(elf, SOURCE, board=lean("m4", 1), optimise="-Os",
                    flags=f"-DEVENTS=PMK_CYCLES -DROUNDS=0 -DBYTES=2048 {flags}")
    return RunningChip(elf, hz=hz)


def area_of(chip):
    return next(name for name in run("nm", chip.elf).stdout.split() if "pmk_trace_area" in name)


def gather(enough, *arguments):
    found = []

    def once():
        entries = read(*arguments)[0]
        assert_no_false_entry(entries)
        found.append(entries)
        return enough(entries)
    openocd.wait_for(once, "a fitting trace", 120)
    return found[-1]


@contextlib.contextmanager
def bursts(chip, cycles):
    over = threading.Event()

    def burst():
        while not over.wait(0.7):
            chip.run(cycles)
    thread = threading.Thread(target=burst)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def test_streaming_marks_what_the_probe_missed_and_overruns_do_not_freeze():
    chip = running_chip("-DLATE=5", 300_000)
    # Each burst is more than a lap of the ring, which no probe can keep up with.
    with openocd.running(chip) as server, bursts(chip, 400_000):
        entries = gather(lambda found: sum(each.get("overran", 0) for each in found) > 2 and any(
            each["name"] == "overwritten" for each in found), server.target, chip.elf, "stream",
            1500)
    assert chip.cores[0].halts == 0
    assert [each["name"] for each in of_scope(entries, "gap")].count("frozen") <= 1
    assert all(each["lost"] > 0 for each in of_scope(entries, "gap") if each["name"] != "frozen")


def test_a_frozen_ring_is_read_later_and_left_so_unless_it_is_let_go_on():
    chip = running_chip("-DLATE=30", 0)
    chip.run(1_000_000)
    with openocd.running(chip) as server:
        first, second = (read(server.target, chip.elf, "frozen", 60_000)[0] for _ in range(2))
        chip.hz = 500_000
        later = read(server.target, chip.elf, "again", 60_000)[0]
    assert len(first) > 150 and first == second and later[0]["counts"] > first[-1]["counts"]
    for entries in (first, later):
        assert_no_false_entry(entries)
        assert sum(each["overran"] for each in entries[-16:]) == 1


def test_a_later_reader_sees_where_an_earlier_one_thawed_the_ring():
    chip = running_chip("-DLATE=30", 0)
    chip.run(1_000_000)
    with openocd.running(chip) as server:
        read(server.target, chip.elf, "stream", 1)
        chip.run(30_000)
        entries = read(server.target, chip.elf, "stream", 1)[0]
    assert_no_false_entry(entries)
    assert [each["name"] for each in of_scope(entries, "gap")] == ["frozen"]


def test_the_ring_freezes_again_after_a_streaming_reader_has_vanished():
    chip = running_chip("-DLATE=30", 0)
    chip.run(50_000)
    chip.set_variable(area_of(chip), STREAMING_MARK, index=READER)
    chip.run(20_000_000)
    head = chip.variable(area_of(chip), HEAD)
    assert head == chip.variable(area_of(chip), STOP) and 32 * 2048 < head < 36 * 2048


def test_a_streaming_reader_keeps_the_ring_from_freezing_however_far_it_has_gone():
    chip = running_chip("-DLATE=30", 0)
    area = area_of(chip)
    chip.run(50_000)
    with openocd.running(chip) as server, start_pmukit(
            "trace", "--target", server.target, "--elf", chip.elf, "-o", os.devnull) as reader:
        openocd.wait_for(lambda: chip.variable(area, READER), "the reader's mark")
        while (head := chip.variable(area, HEAD)) < 48 * 2048:
            openocd.wait_for(lambda: head - chip.variable(area, SEEN) < 4 * 2048, "a renewal")
            chip.run(1_000_000)
            assert chip.variable(area, STOP) == 1
        reader.send_signal(signal.SIGINT)
        assert reader.wait(60) == 0


def test_entries_that_are_all_from_before_are_said_to_be():
    chip = running_chip("", 0)
    chip.run(100_000)
    with openocd.running(chip) as server:
        def is_told():
            return "no entry came while the ring was watched" in pmukit(
                "trace", "--target", server.target, "--elf", chip.elf, "--duration", "300ms").stdout
        assert is_told()
        chip.hz = 100_000
        assert not is_told()


def test_a_target_that_is_reset_gives_a_gap():
    chip = running_chip("", 50_000)
    area = area_of(chip)

    def reset_once_it_is_read():
        openocd.wait_for(lambda: chip.variable(area, READER), "the reader's mark")
        time.sleep(1)
        chip.reset()

    def has_restart(target):
        resetter = threading.Thread(target=reset_once_it_is_read)
        resetter.start()
        entries = read(target, chip.elf, "stream", 2500)[0]
        resetter.join()
        assert_no_false_entry(entries)
        return any(each["name"] == "restart" for each in entries)
    with openocd.running(chip) as server:
        openocd.wait_for(lambda: has_restart(server.target), "a restart in mid-trace", 120)
    assert chip.variable(area, READER) == 0


def test_an_image_without_the_line_links_none_of_it(tmp_path):
    elf = firmware.build(lean("r5-thumb", 4), tmp_path / "fw.elf", "tests/firmware/both_builds.c",
                         optimise="-Os")
    symbols = run("nm", elf).stdout
    assert "pmk_begin" in symbols and not any(
        name in symbols for name in ("pmk_trace", "pmk_ring", "pmk_sample\n", "pmk_sampler"))


def test_no_trace_takes_the_hooks_out_and_leaves_nothing_to_link_with(tmp_path):
    def compiled(name, *flags):
        run("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-Os", "-ffreestanding", *flags,
            "-DPMUKIT_CHIP=cortex_m4", "-DPMUKIT_LEAN=1", f"-I{ROOT}/include", f"-I{ROOT}/src",
            "-c", ROOT / "src" / "core" / name, "-o", tmp_path / "part.o")
        return run("arm-none-eabi-objdump", "-d", tmp_path / "part.o").stdout
    assert "blx" in compiled("task.c") and "blx" not in compiled("task.c", "-DPMUKIT_NO_TRACE")
    assert "pmk_trace_start" not in compiled("trace.c", "-DPMUKIT_NO_TRACE")
