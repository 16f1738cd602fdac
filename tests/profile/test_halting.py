"""Profiles by halting: on QEMU for stacks, and through real OpenOCD for shares and tasks."""
import os
import re
import signal
import time

import pytest

from support import firmware, openocd, pmukit, run, servers
from support.gdb import Qemu, Relay, calls_elf, start_pmukit
from support.profiles import (SHARES, assert_self_shares, at_least, gather_stacks, profile,
                              stacks_of)
from support.running_chip import RunningChip, build_for_flash, workload

FAST = ("-F", "2000")
# Who may lie beneath each function of stacks.c, given that a tail call leaves no frame.
CALLERS = {
    "go_round": "main", "large_frame|variadic|choice|tail_call_by_pointer|trap_.*": "go_round",
    "growing_frame": "large_frame", "recursive": "choice|recursive", "svc_handler": "trap_.*",
    "tail_call|many_registers": "growing_frame|svc_handler", "skip_instruction": "svc_handler",
    "leaf_with_frame": "recursive|go_round",
    "leaf": "many_registers|tail_call.*|variadic|svc_handler"}


@pytest.mark.parametrize("board", ["r5", "m4", "a53", "rv32"])
def test_stacks_on_qemu(tmp_path, board):
    elf = firmware.build(board, tmp_path / "fw.elf", "tests/firmware/stacks.c", with_library=False,
                         flags="-DFOREVER -fno-asynchronous-unwind-tables -fno-unwind-tables")
    wanted = "main;go_round;large_frame;growing_frame;many_registers"
    with Qemu(board, "", "-singlestep", elf=elf, running=True, icount=None) as qemu:
        before = qemu.snapshot(with_data=False)
        stacks = gather_stacks(lambda seen: wanted in seen and at_least(300)(seen), qemu.target,
                               elf, *FAST, seconds="300ms")
        assert qemu.snapshot(with_data=False) == before
    for stack in stacks:
        names = stack.split(";")
        assert re.match(r"main|_start$|\[stack cut short\];(svc_handler|_start$)", stack)
        for caller, callee in zip(names, names[1:]):
            assert caller == "[stack cut short]" or any(
                re.fullmatch(functions, callee) and re.fullmatch(callers, caller)
                for functions, callers in CALLERS.items()), stack


def test_on_qemu_it_says_that_shares_are_biased():
    with Qemu("r5") as qemu:
        said = profile("text", "--target", qemu.target, "--elf", qemu.elf, "--duration", "100ms")
        with qemu.debugger() as debugger:
            assert not debugger.was_running
    assert re.search(r"biased.*--target\s+qemu", said.stdout, re.DOTALL)


LATE_INTERRUPT = """
#include <poll.h>
#include <sys/socket.h>
ssize_t send(int to, const void *bytes, size_t size, int flags) {
    static int interrupts;
    if (size == 1 && *(const char *)bytes == 3 && ++interrupts == 5)
        poll(&(struct pollfd){.fd = to}, 1, 60000);
    return sendto(to, bytes, size, flags, 0, 0);
}"""


def with_a_late_interrupt(folder):
    """An environment in which pmukit's fifth interrupt is held until the server has hung up."""
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "late.so", input=LATE_INTERRUPT)
    return {**os.environ, "LD_PRELOAD": str(folder / "late.so"),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}


@pytest.mark.parametrize("is_late", [False, True], ids=["at any time", "just before a halt"])
def test_it_ends_with_the_firmware(tmp_path, is_late):
    env = with_a_late_interrupt(tmp_path) if is_late else None
    (tmp_path / "main.c").write_text(
        "int main(void) { for (volatile int left = 30000000; left > 0;) left--; return 0; }")
    elf = firmware.build("r5", tmp_path / "fw.elf", tmp_path / "main.c", with_library=False)
    with Qemu("r5", elf=elf) as qemu:
        stacks = stacks_of(profile("folded", "--target", qemu.target, "--elf", elf, *FAST,
                                   env=env).stdout)
        assert stacks["main"] > 0 and "[lost]" not in stacks
        assert qemu.process.wait(60) == 0


def test_a_sample_that_a_lost_connection_spoils_is_counted_as_lost():
    halts = []

    def cut_at_third_halt(request):
        halts.extend([request] * (request == "\x03"))
        return "after" if request == "\x03" and len(halts) == 3 else None
    with Qemu("r5", running=True) as qemu, Relay(qemu, cut_at_third_halt) as relay:
        stacks = gather_stacks(at_least(10), relay.target, qemu.elf, *FAST, seconds="200ms")
    assert stacks["[lost]"] == 1


def test_a_server_that_goes_away_for_good_is_a_failure_and_is_in_the_profile():
    halts = []

    def cut_from_third_halt(request):
        halts.extend([request] * (request == "\x03"))
        return "before" if len(halts) >= 3 else None
    with Qemu("r5", running=True) as qemu, Relay(qemu, cut_from_third_halt) as relay:
        done = profile("json", "--target", relay.target, "--elf", qemu.elf, *FAST,
                       "--duration", "3s", status=3)
    assert "the target was lost after" in done.stdout and "biased" in done.stdout


@pytest.mark.parametrize("seconds", [0.1, 1])
def test_a_server_that_is_away_for_a_while_leaves_a_doubt_with_the_missed_time(tmp_path, seconds):
    halts, saved = [], tmp_path / "away.json"

    def stay_away_at_third_halt(request):
        halts.extend([request] * (request == "\x03"))
        if request == "\x03" and len(halts) == 3:
            time.sleep(seconds)
            return "before"
    with Qemu("r5", running=True) as qemu, Relay(qemu, stay_away_at_third_halt) as relay:
        running = start_pmukit("profile", "--target", relay.target, "--elf", qemu.elf, *FAST,
                               "--format", "json", "-o", saved)
        openocd.wait_for(lambda: len(halts) >= 10, "sampling to go on")
        running.send_signal(signal.SIGINT)
        running.communicate(timeout=60)
    gate = pmukit("diff", saved, saved, "--fail-above", "5%", status=1).stderr
    missed, whole = map(float, re.search(r"out of reach for (\S+) of (\S+) s", gate).groups())
    assert seconds <= missed <= whole


def test_without_frame_tables_it_says_what_is_missing(tmp_path):
    elf = tmp_path / "fw.elf"
    run("arm-none-eabi-strip", "--strip-debug", calls_elf("r5"), "-o", elf)
    with Qemu("r5", elf=elf) as qemu:
        said = profile("text", "--target", qemu.target, "--elf", elf, "--duration", "100ms").stdout
    assert re.search(r"no\s+frame\s+tables.*-g", said, re.DOTALL)


def through_openocd(chip, enough, *more):
    with openocd.running(chip) as server:
        before = chip.state()
        stacks = gather_stacks(enough, server.gdb_target, chip.elf, *more)
        assert chip.state() == before
    return stacks


@pytest.mark.parametrize("kind", ["pyocd", "probe-rs", "black-magic"])
def test_other_servers_give_stacks_and_are_left_as_found(kind):
    chip = RunningChip(workload("-DTASKS -DTICK_PERIOD=701"), hz=200_000)
    with servers.SERVERS[kind](chip) as server:
        before = servers.left_running(chip)
        stacks = gather_stacks(
            lambda seen: any(re.match("task_.*systick_handler", stack) for stack in seen),
            server.gdb_target, chip.elf, *FAST, seconds="300ms")
        servers.assert_as_found(server, before)
    assert "[lost]" not in stacks


def test_a_sample_takes_one_g_and_few_reads():
    chip = RunningChip(workload())
    with servers.SERVERS["probe-rs"](chip) as server:
        samples = sum(stacks_of(profile("folded", "--target", server.gdb_target, "--elf", chip.elf,
                                        "--duration", "500ms", *FAST).stdout).values())
    letters = "".join(request[0] for request in server.requests).replace("v", "c")
    assert len(re.findall("\x03gm{0,2}c", letters)) >= samples > 0, letters


def test_shares_of_a_workload_in_step_with_the_period():
    """A round takes exactly the mean time between samples, but not the host's scheduler tick."""
    chip = RunningChip(workload("-DROUND=2000", "shares.c"), hz=2000 * 233)
    assert_self_shares(through_openocd(chip, at_least(245), "-F", "233"), SHARES)


@pytest.mark.parametrize("flags", ["", "-DFLOATS -mfloat-abi=softfp"])
def test_nested_exceptions_on_the_stacks_of_tasks(flags):
    chip = RunningChip(workload(f"-DTASKS -DTICK_PERIOD=701 {flags}"), hz=200_000)
    chip.cores[0].irq_period = 173
    wanted = ["task_a;one_round;.*systick_handler", "task_b;stage;.*systick_handler",
              "task_.*;systick_handler;irq0_handler", *[".*pendsv_handler"] * bool(flags)]
    stacks = through_openocd(
        chip, lambda seen: all(any(re.match(each, stack) for stack in seen) for each in wanted),
        *FAST)
    for stack in stacks:
        assert re.fullmatch(
            r"((task_a(;one_round(;work|;conditional|;per_core|;stage(;light|;medium|;heavy)?)?)?"
            r"|task_b(;stage(;light|;medium|;heavy)?)?"
            r"|\[stack cut short\](;.*)?(?=;pendsv_handler))"
            r"(;pendsv_handler)?(;systick_handler)?(;irq0_handler)?)", stack), stack
        if flags and "pendsv_handler" in stack:  # the two tasks' frames differ in size
            assert stack.startswith("[stack cut short];pendsv_handler")
    assert chip.variable("errors") == 0


def test_a_note_says_why_stacks_are_cut_short(tmp_path):
    source = tmp_path / "spin.c"
    source.write_text('__asm__(".thumb_func; spin: push {r4, lr}; 1: b 1b; .size spin, 4");'
                      "void spin(void); int main(void) { spin(); return 0; }")
    chip = RunningChip(build_for_flash(tmp_path / "fw.elf", source, with_library=False))
    with openocd.running(chip) as server:
        text = profile("text", "--target", server.gdb_target, "--elf", chip.elf, "--duration",
                       "1s").stdout
    assert "[stack cut short]" in text and "note: some stacks are cut short" in text


def test_a_sleeping_core_has_its_row():
    chip = RunningChip(workload("-DSLEEPY -DTICKING -DTICK_PERIOD=50000"))
    stacks = through_openocd(chip, lambda seen: any("[asleep]" in stack for stack in seen))
    assert [each for each in stacks if "[asleep]" in each] == ["main;task_a;one_round;[asleep]"]


def test_a_core_that_stops_by_itself_has_its_row():
    chip = RunningChip(workload())
    with openocd.running(chip) as server:
        running = start_pmukit("profile", "--target", server.gdb_target, "--elf", chip.elf,
                               "--format", "folded", "-F", "1")
        core = chip.cores[0]
        for _ in range(2):
            halts = core.halts
            openocd.wait_for(lambda: core.halts > halts and not core.halted, "the core to run")
            core.halt()
        openocd.wait_for(lambda: not core.halted, "the last sample")
        running.send_signal(2)
        stacks = stacks_of(running.communicate(timeout=60)[0])
        assert not core.halted
    assert any(stack.startswith("main;") and stack.endswith(";[halted]") for stack in stacks)


def test_it_takes_no_event():
    with Qemu("r5") as qemu:
        assert "takes no -e" in pmukit("profile", "--target", qemu.target, "--elf", qemu.elf, "-e",
                                       "cycles", status=2).stderr
