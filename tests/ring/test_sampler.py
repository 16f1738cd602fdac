"""The library's sampler on QEMU, on a workload of known shares that is in step with its period."""
import dataclasses
import json

import pytest

from support import counts, firmware, gdb, openocd, pmukit, records
from support.firmware import BOARDS, lean
from support.gdb import symbols
from support.profiles import SHARES, assert_self_shares, at_least, gather_stacks, rows_of, stacks_of
from support.running_chip import RunningChip, build_for_flash

SOURCE = "tests/firmware/sampled.c"


def with_sscofpmf(bits):
    board = BOARDS[f"rv{bits}"]
    return dataclasses.replace(board, chip="qemu-riscv-sscofpmf",
                               qemu=f"{board.qemu} -cpu rv{bits},sscofpmf=true")


def sampled(board, folder, flags="", optimise="-O2"):
    elf = firmware.build(board, folder / "fw.elf", SOURCE, flags=flags, optimise=optimise)
    return elf, firmware.emulate(board, elf)


def report(elf, log, *more, **options):
    return pmukit("report", "--elf", elf, *more, "-", input=log, **options)


@pytest.mark.parametrize("board, optimise, event", [
    ("a15", "-O2", "cycles"), ("a53", "-O2", "cycles"), (with_sscofpmf(64), "-O2", "r2"),
    (lean("m4", 1), "-Os", "time")], ids=["a15", "a53", "rv64", "lean m4"])
def test_shares_are_within_their_margins_and_a_region_stays_right(board, optimise, event, tmp_path):
    elf, log = sampled(board, tmp_path, optimise=optimise)
    rows = rows_of(report(elf, log, "--by", "function", "--format", "csv").stdout)
    whole = sum(rows[name]["self_percent"] for name in SHARES)
    assert whole > 70 and "[lost]" not in rows  # the rest is mostly writing the log
    for name, share in SHARES.items():
        row = rows[name]
        # One share in twenty lies outside its margin, and each change of the code draws anew.
        assert abs(row["self_percent"] - share * whole / 100) / 1.5 <= row["self_margin"] < 2
    stacks = stacks_of(report(elf, log, "--by", "task", "--format", "folded").stdout)
    assert {"control;six_tenths", "(other);tenth"} <= stacks.keys()
    assert not {"(other);six_tenths", "control;tenth", "control;three_tenths"} & stacks.keys()

    found = records(report(elf, log, "--format", "json").stdout)
    head = next(each for each in found if each["scope"] == "profile")
    assert 2900 < head["profile"]["samples"] * whole / 100 < 3100
    assert head["counts"][0]["event"] == event
    if event != "time":  # QEMU's Cortex-M has no cycle counter
        assert head["counts"][0]["value"] == 20000 * head["profile"]["samples"]
        known = counts(next(each for each in found if each.get("name") == "known"))["instructions"]
        assert (known["status"], known["samples"], known["min"]) == ("ok", 150, 201)


def test_a_lean_log_keeps_the_name_of_the_event(tmp_path):
    elf, log = sampled(lean("m4", 1), tmp_path, """-DROUNDS=200 -DPERIOD_OF='"ticks"'""", "-Os")
    assert "samples of ticks" in report(elf, log).stdout


def test_samples_that_are_overwritten_or_damaged_are_counted_as_lost(tmp_path):
    elf, log = sampled("a15", tmp_path, "-DBYTES=1024 -DROUNDS=1000")
    before = stacks_of(report(elf, log, "--format", "folded").stdout)
    assert 1000 < sum(before.values()) < 1300 and before["[lost]"] > 300
    lines = log.splitlines(keepends=True)
    at = [index for index, line in enumerate(lines) if '"position"' in line][7]
    damaged = len(json.loads(lines[at])["bytes"]) // 16
    lines[at] = lines[at].replace('"bytes":"', '"bytes":"00')
    done = report(elf, "".join(lines), "--format", "folded")
    after = stacks_of(done.stdout)
    assert "damaged record" in done.stderr
    assert sum(after.values()) == sum(before.values())
    assert before["[lost]"] < after["[lost]"] <= before["[lost]"] + damaged
    cut = "the log lacks lines of 1 of the ring's reports"
    assert cut in report(elf, "".join(lines[:at])).stdout and cut not in report(elf, log).stdout


def test_a_log_needs_the_file_that_wrote_it_at_the_address_where_it_ran(tmp_path):
    elf, log = sampled("a15", tmp_path, "-DROUNDS=200")
    only_samples = "".join(line for line in log.splitlines(True) if '"scope":"ring"' in line)
    assert "add --elf FILE" in pmukit("report", "-", input=only_samples, status=2).stderr
    assert "add --elf FILE" in pmukit("report", "-", input=log).stderr
    no_samples = log[log.index('{"pmukit":1,"scope":"dur'):]
    assert "call pmk_sampler_report_records()" in report(elf, no_samples, status=2).stderr
    lower = firmware.build(dataclasses.replace(BOARDS["a15"], ram=0x40090000),
                           tmp_path / "lower.elf", SOURCE, flags="-DROUNDS=200")
    assert "--elf-offset 0x70000" in report(lower, log, status=2).stderr
    assert report(lower, log, "--elf-offset", "0x70000", "--format", "folded").stdout == report(
        elf, log, "--format", "folded").stdout


def test_a_log_is_refused_with_a_build_that_has_the_sampler_at_the_same_address(tmp_path):
    elf, log = sampled("a15", tmp_path, "-DROUNDS=200")
    (tmp_path / "more.S").write_text('.section .rodata.more, "aR"\n.space 256\n')
    longer = firmware.build("a15", tmp_path / "longer.elf", SOURCE, tmp_path / "more.S",
                            flags="-DROUNDS=200")
    assert symbols(longer)["pmk_sample"] == symbols(elf)["pmk_sample"]
    assert "is another build" in report(longer, log, status=2).stderr
    other = firmware.build("a15", tmp_path / "other.elf", "tests/firmware/traced.c")
    assert "has no sampler" in report(other, log, status=2).stderr


def test_profile_takes_the_sampler_by_itself_over_gdb(tmp_path):
    elf = firmware.build("a15", tmp_path / "fw.elf", SOURCE, flags="-DROUNDS=0 -DBYTES=65536")
    with gdb.Qemu("a15", elf=elf, running=True) as machine:
        stacks = gather_stacks(at_least(2450), machine.target, elf, seconds="300ms")
        text = pmukit("profile", "--target", machine.target, "--elf", elf, "--duration", "300ms",
                      "--by", "task").stdout
    assert_self_shares({name: stacks[name] for name in SHARES}, SHARES)
    assert "the library's sampler" in text and "control" in text


def test_sampling_ends_with_the_firmware(tmp_path):
    elf = firmware.build("a15", tmp_path / "fw.elf", SOURCE, flags="-DROUNDS=100")
    with gdb.Qemu("a15", elf=elf) as machine:
        done = pmukit("profile", "--target", machine.target, "--elf", elf, status=3)
    assert "the firmware has ended" in done.stderr


def test_openocd_drains_it_while_the_core_runs(tmp_path):
    elf = build_for_flash(tmp_path / "fw.elf", SOURCE, board=lean("m4", 1), optimise="-Os",
                          flags="-DROUNDS=0 -DINSTRUCTIONS_PER_TICK=1")
    chip = RunningChip(elf, hz=5_000_000)
    with openocd.running(chip) as server:
        stacks = gather_stacks(at_least(490), server.target, elf)
    assert_self_shares({name: stacks[name] for name in SHARES}, SHARES)
    assert chip.cores[0].halts == 0
