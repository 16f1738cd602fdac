"""The running Cortex-M, as GDB, OpenOCD and pyOCD see it. pmukit plays no part."""
import re
import socket

import pytest

from support import openocd
from support.gdb import Packets, frame, real_gdb
from support.pyocd import PyOcd
from support.running_chip import CYCCNT, DWT_CTRL, FLASH, PCSR, RunningChip, workload

FLOATING_TASKS = "-DTASKS -DFLOATS -mfloat-abi=softfp"
START_CYCLES = f"set *(unsigned *){DWT_CTRL:#x} = 1"
SHOW_CYCLES = f'printf "cycles %u\\n", *(unsigned *){CYCCNT:#x}'


def time_a_call(function):
    return [f"thbreak *{function}", "continue", SHOW_CYCLES, "thbreak *($lr & ~1)", "continue",
            SHOW_CYCLES]


def call_lengths(said):
    cycles = [int(each) for each in re.findall(r"^cycles (\d+)", said, re.MULTILINE)]
    return [after - before for before, after in zip(cycles[::2], cycles[1::2])]


def register(server, name):
    return int(server.tcl(f"dict get [get_reg -force {name}] {name}"), 16)


@pytest.mark.parametrize("flags", ["-DTICKING", "-DTICKING -DSLEEPY", FLOATING_TASKS])
def test_firmware_computes_rightly_through_interrupts(flags):
    chip = RunningChip(workload(flags), cores=2, hz=0)
    chip.cores[0].irq_period = 997
    chip.run(1_000_000)
    assert chip.variable("errors") == 0
    assert chip.variable("rounds", 0) > 90 and chip.variable("rounds", 1) > 90
    for core in chip.cores:
        assert (core.faults, core.instructions + core.cycles_asleep) == (0, 1_000_000)
        assert (core.cycles_asleep > 0) == ("SLEEPY" in flags)
    assert chip.cores[0].executed("systick_handler") == 99 * (207 if "TASKS" in flags else 203)
    assert chip.cores[0].executed("irq0_handler") in range(1002 * 53, 1004 * 53 + 1)


@pytest.mark.parametrize("kind, offset", [("cortex-m33", 0), ("cortex-m4", 0x20000)])
def test_an_image_starts_late_and_away_from_where_it_was_linked(kind, offset):
    chip = RunningChip(kind=kind, hz=0)
    chip.run(1000)
    assert chip.cores[0].register("pc") not in range(FLASH, FLASH + 0x100000)
    chip.boot(workload("-DTICKING"), offset)
    chip.run(100_000)
    assert chip.cores[0].register("pc") - FLASH - offset in range(0x1000)
    assert chip.variable("rounds") > 20 and chip.variable("errors") == chip.cores[0].faults == 0
    assert chip.cores[0].executed("systick_handler") == 9 * 203


@pytest.mark.parametrize("serve", [openocd.running, PyOcd])
def test_gdb_times_calls_exactly(serve):
    chip = RunningChip(workload())
    with serve(chip) as server:
        said = real_gdb(server.gdb_target, "set mem inaccessible-by-default off", START_CYCLES,
                        *time_a_call("work"), *time_a_call("conditional"), "thbreak *conditional",
                        "continue", SHOW_CYCLES, "stepi 9", SHOW_CYCLES, "info symbol $pc",
                        "detach", elf=chip.elf)
    assert call_lengths(said) == [2001, 9, 9], said
    assert "one_round +" in said


@pytest.mark.parametrize("serve", [lambda chip: openocd.running(chip, smp=False), PyOcd])
def test_each_of_two_cores_has_a_port_and_a_cycle_counter(serve):
    chip = RunningChip(workload(), cores=2)
    chip.run(10_000)  # the second core waits for the first to set memory up
    with serve(chip) as server:
        said = [real_gdb(target, START_CYCLES, *time_a_call("per_core"), "detach", elf=chip.elf)
                for target in server.gdb_targets]
    assert [call_lengths(each) for each in said] == [[201], [401]], said


def test_smp_shows_the_cores_as_threads():
    chip = RunningChip(workload(), cores=2)
    with openocd.running(chip) as server:
        server.tcl("targets sim.cm1; halt; targets sim.cm0")
        said = real_gdb(server.gdb_target, "thread apply all -ascending print/x $sp", elf=chip.elf)
        assert len(server.gdb_targets) == 1
    assert re.findall(r"= (0x\w+)", said) == [hex(core.register("sp")) for core in chip.cores], said


@pytest.mark.parametrize("flags, exc_return, interrupted", [
    ("-DTICKING", 0xFFFFFFF9, "task_a"), ("-DTASKS", 0xFFFFFFFD, "task_[ab]")])
def test_gdb_unwinds_through_an_exception(flags, exc_return, interrupted):
    chip = RunningChip(workload(flags), hz=0)
    chip.run(25_000)  # so that the next tick always interrupts the same instruction
    with openocd.running(chip) as server:
        server.tcl("halt")
        chip.hz = 1_000_000
        said = real_gdb(server.gdb_target, "hbreak *systick_handler", "continue", "backtrace",
                        "print/x $lr", "print $xPSR & 0x1ff", elf=chip.elf)
    assert re.search(rf"(?s)systick_handler.*<signal handler called>.* {interrupted} ", said), said
    assert f"= {exc_return:#x}" in said and "= 15" in said


@pytest.mark.parametrize("kind, breakpoints", [
    ("cortex-m0plus", 4), ("cortex-m4", 6), ("cortex-m33", 8)])
def test_openocd_finds_the_breakpoints_of_each_kind(kind, breakpoints):
    chip = RunningChip(kind=kind)
    with openocd.running(chip) as server:
        server.tcl("halt")
        refused = [server.tcl(f"catch {{bp {0x08000100 + 4 * each} 2 hw}}") != "0"
                   for each in range(breakpoints + 1)]
        assert f"{kind.replace('plus', '+')} r" in server.log().lower()
    assert refused == [False] * breakpoints + [True]
    assert len(chip.cores[0].breakpoints()) == breakpoints


def test_reset_and_what_a_debugger_leaves_behind():
    chip = RunningChip(workload())
    with openocd.running(chip) as server:
        before = chip.state()
        server.tcl("reset halt")
        assert register(server, "pc") == chip.symbols["_start"]
        assert register(server, "sp") == chip.symbols["stack_top"]
        assert not chip.state()["cores"][0]["running"]
        server.tcl("resume")
        assert chip.state() == before

        server.tcl("halt")
        found = register(server, "r12")
        server.tcl("set_reg {r12 1234}; write_memory 0x20030000 32 5; resume")
        assert chip.state()["cores"][0]["altered registers"] == {"r12": (found, 1234)}
        assert chip.state()["altered memory"] == {0x20030000: (0, 5)}


def test_the_pc_sample_register_follows_the_core_and_never_halts_it():
    chip = RunningChip(workload(), hz=0)
    core = chip.cores[0]
    with openocd.running(chip, "init", "poll off") as server:
        inside = 0
        for _ in range(100):
            chip.run(1009)
            address = int(server.tcl(f"read_memory {PCSR} 32 1"), 16)
            inside += address - chip.symbols["work"] in range(chip.sizes["work"])
        assert abs(inside - 100 * core.executed("work") / core.instructions) < 5
        assert core.halts == 0

        before = chip.scans
        server.tcl("read_memory 0x20000000 32 1000")
        assert chip.scans - before in range(1000, 1010)

        core.halt()
        assert server.tcl(f"read_memory {PCSR} 32 1") == "0xffffffff"


def test_a_persistent_pyocd_leaves_the_core_running_only_from_non_stop_mode():
    chip = RunningChip(workload())
    with PyOcd(chip) as server:
        real_gdb(server.gdb_target, "detach", elf=chip.elf)
        assert chip.cores[0].halted
    with PyOcd(chip) as server, socket.create_connection(
            server.gdb_target.split(":")[1:], 60) as connection:
        packets = Packets(connection)
        for request in ("QNonStop:1", "vCont;c", "D"):
            connection.sendall(frame(request))
            assert packets.read() == "OK"
        assert not chip.cores[0].halted


def test_pyocd_ends_with_its_client_unless_it_persists():
    chip = RunningChip(workload())
    with PyOcd(chip, persist=False) as server:
        assert chip.cores[0].halted
        real_gdb(server.gdb_target, "detach", elf=chip.elf)
        assert server.wait_for_exit() == 0, server.log()
    assert not chip.cores[0].halted
