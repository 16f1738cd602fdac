"""Planted overruns under a preemptive scheduler on QEMU's Cortex-A15: from its log and live."""
import functools
import json
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import ROOT, firmware, pmukit
from support.gdb import Qemu, complaint, start_pmukit, symbols
from support.openocd import wait_for
from support.traces import assert_slices_add_up, causes, findings, rows, slices

PLANTED = ["it ran more code, mostly in region filter", "it was preempted by interrupt uart",
           "it missed the cache", "it was preempted by task radio"]
BUILT = tempfile.TemporaryDirectory()


@functools.cache
def built(flags="", board="a15"):
    output = Path(tempfile.mkdtemp(dir=BUILT.name), "fw.elf")
    return firmware.build(board, output, "tests/firmware/late_passes_a15.c",
                          "tests/firmware/staged_misses.c",
                          flags=f"{flags} -I{ROOT}/src -DPMUKIT_CHIP=cortex_a15")


@functools.cache
def log_of(flags="", board="a15", shift=0):
    return firmware.emulate(board, built(flags, board), icount=shift)


def report(log, form="text", **options):
    return pmukit("report", "--format", form, "-", input=log, **options).stdout


def trace(machine, *options, **more):
    return pmukit("trace", "--target", machine.target, "--elf", machine.elf, *options, **more)


def passes_of(chrome):
    return {each["args"]["instructions"] for each in slices(chrome, "loop")}


def assert_all_are_true(chrome):
    """Every pass of this firmware is one of five, give or take the library's rarer paths."""
    true = passes_of(report(log_of("-DBUDGET=0"), "chrome"))
    assert all(any(abs(each - one) < 500 for one in true) for each in passes_of(chrome))
    assert max(each["dur"] for each in slices(chrome) if each["name"] != "(other)") < 100_000


@pytest.mark.parametrize("board", ["a15", firmware.lean("a15", 3)], ids=["full", "lean"])
def test_each_planted_cause_is_named(board):
    log = log_of(board=board)
    assert causes(report(log)) == PLANTED
    slow, hit, missed, _ = findings(report(log, "json"))
    assert [own - usual for own, usual in zip(slow["own"], slow["usual"])] == [20000, 20000, 0]
    assert [own - usual for own, usual in zip(missed["own"], missed["usual"])] == [19000, 0, 380]
    assert 20000 < hit["preempted_by"][0]["counts"][1] < 21000


@pytest.mark.parametrize("board", ["a15", firmware.lean("a15", 3)], ids=["full", "lean"])
@pytest.mark.parametrize("shift", [0, 10])
def test_slices_add_up_to_the_accounts(board, shift):
    """With a shift of 10, an instruction is 1,024 cycles, and those wrap every 42 passes."""
    log = log_of("-DBUDGET=0" + f" -DSHIFT={shift} -DPASSES=95" * (shift != 0), board, shift)
    assert_slices_add_up(log, ["loop", "filter", "tick", "uart", "control", "radio"], ["(other)"])
    assert not shift or slices(report(log, "chrome"))[-1]["ts"] > 2 << 32


def test_the_period_is_the_timers():
    period = rows(report(log_of("-DBUDGET=0"), "json"))["tick"]["trace"]["period"]
    assert period["samples"] == 59 and period["min"] > 100_000
    # The staged cycles of each pass come on top.
    assert period["mean"] == pytest.approx(100_000 + 1000 + 19000 / 59, abs=40)


def test_a_damaged_log_gives_a_gap_and_no_false_slice():
    lines = log_of("-DBUDGET=0").splitlines(keepends=True)
    parts = [at for at, line in enumerate(lines) if '"position"' in line]
    whole = slices(report("".join(lines), "chrome"), "loop")
    middle = parts[len(parts) // 2]
    for damaged in ("", lines[middle][:90] + "\n", lines[middle].replace("0", "1", 9)):
        log = "".join([*lines[:middle], damaged, *lines[middle + 1:]])
        kept = slices(report(log, "chrome"), "loop")
        assert 40 < len(kept) < len(whole)
        assert all(each["args"] in [one["args"] for one in whole] for each in kept)
        assert "1 gap may hide overruns" in report(log)


def test_a_log_that_lost_its_first_or_last_entries_says_so():
    lines = log_of().splitlines(keepends=True)
    parts = [at for at, line in enumerate(lines) if '"position"' in line]
    doubt = "the log lacks lines of 1 of the ring's reports, so overruns may be missing"
    assert "lacks lines" not in report(log_of())
    for kept in (lines[:parts[2]], lines[parts[2]:], lines[:parts[0]] + lines[parts[1]:],
                 lines[:parts[-1]] + lines[parts[-1] + 1:]):
        assert doubt in report("".join(kept))
    assert doubt in report(report("".join(lines[:parts[2]]), "json"))


def test_the_gate_fails_on_the_trace_of_a_log_that_is_cut_off(tmp_path):
    ring = [line for line in log_of().splitlines(True) if '"ring"' in line]
    (tmp_path / "old").write_text(report("".join(ring), "json"))
    (tmp_path / "new").write_text(report("".join(ring[:-3]), "json"))
    assert "the damage at new:1 could hide" in pmukit(
        "diff", "--fail-worst-above", "cycles@loop=2%", "old", "new", cwd=tmp_path, status=1).stderr


def test_a_log_tells_of_the_freeze_in_a_gap_that_was_also_overwritten():
    text = report(log_of("-DBYTES=1024"))
    assert re.search(r"4 gaps may hide overruns: the ring was frozen, and later \d+ entries", text)
    assert "faster probe" not in text


def test_a_log_that_ends_with_a_frozen_ring_says_so():
    lines = log_of().splitlines(keepends=True)
    second = [at for at, line in enumerate(lines) if '"part":0,' in line][1]
    assert "1 overrun; the ring froze after an overrun" in report("".join(lines[:second]))
    assert "the ring froze after" not in report(log_of())


def test_a_traces_rows_are_not_added_to_the_firmwares_own_records(tmp_path):
    (tmp_path / "log").write_text(log_of())
    (tmp_path / "saved").write_text(report(log_of(), "json"))
    assert pmukit("diff", tmp_path / "log", tmp_path / "saved").stdout == pmukit(
        "diff", tmp_path / "log", tmp_path / "log").stdout


def test_diff_says_how_to_compare_logs_that_hold_only_a_ring(tmp_path):
    log = tmp_path / "log"
    log.write_text("".join(line for line in log_of().splitlines(True) if '"ring"' in line))
    assert "report --format json" in pmukit("diff", log, log, status=2).stderr


def test_a_frozen_ring_is_read_later_and_again():
    with Qemu("a15", elf=built("-DPASSES=0"), running=True) as machine:
        def passes():
            with machine.debugger() as debugger:
                return int.from_bytes(debugger.memory(symbols(machine.elf)["passes"], 4), "little")
        wait_for(lambda: passes() > 2000, "the overrun to be long past")
        first = trace(machine, "--until-overrun").stdout
        assert causes(first) == PLANTED[:1] and "the ring froze after an overrun" in first
        saved = trace(machine, "--until-overrun", "--format", "json").stdout
        assert report(saved) == first
        for _ in range(5):
            later = trace(machine, "--until-overrun", "--again", "--format", "json").stdout
            # Once in a hundred times, the ring goes on in the middle of a late pass.
            if "has no begin in the trace" not in report(later):
                break
        assert findings(later) and later != saved
        start = re.search(r"It starts (\S+) cycles after the set was opened", report(later))
        assert "It starts" not in first and int(start[1].replace(",", "")) > 2000 * 100_000


def test_streaming_names_every_cause_and_marks_what_was_lost():
    with Qemu("a15", elf=built("-DPASSES=0"), running=True) as machine:
        saved = wait_for(lambda: len(findings(
            text := trace(machine, "--duration", "1s", "--format", "json").stdout)) > 8 and text,
            "two rounds of overruns")
    assert set(PLANTED) <= set(causes(report(saved)))
    marks = [each["name"] for each in json.loads(report(saved, "chrome"))["traceEvents"]
             if each["ph"] == "i"]
    assert all(mark == "overrun" or mark.startswith("gap") for mark in marks)


def test_ctrl_c_and_limits_show_what_there_is(tmp_path):
    with Qemu("a15", elf=built("-DPASSES=0 -DBUDGET=0"), running=True) as machine:
        with start_pmukit("trace", "--target", machine.target, "--elf", machine.elf, "--format",
                          "chrome", "-o", tmp_path / "out") as running:
            assert "stops the core" in running.stderr.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                running.wait(1.5)
            running.send_signal(signal.SIGINT)
            assert running.wait(60) == 0
        assert_all_are_true((tmp_path / "out").read_text())
        assert "has not frozen" in trace(machine, "--until-overrun", "--duration", "300ms").stdout
        done = trace(machine, "--until-overrun", "--timeout", "500ms", status=3)
        assert "Worst pass: region loop" in done.stdout and "before an overrun" in done.stderr


@pytest.mark.parametrize("options, words", [
    ([], "needs --target and --elf"), (["uart.log"], "pmukit report shows"),
    (["--target", "gdb:/nowhere", "--elf", "fw.elf", "--again"], "goes with --until-overrun"),
    (["--target", "gdb:/nowhere", "--elf", "fw.elf", "--format", "csv"], "html, chrome")])
def test_wrong_options_are_refused(options, words):
    assert words in complaint(pmukit("trace", *options, status=2))


def test_firmware_without_a_ring_is_told_what_to_add():
    with Qemu("a15", running=True) as machine:
        assert "PMK_TRACE(set, 4096)" in complaint(trace(machine, "--duration", "1s", status=2))


def test_the_example_tells_its_two_overruns_apart(tmp_path):
    log = firmware.emulate("m0", firmware.build("m0", tmp_path / "fw.elf", "examples/late_pass.c"))
    assert causes(report(log)) == ["its own work took longer", "it was preempted by interrupt uart"]


def example_with_ending(board, folder, ending):
    source = (ROOT / "examples/late_pass.c").read_text()
    (folder / "main.c").write_text(source.replace("    return 0;", ending))
    return firmware.build(board, folder / "fw.elf", folder / "main.c")


def test_a_set_that_counts_nothing_gives_no_trace_of_zeros(tmp_path):
    """QEMU's Cortex-M4 has no cycle counter."""
    log = firmware.emulate("m4", example_with_ending(
        "m4", tmp_path, "    pmk_trace_report_records(set, board_write, NULL);\n"
        "    pmk_report_records(set, board_write, NULL);\n    return 0;"))
    done = pmukit("report", "-", input=log)
    assert "never moved" in done.stdout and "Trace of" not in done.stdout
    assert "a trace is left out" in done.stderr
    ring = "".join(line for line in log.splitlines(True) if '"ring"' in line)
    assert "cortex-m-systick" in complaint(pmukit("report", "-", input=ring, status=3))
    with Qemu("m4", elf=example_with_ending("m4", tmp_path, "    for (;;) {}")) as machine:
        for options in ([], ["--until-overrun"]):
            assert "cortex-m-systick" in complaint(trace(machine, *options, status=3))


def test_a_trace_ends_with_the_firmware_and_is_marked_emulated(tmp_path):
    """The firmware goes on until pmukit has let its frozen ring run again."""
    elf = example_with_ending(
        "m0", tmp_path, "    pmk_trace_freeze(set);\n"
        "    while (pmk_trace_is_frozen(set) == 1) {}\n    return 0;")
    with Qemu("m0", elf=elf) as machine:
        with machine.debugger() as debugger:
            debugger.run_to(machine.symbols["pmk_trace_freeze"])
        done = trace(machine, status=3)
    assert "(cortex-m0, emulated)" in done.stdout
    assert "cut short: the firmware has ended" in done.stdout


def test_the_manual_shows_real_output():
    def shape(text):
        """The figures depend on the compiler."""
        return re.sub(r"[\d,\s]+", " ", text)
    manual = (ROOT / "docs/trace.md").read_text()
    assert shape(re.search(r"^```\n(Overrun 1.*?)^```", manual, re.M | re.S)[1]) in shape(
        report(log_of()))
