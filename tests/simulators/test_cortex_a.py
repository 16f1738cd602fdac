"""The A and R profiles' models, as GDB and OpenOCD see them. pmukit plays no part."""
import re

import pytest

from support import debug_chips, openocd
from support.gdb import real_gdb
from support.pc_sampling import Stretch

ALL_ONES = 0xFFFFFFFF
START_CYCLES, READ_CYCLES = "arm mcr 15 0 9 12 0 1; arm mcr 15 0 9 12 1 0x80000000", \
    "arm mrc 15 0 9 13 0"


def read(server, address):
    """A word of the debug bus, or None for a fault."""
    status, _, word = server.tcl(
        f'format "%d %s" [catch {{sim.apb read_memory {address} 32 1}} r] $r').partition(" ")
    return int(word, 16) if status == "0" else None


def test_smp_cores_are_threads_that_halt_together_but_monitor_commands_ignore_the_thread():
    with openocd.zynq_smp() as server:
        chip, before = server.chip, server.chip.state()
        server.tcl("targets zynq.cpu0; halt")
        assert [core.halted for core in chip.cores] == [True, True]
        server.tcl(f"targets zynq.cpu1; {START_CYCLES}; targets zynq.cpu0; {START_CYCLES}; resume")
        chip.ram.words[0] = 0x12345678
        chip.run(1111, core=0)
        chip.run(2222, core=1)
        said = real_gdb(server.gdb_target, "thread 2", "print/x $r1", f"monitor {READ_CYCLES}",
                        f"monitor zynq.cpu1 {READ_CYCLES}", "thread 1", "print/x $r1",
                        f"print/x *(short *){debug_chips.RAM + 2}", "monitor resume", "detach")
        assert "STICKY ERROR" not in server.log()  # GDB reads code where there is no memory
    assert re.findall(r"= (0x\w+)", said) == ["0x2004", "0x1004", "0x1234"], said
    assert re.findall(r"(?m)^\d+$", said) == ["1111", "2222"], said
    for now, found in zip(chip.state(), before):
        assert now == {**found, "PMU": ({0xC00: 1 << 31, 0xE04: 1}, None)}


def test_the_gdb_port_passes_to_whichever_core_was_halted_last():
    with openocd.zynq_smp() as server:
        server.tcl("targets zynq.cpu1; halt; resume")
        said = real_gdb(server.gdb_target, "info threads", "print/x $r1")
    assert "= 0x2004" in said and "Thread 2" not in said, said


@pytest.mark.parametrize("make, didr_bits, place, arm, thumb", [
    (debug_chips.cortex_a15, 0xA0, 0x84, 0x8010, 0x9009),
    (debug_chips.cortex_a15, 0xA0, 0xA0, 0x8010, 0x9009),
    (lambda: debug_chips.cortex_a15("new place, no offset"), 0x80, 0xA0, 0x8008, 0x9005),
    (lambda: debug_chips.ArmCluster(0x413FC090, 6, [0x80090000]), 0x20, 0x84, 0x8000, 0x9001)])
def test_armv7_samples_and_where_openocd_finds_the_core_when_it_halts(make, didr_bits, place, arm,
                                                                      thumb):
    chip = make()
    core = chip.cores[0]
    core.program = [Stretch(0x8000, 0x40, 10), Stretch(0x9000, 0x40, 10, thumb=True)]
    with openocd.OpenOcd(chip, *openocd.ONE_PORT, "target create sim.apb mem_ap -dap sim.dap "
                         "-ap-num 1", "target create sim.cpu0 cortex_a -dap sim.dap") as server:
        assert read(server, core.debug_address) >> 8 & 0xFF == didr_bits
        for cycles, sample, pc in ((2, arm, 0x8008), (10, thumb, 0x9004)):
            chip.run(cycles)
            assert read(server, core.debug_address + place) == sample
            assert int(server.tcl("halt; dict get [get_reg pc] pc"), 16) == pc
            assert read(server, core.debug_address + place) == ALL_ONES
            server.tcl("resume")
    assert core.debug.violations == []


@pytest.mark.parametrize("make", [debug_chips.cortex_r4, debug_chips.cortex_r5])
def test_an_r4_or_r5_has_no_sample_register(make):
    with openocd.debug_bus_only(make()) as server:
        core = server.chip.cores[0]
        assert read(server, core.debug_address) >> 8 & 0xFF == 0
        read(server, core.debug_address + 0x84)
    assert core.debug.violations == ["no sample register at 0x84"]


@pytest.mark.parametrize("make, block, place, latched", [
    (debug_chips.cortex_a53, "debug_address", 0xA0, {0xAC: 0xFFFF0000, 0xA4: 77, 0xA8: 0xD0000000}),
    (debug_chips.cortex_a55, "pmu_address", 0x200, {0x204: 0xC0FF0000, 0x208: 77})])
def test_armv8_samples_latch_their_high_half_and_need_a_core_that_is_open(make, block, place,
                                                                          latched):
    with openocd.debug_bus_only(make()) as server:
        core = server.chip.cores[0]
        core.program = [Stretch(0xFFFF000000008000, 0x40, 10, level=2, context=77),
                        Stretch(0x9000, 0x40, 10, prohibited=True)]
        base = getattr(core, block)
        assert [each for each in (core.debug_address, core.pmu_address)
                if read(server, each + 0xFC8) & 15] == [base]
        assert [read(server, base + place) for _ in range(2)] == [ALL_ONES, 0x8000]
        server.chip.run(10)
        assert {offset: read(server, base + offset) for offset in latched} == latched
        assert read(server, base + place) == ALL_ONES
        assert core.sampler.samples == [None, 0xFFFF000000008000, None]

        for trouble, value, status in (("powered", False, 0), ("double_locked", True, 0x41),
                                       ("os_locked", True, 0x21)):
            setattr(core.sampler, trouble, value)
            assert read(server, core.debug_address + 0x314) == status
            assert read(server, base + place) is None
            setattr(core.sampler, trouble, not value)
    assert len(core.debug.violations) == 3
