"""pmukit top through real OpenOCD, on simulated chips that run exactly as far as they are told;
and on firmware under QEMU."""
import re
import sys
from contextlib import contextmanager

import pytest

from support import firmware, openocd, pmukit, run
from support.debug_chips import cortex_a53
from support.gdb import Qemu
from support.releases import RELEASES
from support.running_chip import RunningChip
from support.tmux import Terminal

PMCR, PMCNTENSET, PMOVSR, TYPE_0, CYCLES = 0xE04, 0xC00, 0xC80, 0x400, 31


class Top(Terminal):
    reads = 0

    def refresh(self, *patterns, **options):
        self.reads += 1
        self.press("r")
        return self.wait(rf"  {self.reads} reads?\b", *patterns, **options)


@contextmanager
def watch(folder, server, *arguments, events="cycles,l1d-misses"):
    """A live view that reads only when told to: at this clock rate no counter needs tending."""
    with Top(folder, "top", "--target", server.target, "--clock-hz", "100kHz", "-I", "1h",
             "-e", events, *arguments) as terminal:
        terminal.wait("0 reads")
        yield terminal


@pytest.fixture
def zynq():
    with openocd.zynq() as server:
        yield server


def test_a_running_cycle_counter_is_shared_field_case_3(tmp_path, zynq):
    core = zynq.chip.cores[0]
    core.unit.words.update({PMCR: 1, PMCNTENSET: 1 << CYCLES})
    zynq.chip.run(7000)
    found = core.unit.state()
    with watch(tmp_path, zynq) as top:
        zynq.chip.run(1000)
        top.refresh("cortex-a9 on openocd:", r"cycles \(firmware\) +1,000 ",
                    r"l1d-misses +10 .* 0\.0100 /cyc")
        top.press("z")
        top.wait(r"cycles \(firmware\) +- ")
        top.press("u")
        top.wait("unit disabled")
        assert core.unit.state() == found
        zynq.chip.run(300)
        top.press("u")
        top.wait(without="unit disabled")
        zynq.chip.run(500)
        top.refresh(r"cycles \(firmware\) +500 ")
        top.quit()
    assert (core.unit.state(), core.unit.values[CYCLES], core.halts) == (found, 8800, 0)


def test_a_reset_is_no_count_and_counting_resumes_field_case_6(tmp_path, zynq):
    with watch(tmp_path, zynq) as top:
        zynq.chip.run(5000)
        top.refresh(r"cycles +5,000 ")
        zynq.chip.reset()
        zynq.chip.cores[0].unit.values[CYCLES] = 20
        top.refresh("state lost, counters programmed again", r"cycles +\?5,000 +- +▇×$",
                    "the unit was reset or reprogrammed")
        zynq.chip.run(300)
        top.refresh("read ok  3 reads, 1 lost state", r"cycles +\?5,300 +[\d.]+ k?/s",
                    r"l1d-misses +\?53 ")
        top.press("z")
        top.wait(without="reprogrammed")
        zynq.chip.run(100)
        top.refresh(r"cycles +100 ")


@pytest.mark.parametrize("seen", [True, False])
def test_a_counter_that_firmware_took_over_stays_its_own_field_case_3(tmp_path, zynq, seen):
    unit = zynq.chip.cores[0].unit
    with watch(tmp_path, zynq, events="l1d-misses") as top:
        counter = unit.words[PMCNTENSET].bit_length() - 1
        unit.words[TYPE_0 + 4 * counter] = 0x12
        if seen:
            top.refresh("state lost")
        top.quit()
    assert unit.event(counter) == 0x12
    assert (unit.words[PMCNTENSET], unit.words[PMCR]) == (1 << counter, 1)


@pytest.mark.parametrize("trouble", ["fault", "zeros"])
def test_a_failed_read_is_one_missed_sample_field_case_12(tmp_path, zynq, trouble):
    with watch(tmp_path, zynq) as top:
        zynq.chip.run(1000)
        top.refresh(r"cycles +1,000 ")
        zynq.chip.debug_bus.trouble[zynq.chip.cores[0].pmu_address] = trouble
        zynq.chip.run(2000)
        top.refresh("read failed", "1 missed", r"cycles +1,000 +- +▇×$", "! target: ")
        top.press("Space")
        top.wait("not changed, as the target does not answer")
        zynq.chip.debug_bus.trouble.clear()
        top.refresh("read ok  3 reads, 1 missed", r"cycles +3,000 ", without="! target")
        top.quit()


def test_a_lost_server_is_shown_and_reconnected_field_case_12(tmp_path, zynq):
    found = zynq.chip.cores[0].unit.state()
    with watch(tmp_path, zynq) as top:
        zynq.chip.run(1000)
        top.refresh(r"cycles +1,000 ")
        zynq.stop()
        top.refresh("1 missed")
        top.refresh("disconnected, reconnecting", "2 missed", r"cycles +1,000 +- +▇××$")
        zynq.chip.run(2000)
        zynq.start()
        top.refresh("connected, read ok", r"cycles +\??3,000 ")
        top.quit()
    assert zynq.chip.cores[0].unit.state() == found


def test_a_reset_of_the_totals_while_cut_off_counts_nothing_from_before(tmp_path, zynq):
    with watch(tmp_path, zynq) as top:
        zynq.chip.run(1000)
        zynq.chip.debug_bus.trouble[zynq.chip.cores[0].pmu_address] = "fault"
        top.press("z")
        top.wait("read failed")
        zynq.chip.debug_bus.trouble.clear()
        top.refresh("read ok")
        zynq.chip.run(70)
        top.refresh(r"cycles +70 ")


def test_counts_across_a_halt_are_suspect_field_case_13(tmp_path, zynq):
    zynq.chip.cores[0].counts_while_halted = True
    with watch(tmp_path, zynq) as top:
        zynq.chip.run(1000)
        top.refresh(r"cycles +1,000 ")
        zynq.chip.cores[0].set_halted(True)
        zynq.chip.run(50000)
        top.refresh(r"cycles +\?51,000 +\?", "halted meanwhile")
        zynq.chip.cores[0].set_halted(False)
        zynq.chip.run(1000)
        top.refresh(r"cycles +\?52,000 ")


def test_what_an_r5_lacks_is_greyed_out_and_the_divider_works(tmp_path):
    with openocd.cortex_r5() as server, watch(tmp_path, server, "--halt", events="cycles") as top:
        core = server.chip.cores[0]
        halts = core.halts
        top.press("m")
        top.wait(r"\[-\] User +the Cortex-R5 cannot filter by that mode *│")
        top.close_dialog()
        top.press("e")
        top.type("l2-misses")
        top.wait(r"l2-misses +the Cortex-R5 has no such event")
        top.press("Enter", "C-u")
        top.type("l1 data cache reloads")
        top.wait(r"L1D_CACHE_REFILL", without="l2-misses")
        top.close_dialog()
        assert core.halts == halts
        top.press("c")
        top.wait(r"\[ \] Divider", r"\[-\] Long counter +the Cortex-R5 lacks")
        top.press("Space")
        top.wait(r"\[x\] Divider")
        top.close_dialog()
        assert core.unit.words[PMCR] & 8 and not core.halted
        server.chip.run(64000)
        # A reading that outlasts its update, as on a busy machine, has no share.
        screens = (top.refresh(r"1 cycles,divider=1 +64,000 ") for _ in range(10))
        assert any(re.search(r"halted [\d.]+ m?s \([\d.]+%\)", screen) for screen in screens)
        top.press("u")
        top.refresh("unit disabled", without="halted")
        top.quit()
    assert (core.unit.state(), core.halted, core.debug.violations) == (({}, None), False, [])


def test_a_refused_change_leaves_the_counters_counting(tmp_path, zynq):
    with watch(tmp_path, zynq, events=",".join(["l1d-misses"] * 6)) as top:
        zynq.chip.run(1000)
        top.type("abranch-misses\n")
        top.wait("Search: branch-misses", "fit")
        top.close_dialog()
        zynq.chip.run(500)
        top.refresh(r"6 l1d-misses +core +15 ", without="branch-misses|!")


def test_modes_and_the_long_counter_reach_an_a53(tmp_path):
    with openocd.debug_bus_only(cortex_a53()) as server, watch(tmp_path, server) as top:
        unit = server.chip.cores[0].unit
        top.press("c", "Down", "Space")
        top.wait(r"\[x\] Long counter", r"\[-\] Divider")
        top.close_dialog()
        top.press("Down", "m", "Down", "Space", "Down", "Space")
        top.wait(r"\[-\] User +no mode would be left", r"\[x\] Kernel", r"\[x\] Hypervisor")
        top.close_dialog()
        top.wait("cycles,long=1", "l1d-misses:u ")
        assert unit.words[PMCR] & 0x40 and 0x80000003 in unit.words.values()


def test_plain_tables_of_a_cortex_m():
    with openocd.stm32f4() as server:
        server.chip.cores[0].hz = 1_000_000
        table = pmukit("top", "--target", server.target, "-n", 1, "-I", 50).stdout.splitlines()
    assert table[0].startswith("cortex-m4 on openocd:")
    assert table[2].split()[:3] == ["1", "cycles", "core"] and table[2].endswith("ok")


def test_firmware_records_through_a_restart_of_qemu_field_case_6(tmp_path):
    elf = firmware.build("r5", tmp_path / "watched.elf", "tests/firmware/watched.c")
    # The means: what a debugger's stop adds to one pass is far too little to show.
    shown = (r"^ region +filter +\?[\d.]+% +[\d,]+ +\??2,001 ", r"^ region +update .*[ ?]201 ",
             r"^ task +control +\?[1-9][\d.]+%", r"^ interrupt timer ", r"^ load +\?25\.0% ",
             r"2 instructions +\??[\d,]+ +[\d.]+ [kM]/s")
    with Qemu("r5", elf=elf, running=True) as machine:
        with machine.debugger() as debugger:  # the firmware has the first choice of counters
            debugger.run_to(machine.symbols["pmk_publish"])
        with Terminal(tmp_path, "top", "--target", machine.target, "--elf", elf, "-I", 100,
                      size=(100, 30)) as top:
            top.wait("emulated cortex-r5 on gdb", "read ok", *shown)
            machine.stop()
            top.wait("disconnected, reconnecting", "×")
            machine.socket = machine.socket.with_name("draft")
            machine.start()
            with machine.debugger() as debugger:
                debugger.run_to(machine.symbols["pmk_publish"])
            machine.socket.rename(machine.socket.with_name("gdb"))
            top.wait("read ok", "1 lost state", "firmware restarts: 1", r"instructions +\?", *shown)
            top.quit()


def test_the_snippet_reads_the_firmwares_results(tmp_path):
    elf = RELEASES["1.0"] / "firmware.elf"
    (tmp_path / "view.json").write_text('{"pmukit_view": 1, "counters": []}')
    chip = RunningChip(elf, hz=0)
    chip.run(3_000_000)
    with openocd.running(chip) as server:
        chip.hz = 500_000
        with Terminal(tmp_path, "top", "--target", server.target, "--elf", elf, "--view",
                      "view.json") as top:
            top.wait(r"cycles \(firmware")
            top.press("Space", "y")
            top.wait("written to pmukit_top.py")
            top.quit()
        program = ("import pmukit_top\nfor window in pmukit_top.windows():\n"
                   "    if any(each.get('name') == 'filter' for each in window['accounts']):\n"
                   "        pmukit_top.show(window)\n        break")
        shown = run(sys.executable, "-B", "-c", program, cwd=tmp_path, timeout=60).stdout
    assert re.search(r"^filter cycles 20010 ok", shown, re.M), shown


def test_firmware_that_has_taken_every_counter_is_shown_field_case_62(tmp_path):
    elf = firmware.build("r5", tmp_path / "owner.elf", "tests/firmware/owns_the_pmu.c",
                         with_library=False)
    with Qemu("r5", elf=elf) as machine:
        with machine.debugger() as debugger:
            debugger.run_to(machine.symbols["idle"])
        found = machine.snapshot()
        table = pmukit("top", "--target", machine.target, "-n", 1, "-I", 10).stdout
        assert machine.snapshot() == found
        for row in (r"1 +cycles \(firmware\)", r"2 +instructions \(firmware 0\)",
                    r"3 +SW_INCR \(firmware 1\) +core +0 ", r"4 +instructions \(firmware 2\)"):
            assert re.search(row, table), table
        refusal = pmukit("stat", "--target", machine.target, "--duration", "10ms", "-e",
                         "firmware/instructions/u", status=2).stderr
        assert "never changes it" in refusal


def test_a_server_too_slow_for_the_firmwares_counter_brings_advice(tmp_path, zynq):
    zynq.chip.cores[0].unit.words.update({PMCR: 1, PMCNTENSET: 1 << 2, TYPE_0 + 8: 0x03})
    table = pmukit("top", "--target", zynq.target, "-n", 1, "-I", 100, "-e", "cycles",
                   "--clock-hz", "4000GHz", status=None).stdout
    assert re.search(r"l1d-misses \(firmware 2\) .* suspect", table), table
    assert "give the core's rate with --clock-hz" in table


def test_the_firmwares_counters_are_counted_and_never_written(tmp_path, zynq):
    unit = zynq.chip.cores[0].unit
    unit.words.update({PMCR: 1, PMCNTENSET: 1 << CYCLES | 1 << 2, TYPE_0 + 8: 0x03})
    unit.values[2] = (1 << 32) - 4
    found = unit.state()
    with watch(tmp_path, zynq, events="l1d-misses") as top:
        zynq.chip.run(1000)
        top.refresh(r"1 l1d-misses +10 ", r"2 l1d-misses \(firmware 2\) +10 .* 0\.0100 /cyc",
                    r"3 cycles \(firmware 31\) +1,000 ")
        top.press("Down", "m")
        top.wait("the firmware has set this counter up")
        top.close_dialog()
        top.press("t")
        top.wait(r"#3 cycles \(firmware 31\)")
        top.press("Home", "Down", "Down", "Enter")
        zynq.chip.run(500)
        top.refresh(r"\(firmware 2\) +15 .* 1\.000 /#1 ")
        top.quit()
    assert unit.words.pop(PMOVSR) == 1 << 2  # the wrap's flag is still there for the firmware
    assert unit.state() == found and unit.values[2] == 11


def test_top_follows_what_the_firmware_programs(tmp_path, zynq):
    unit = zynq.chip.cores[0].unit
    with watch(tmp_path, zynq, events="cycles") as top:
        unit.words[TYPE_0 + 16] = 0x03
        unit.words[PMCNTENSET] |= 1 << 4
        top.refresh(r"2 l1d-misses \(firmware 4\)")
        zynq.chip.run(2000)
        top.refresh(r"\(firmware 4\) +20 ")
        unit.words[TYPE_0 + 16] = 0x04
        zynq.chip.run(2000)
        top.refresh("state lost", r"l1d-misses \(firmware 4\) +\?20 ", r"3 \S+ \(firmware 4\)")
        top.refresh("the firmware runs no such counter now")


def test_a_filter_of_the_firmwares_is_said():
    with openocd.one_core(cortex_a53()) as server:
        unit = server.chip.cores[0].unit
        unit.words.update({PMCR: 1, PMCNTENSET: 1 << 1, TYPE_0 + 4: 1 << 31 | 0x08})
        said = "the firmware has also set PMEVTYPER1 P (Leave out EL1"
        assert said in pmukit("top", "--target", server.target, "-n", 1, "-I", 10,
                              status=None).stdout
        assert said in pmukit("stat", "--target", server.target, "--duration", "10ms", "-e",
                              "firmware/instructions/", status=None).stderr
