"""stat --function and --duration through QEMU's GDB stub. Lengths are those stated in calls.c."""
import os
import pty
import re
import shlex
import signal

import pytest

from support import BUILD, ROOT, counts, firmware, pmukit, records, run
from support.gdb import (Qemu, Relay, calls_elf, complaint, function_command, measure, spread,
                         start_pmukit)
from support.openocd import wait_for

ARM = ["r5", "r5-thumb", "a15", "a53"]


@pytest.mark.parametrize("board", ARM)
def test_calls_of_every_shape_count_exactly(board):
    with Qemu(board) as qemu:
        before = qemu.snapshot()
        for name, length in ("work", 2001), ("tail_call", 2002), ("recurse", 83), ("ping", 83):
            count = measure(qemu, name)["instructions"]
            assert (*spread(count), count["value"]) == ("ok", 3, length, length, 3 * length), name
        count = measure(qemu, "count_down", calls=6)["instructions"]
        assert (*spread(count), count["value"]) == ("ok", 6, 201, 601, 6 * 401)
        assert qemu.snapshot() == before
        qemu.assert_unharmed()


@pytest.mark.parametrize("board", ARM)
def test_user_mode(board):
    with Qemu(board, "-DUSER_MODE") as qemu:
        before = qemu.snapshot()
        assert spread(measure(qemu, "work")["instructions"]) == ("ok", 3, 2001, 2001)
        if board in ("a15", "a53"):
            split = measure(qemu, "work", "instructions:u,instructions:k,instructions")
            assert [split[f"instructions{mode}"]["value"] for mode in (":u", ":k", "")] == [
                6003, 0, 6003]
            assert {split[f"instructions{mode}"]["status"] for mode in (":u", ":k", "")} == {"ok"}
        assert qemu.snapshot() == before
        qemu.assert_unharmed()


@pytest.mark.parametrize("board", ["a15", "a53"])
def test_privileged_code_counts_as_kernel(board):
    with Qemu(board) as qemu:
        split = measure(qemu, "work", "instructions:u,instructions:k")
        assert spread(split["instructions:u"]) == ("ok", 3, 0, 0)
        assert spread(split["instructions:k"]) == ("ok", 3, 2001, 2001)


@pytest.mark.parametrize("board, chip", [("r5", "cortex-r5"), ("a15", "cortex-a15"),
                                         ("a53", "cortex-a53")])
def test_what_qemu_cannot_count_is_unavailable_field_case_28(board, chip):
    with Qemu(board) as qemu:
        done = pmukit(*function_command(qemu.target, qemu.elf, "work",
                                        "cycles,l1d-misses,instructions"))
        record, = records(done.stdout)
        assert (record["scope"], record["name"], record["chip"], record["emulated"]) == (
            "function", "work", chip, True)
        assert [(count["status"], count["value"]) for count in record["counts"]] == [
            ("unavailable", None), ("unavailable", None), ("ok", 6003)]
        assert "breakpoint" in record["counts"][0]["reason"]
        assert "stops the core" in done.stderr
        assert measure(qemu, "work", "l1d-misses", status=3)["l1d-misses"]["value"] is None


@pytest.mark.parametrize("board", ["r5", "a53", "rv64"])
def test_without_icount_the_remedy_is_named(board):
    with Qemu(board, icount=None) as qemu:
        count = measure(qemu, "recurse", status=3)["instructions"]
        assert count["status"] == "unavailable" and "-icount" in count["reason"]


@pytest.mark.parametrize("board, extra", [("r5", ["-cpu", "cortex-a9"]), ("m4", [])])
def test_a_counter_that_never_moves_field_case_4(board, extra):
    with Qemu(board, "", *extra) as qemu:
        count = measure(qemu, "work", "cycles", status=3)["cycles"]
        assert count["status"] == "unavailable" and "never moved" in count["reason"]


def test_with_no_counter_stat_does_not_wait_and_names_the_way_on():
    with Qemu("m4") as qemu:
        assert "never moved" in pmukit("stat", "--target", qemu.target, status=3).stdout
        assert "profile --target qemu" in measure(qemu, "work", "instructions", status=3)["said"]


def test_counting_ends_with_the_firmware():
    with Qemu("r5", finish=1) as qemu:
        done = pmukit("stat", "--target", qemu.target, "-e", "instructions", status=3)
        assert "the firmware has ended" in complaint(done)


def test_the_secure_state_prohibits_events_field_case_5():
    with Qemu("a15", "", "-M", "secure=on") as qemu:
        count = measure(qemu, "work", status=3)["instructions"]
        assert count["status"] == "unavailable" and "secure state" in count["reason"]


def test_an_r5_has_no_filters_whatever_qemu_accepts():
    with Qemu("r5") as qemu:
        line = complaint(pmukit(*function_command(qemu.target, qemu.elf, "work", "instructions:u"),
                                status=2))
        assert "Cortex-R5" in line and ":u" in line


def test_the_firmwares_own_counters_are_left_alone_field_case_3():
    with Qemu("r5", "-DOWN_CYCLES") as qemu:
        with qemu.debugger() as debugger:
            debugger.run_to(qemu.symbols["may_reset"])
            counted = debugger.register("PMEVCNTR0"), debugger.register("PMCCNTR")
        before = qemu.snapshot()
        assert before[1]["PMCNTENSET"] == 0x80000001 and before[1]["PMSELR"] == 2
        result = measure(qemu, "count_down", "cycles,instructions,r8,INST_RETIRED", calls=6)
        # Two event counters are free, so three events take turns.
        assert {result[name]["samples"] for name in ("instructions", "r8", "INST_RETIRED")} == {4}
        assert qemu.snapshot() == before
        with qemu.debugger() as debugger:
            # Each round has four calls of work().
            assert debugger.register("PMEVCNTR0") - counted[0] > 5 * 4 * 2001
            assert debugger.register("PMCCNTR") - counted[1] > 5 * 4 * 2001 // 64


def test_a_reset_of_the_unit_during_a_call_field_case_6():
    with Qemu("r5", reset_at_round=2) as qemu:
        count = measure(qemu, "may_reset", calls=5)["instructions"]
        assert (count["status"], count["samples"], count["dropped"]) == ("suspect", 4, 1)
        assert "state lost" in count["reason"] and 2001 < count["min"] <= count["max"] < 2030


def test_a_reset_between_calls_costs_nothing():
    with Qemu("r5", reset_at_round=2) as qemu:
        assert spread(measure(qemu, "tail_call", calls=5)["instructions"]) == ("ok", 5, 2002, 2002)


@pytest.mark.parametrize("board", ["r5", "a53"])
def test_a_long_call_is_read_on_the_way(board):
    with Qemu(board, long_rounds=3_000_000) as qemu, Relay(qemu) as relay:
        count = measure(qemu, "count_down", "instructions", "--clock-hz", "100GHz", calls=1,
                        target=relay.target)["instructions"]
        assert spread(count) == ("ok", 1, 6_000_001, 6_000_001)
        assert "\x03" in relay.requests


def test_events_take_turns():
    events = ["instructions", "r8", "INST_RETIRED", "r08", "core/r8/", "r008"]
    with Qemu("r5") as qemu:
        before = qemu.snapshot()
        result = measure(qemu, "work", ",".join(events), calls=6)
        assert [spread(result[name]) for name in events] == [("ok", 3, 2001, 2001)] * 6
        result = measure(qemu, "work", ",".join(events), calls=1)
        assert [result[name]["status"] for name in events] == ["ok"] * 3 + ["unavailable"] * 3
        assert "--calls" in result["r008"]["reason"]
        result = measure(qemu, "work", "instructions,r8,{r08,r008}", calls=1)
        assert [result[name]["status"] for name in ("r8", "r08", "r008")] == [
            "ok", "unavailable", "unavailable"]
        result = measure(qemu, "work", "l1d-misses,l1i-misses,branches,instructions", calls=2)
        assert spread(result["instructions"]) == ("ok", 2, 2001, 2001)
        assert "drop its braces" in complaint(pmukit(*function_command(
            qemu.target, qemu.elf, "work", "{instructions,r8,r08,r008}"), status=2))
        assert qemu.snapshot() == before


@pytest.mark.parametrize("board", ["r5", "r5-thumb", "a53"])
def test_calls_left_by_longjmp_are_dropped(board):
    with Qemu(board) as qemu:
        result = measure(qemu, "may_escape", calls=4)
        count = result["instructions"]
        assert (count["status"], count["samples"], count["dropped"]) == ("ok", 4, 3)
        assert 2001 < count["min"] == count["max"] < 2020
        assert "did not return" in result["said"]


@pytest.mark.parametrize("name, length, visits", [("count_down", 201, 5), ("recurse", 83, 5)])
def test_a_call_joined_midway_is_not_a_sample(name, length, visits):
    with Qemu("r5", long_rounds=100) as qemu:
        with qemu.debugger() as debugger:
            for _ in range(visits):
                debugger.run_to(qemu.symbols[name])
                debugger.ask("s")
        assert spread(measure(qemu, name)["instructions"]) == ("ok", 3, length, length)


@pytest.mark.parametrize("board", ["rv32", "rv64"])
def test_riscv(board):
    with Qemu(board) as qemu:
        before = qemu.snapshot()
        result = measure(qemu, "recurse", "instructions,cycles")
        assert spread(result["instructions"]) == spread(result["cycles"]) == ("ok", 3, 83, 83)
        assert spread(measure(qemu, "work", "dtlb_read_miss")["dtlb_read_miss"]) == ("ok", 3, 0, 0)
        assert qemu.snapshot() == before
        qemu.assert_unharmed()


@pytest.mark.parametrize("features", ["swbreak+", "multiprocess+"])
def test_one_core_of_several(features):
    with Qemu("a15", "", "-smp", "2") as qemu:
        with qemu.debugger() as debugger:  # GDB asks for the second, and QEMU remembers it
            debugger.ask(f"qSupported:{features}")
        assert spread(measure(qemu, "work", "instructions", "--core", "0")["instructions"]) == (
            "ok", 3, 2001, 2001)
        count = measure(qemu, "work", "instructions", "--core", "1", "--timeout", "300ms",
                        status=3)["instructions"]
        assert "was not called" in count["reason"]
        count = duration(qemu, "instructions")["instructions"]
        assert count["status"] == "suspect" and "all its cores" in count["reason"]
        done = pmukit("stat", "--target", qemu.target, "--core", "2", status=2)
        assert "0 to 1" in complaint(done)


def duration(qemu, events, *more):
    done = pmukit("stat", "--target", qemu.target, "-e", events, "--duration", "100ms",
                  "--format", "json", *more)
    return counts(records(done.stdout)[0])


@pytest.mark.parametrize("board", ["r5", "a53"])
def test_a_stretch_of_time_has_exact_instructions_and_no_ok_cycles_field_case_13(board):
    """The firmware is in one long loop, whose register tells how far it has come."""
    with Qemu(board, long_rounds=0xFFFFFFFF) as qemu:
        def place(debugger):
            at_branch = debugger.register("pc") != qemu.symbols["count_down"]
            return -2 * debugger.register("x0" if board == "a53" else "r0") - at_branch
        with qemu.debugger() as debugger:
            debugger.run_to(qemu.symbols["count_down"])
            start = place(debugger)
        before = qemu.snapshot()
        done = pmukit("stat", "--target", qemu.target, "-e", "instructions,cycles", "-I", "30",
                      "--duration", "200ms", "--format", "json")
        intervals = [counts(record) for record in records(done.stdout)]
        assert {each["instructions"]["status"] for each in intervals} == {"ok"}
        assert {each["cycles"]["status"] for each in intervals} == {"suspect"}
        total = sum(each["instructions"]["value"] for each in intervals)
        with qemu.debugger() as debugger:
            assert 0 < total <= place(debugger) - start
        assert qemu.snapshot() == before


def test_a_running_target_goes_on_running():
    with Qemu("r5", running=True) as qemu:
        before = qemu.snapshot()
        assert before[-1]
        assert "left so" not in measure(qemu, "work")["said"]
        assert duration(qemu, "instructions")["instructions"]["value"] > 0
        pmukit(*function_command(qemu.target, qemu.elf, "wrok", "instructions"), status=2)
        assert qemu.snapshot() == before
        qemu.assert_unharmed()


def test_a_core_that_sleeps_between_interrupts():
    with Qemu("a15", "-DSLEEPY", running=True) as qemu:
        before = qemu.snapshot()
        assert duration(qemu, "instructions")["instructions"]["status"] == "ok"
        assert spread(measure(qemu, "work")["instructions"]) == ("ok", 3, 2001, 2001)
        assert qemu.snapshot() == before
        qemu.assert_unharmed()


def test_a_core_that_sleeps_for_good(tmp_path):
    (tmp_path / "idle.c").write_text('int main(void) { for (;;) __asm__ volatile("wfi"); }')
    elf = firmware.build("r5", tmp_path / "fw.elf", tmp_path / "idle.c", with_library=False)
    with Qemu("r5", elf=elf, running=True) as qemu:
        def is_asleep():
            with qemu.debugger() as debugger:
                return b"halted" in bytes.fromhex(debugger.ask("qThreadExtraInfo,1"))
        wait_for(is_asleep, "the core to sleep")
        before = qemu.snapshot()
        assert "sleeps" in complaint(pmukit("stat", "--target", qemu.target, "--timeout", "2s",
                                            status=3))
        assert qemu.snapshot() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("name", ["work", "never_called"])
def test_a_signal_ends_it_with_what_was_counted(number, name):
    with Qemu("a53", running=True) as qemu:
        before = qemu.snapshot()
        with Relay(qemu) as relay:
            process = start_pmukit(*function_command(relay.target, qemu.elf, name, "instructions",
                                                     10**9))
            wait_for(lambda: relay.requests.count("c") > (5 if name == "work" else 0), "calls")
            process.send_signal(number)
            output, said = process.communicate(timeout=60)
        count = records(output)[0]["counts"][0]
        if name == "work":
            assert (process.returncode, count["min"], count["max"]) == (0, 2001, 2001)
            assert f"after {count['samples']} of" in said
        else:
            assert process.returncode == 3 and "was not called" in count["reason"]
        assert qemu.snapshot() == before
        assert spread(measure(qemu, "work")["instructions"]) == ("ok", 3, 2001, 2001)
        qemu.assert_unharmed()


@pytest.mark.parametrize("terminal", [False, True])
def test_waiting_is_shown(terminal):
    with Qemu("r5") as qemu:
        ours, theirs = pty.openpty() if terminal else os.pipe()
        process = start_pmukit(*function_command(qemu.target, qemu.elf, "never_called", "r8"),
                               stderr=theirs)
        os.close(theirs)
        said = b""
        while b"waiting for never_called to be called" not in said:
            said += (more := os.read(ours, 4096))
            assert more, said
        process.terminate()
        process.communicate(timeout=60)
        os.close(ours)
        assert (b"\r\x1b[K" in said) == terminal


def test_firmware_that_prints_and_then_ends():
    with Qemu("r5", speak=2) as qemu:
        result = measure(qemu, "tail_call")
        assert spread(result["instructions"]) == ("ok", 1, 2002, 2002)
        assert "the firmware ended after 1 of 3 calls" in result["said"]


def test_a_big_endian_core():
    with Qemu("a15", elf=calls_elf("a15", "-mbig-endian -mbe8")) as qemu:
        assert spread(measure(qemu, "recurse")["instructions"]) == ("ok", 3, 83, 83)


def test_the_demo():
    output = run(ROOT / "scripts/demo.sh", BUILD, status=None).stdout
    assert re.search(r"^ +page-faults +\d", output, re.MULTILINE), output
    # 32 samples of 16 taps, at three to eight instructions a tap.
    found = re.search(r"function fir .*^ +instructions +([\d,]+)\S* .* 20$", output,
                      re.MULTILINE | re.DOTALL)
    assert found and 3 * 512 < int(found[1].replace(",", "")) < 8 * 512, output


def test_the_manuals_commands(tmp_path):
    """Those for QEMU's port. The one with --elf-offset is for a board with a bootloader."""
    commands = re.findall(r"^pmukit (stat --target gdb:127.0.0.1:1234 .*)",
                          (ROOT / "docs/probes.md").read_text(), re.MULTILINE)
    elf = firmware.build("r5", tmp_path / "fw.elf", "examples/firmware/fir.c", with_library=False)
    assert len(commands) == 4
    with Qemu("r5", elf=elf) as qemu:
        for command in commands:
            words = shlex.split(command.replace("gdb:127.0.0.1:1234", qemu.target))
            output = pmukit(*words, cwd=tmp_path).stdout
            assert "instructions" in output and re.search(r"\d,\d{3}", output), output
