"""The openocd target, through real OpenOCD to a simulated debug port."""
import contextlib
import os
import socket
import threading

import pytest

from support import PMUKIT, counts, debug_chips, openocd, pmukit, records, run
from support.debug_chips import Registers
from support.gdb import start_pmukit
from support.openocd import ONE_PORT, OpenOcd
from support.watching import Watching, cost_of_a_sample

DWT_CTRL, CYCCNT = debug_chips.PrivateBus.CTRL, debug_chips.PrivateBus.CYCCNT
SIX = "cycles,r06,l1d-accesses,l1d-misses,branches,branch-misses"


def one_a9(*more):
    chip = debug_chips.ArmCluster(0x413FC090, 6, [0x80090000], 0x1000, 0x9A0)
    return OpenOcd(chip, *ONE_PORT, "target create sim.a9 cortex_a -dap sim.dap", *more)


def a9_by_bus():
    """The same with a target for the debug bus, which pmukit then uses."""
    return one_a9("target create sim.apb mem_ap -dap sim.dap -ap-num 1")


def a53():
    return OpenOcd(debug_chips.cortex_a53(), *ONE_PORT,
                   "cti create sim.cti -dap sim.dap -ap-num 1 -baseaddr 0x80420000",
                   "target create sim.a53 aarch64 -dap sim.dap -cti sim.cti")


def unit_base(server):
    return getattr(server.chip.cores[0], "pmu_address", 0xE0000000)


def step(watch, cycles, chip, core=0):
    chip.run(cycles, core)
    watch.settle()


def briefly(server, *arguments, **options):
    return pmukit("stat", "--target", server.target, "--duration", "20ms", *arguments, **options)


def refusal(done):
    assert done.stdout == ""
    return done.stderr.splitlines()[-1]


def test_six_counters_on_a_running_core_with_the_stock_zynq_configuration():
    with openocd.zynq() as server:
        chip = server.chip
        chip.debug_bus.writes.clear()
        with Watching(server.target, "-e", SIX) as watch:
            step(watch, 1_000_000, chip)
            step(watch, 777, chip, core=1)
            watch.finish()
        assert [watch.changes(event) for event in SIX.split(",")] == [
            [(value, "ok")] for value in (1_000_000, 200_000, 250_000, 10_000, 100_000, 5_000)]
        assert watch.records[0]["chip"] == "cortex-a9"
        assert "zynq.cpu0, the first of several" in watch.notes[0]
        assert [core.halts for core in chip.cores] == [0, 0]
        assert chip.cores[0].unit.state() == ({}, None)
        # OpenOCD polls both cores through the same port, which must never divert a write.
        assert {address & ~0xFFF for address in chip.debug_bus.writes} == {0x80091000}
        assert "polling: on" in server.tcl("poll")


@pytest.mark.parametrize("make, arguments", [
    (one_a9, ["-e", SIX]), (a53, ["-e", SIX]), (openocd.stm32f4, []),
    (openocd.cortex_r5, ["--halt", "-e", "cycles,instructions,l1d-misses,branches"])])
def test_a_sample_is_one_round_trip(make, arguments):
    with make() as server:
        server.chip.cores[0].hz = 1000
        trips, reads = cost_of_a_sample(server, 3, *arguments)
    assert trips == 1 and reads >= 3


@pytest.mark.parametrize("which", ["1", "zynq.cpu1"])
def test_core_picks_one_of_several(which):
    with openocd.zynq() as server, Watching(server.target, "--core", which) as watch:
        server.chip.run(111, core=0)
        step(watch, 2000, server.chip, core=1)
        watch.finish()
    assert watch.changes("cycles") == [(2000, "ok")] and watch.notes == []


def test_with_only_a_bus_target_core_numbers_the_pmus_of_the_rom_table():
    chip = debug_chips.ArmCluster(0x413FC090, 6, [0x80090000, 0x80092000], 0x1000, 0x9A0)
    with openocd.debug_bus_only(chip) as server:
        with Watching(server.target, "--core", "1") as watch:
            step(watch, 2000, chip, core=1)
            watch.finish()
        assert watch.changes("cycles") == [(2000, "ok")]
        assert "PMUs 0 to 1" in refusal(briefly(server, "--core", "2", status=2))
        assert "one of sim.apb" in refusal(briefly(server, "--core", "a;b", status=2))


def test_a_v3_pmu_counts_past_32_bits_and_an_event_counter_wraps():
    with a53() as server, Watching(server.target) as watch:
        for _ in range(3):
            step(watch, 3_000_000_000, server.chip)
        watch.finish()
        assert server.chip.cores[0].halts == 0
    assert watch.records[0]["chip"] == "cortex-a53"
    assert (watch.total("cycles"), watch.total("instructions")) == (9_000_000_000, 4_500_000_000)


def test_a_cortex_m_with_the_stock_stm32f4_configuration():
    with openocd.stm32f4() as server:
        core = server.chip.cores[0]
        found = core.unit.state()
        with Watching(server.target) as watch:
            step(watch, 123_456, server.chip)
            watch.finish()
        assert (core.halts, core.unit.state()) == (0, found)
    assert watch.changes("cycles") == [(123_456, "ok")]
    assert watch.records[0]["chip"] == "cortex-m4"


# With no probe OpenOCD cannot finish starting, so these stand in for the commands that need one.
WITHOUT_A_PROBE = """
set memory [dict create 3758157056 0x410fc241 3758100480 0x40000000 3758100484 0]
proc tcl_notifications {state} {}
proc read_memory {args} {}
proc poll {args} {return {background polling: on}}
proc {stm32f4x.cpu was_examined} {} {return 1}
proc {stm32f4x.cpu curstate} {} {return running}
proc {stm32f4x.cpu write_memory} {at bits value} {dict set ::memory [expr {$at + 0}] $value; list}
proc {stm32f4x.cpu read_memory} {at bits count} {
    set at [expr {$at + 0}]
    if {$at == 0xe0001004} {dict incr ::memory $at 1000}
    if {[dict exists $::memory $at]} {format 0x%x [dict get $::memory $at]} else {return 0x0}
}
"""


def test_the_stock_st_link_configuration_needs_nothing_but_the_cores_own_target():
    with OpenOcd(None, "source [find interface/stlink.cfg]", "source [find target/stm32f4x.cfg]",
                 "noinit") as server:
        assert "let it run 'init'" in refusal(briefly(server, status=3))
        assert server.tcl("stm32f4x.cpu cget -type") == "hla_target"
        server.tcl(WITHOUT_A_PROBE)
        record, = records(briefly(server, "--format", "json", "--clock-hz", "1MHz").stdout)
    assert (record["chip"], counts(record)["cycles"]["value"]) == ("cortex-m4", 1000)


def test_an_r5_is_not_halted_without_leave():
    with openocd.cortex_r5() as server:
        message = refusal(briefly(server, status=2))
        assert "cortex-r5 must be halted" in message and "--halt" in message
        assert server.chip.cores[0].halts == 0


def test_an_r5_is_read_through_cp15_in_short_halts():
    with openocd.cortex_r5() as server:
        core = server.chip.cores[0]
        core.debug.selector, core.debug.registers[15] = 2, 0x4000
        registers = list(core.debug.registers)
        with Watching(server.target, "--halt", "-e",
                      "cycles,instructions,l1d-misses") as watch:
            def ran():
                with server.chip.lock:
                    core.run(10_000)
                return core.cycles
            openocd.wait_for(ran, "the core to run")
            watch.settle()
            watch.finish()
        assert (core.halted, core.debug.selector, core.debug.violations) == (False, 2, [])
        assert (core.debug.registers, core.unit.state()) == (registers, ({}, None))
        # One for each sample, one to set up and one to restore.
        assert core.halts <= len(watch.records) + 3
    assert [watch.changes(event) for event in ("cycles", "instructions", "l1d-misses")] == [
        [(10_000, "ok")], [(5_000, "ok")], [(100, "ok")]]
    assert all(record["halted_ns"] > 0 for record in watch.records)


def test_a_core_that_somebody_else_halted_stays_halted():
    with openocd.cortex_r5() as server:
        server.tcl("halt")
        record, = records(briefly(server, "--halt", "--format", "json", status=None).stdout)
        assert (server.chip.cores[0].halted, server.chip.cores[0].halts) == (True, 1)
    assert counts(record)["cycles"]["status"] == "unavailable" and "halted_ns" not in record


def test_the_firmwares_own_cycle_counter_is_shared_field_case_3():
    for make in (openocd.stm32f4, one_a9):
        with make() as server:
            unit = server.chip.cores[0].unit
            if make is one_a9:
                unit.words.update({0xE04: 1, 0xC00: 1 << 31})
                unit.locked = True
            else:
                unit.words[DWT_CTRL] |= 1
            server.chip.run(5000)
            found = unit.state()
            with Watching(server.target, "-e", "cycles,l1d-misses") as watch:
                step(watch, 1000, server.chip)
                watch.finish()
            assert watch.changes("cycles") == [(1000, "ok")]
            server.chip.run(1)
            assert unit.state() == found
            assert unit.read(0x7C if make is one_a9 else CYCCNT) == 6001


@pytest.mark.parametrize("make", [a9_by_bus, openocd.stm32f4])
def test_a_reset_is_no_wrap_and_counting_goes_on_field_case_6(make):
    with make() as server, Watching(server.target, "-e", "cycles") as watch:
        step(watch, 5000, server.chip)
        server.chip.reset()
        watch.wait(lambda: "state lost" in watch.reasons("cycles"), "the loss to show")
        watch.settle()
        step(watch, 20, server.chip)
        watch.finish()
    assert watch.changes("cycles") == [(5000, "ok"), (20, "ok")]


def test_a_reset_that_looks_like_a_wrap_is_known_from_openocd_field_case_6():
    with openocd.stm32f4() as server:
        server.chip.cores[0].unit.words.update({DWT_CTRL: 0x40000001, CYCCNT: 0xFFFFF000})
        with Watching(server.target) as watch:
            step(watch, 100, server.chip)
            server.tcl("reset run")
            watch.settle()
            step(watch, 20, server.chip)
            watch.finish()
    assert watch.changes("cycles") == [(100, "ok"), (20, "ok")]
    assert "was reset" in watch.reasons("cycles")


@pytest.mark.parametrize("trouble", ["fault", "zeros"])
@pytest.mark.parametrize("make", [one_a9, a9_by_bus, openocd.stm32f4])
def test_a_failed_read_is_a_missed_sample_field_case_12(make, trouble):
    with make() as server, Watching(server.target, "-e", "cycles") as watch:
        chip = server.chip
        step(watch, 1000, chip)
        with server.between_commands():
            chip.debug_bus.trouble[unit_base(server)] = trouble
        watch.wait_for_note("missed a sample")
        chip.run(2000)
        with server.between_commands():
            chip.debug_bus.trouble.clear()
        watch.settle()
        watch.finish()
    assert watch.changes("cycles") == [(1000, "ok"), (2000, "ok")]


def test_a_lost_connection_is_shown_and_made_again_field_case_12():
    with openocd.stm32f4() as server, Watching(server.target) as watch:
        step(watch, 1000, server.chip)
        server.stop()
        watch.wait_for_note("missed a sample")
        server.chip.run(2000)
        server.start()
        watch.settle()
        watch.finish()
        assert server.chip.cores[0].unit.words[DWT_CTRL] & 1 == 0
    assert watch.changes("cycles") == [(1000, "ok"), (2000, "ok")]


def test_another_configuration_on_the_same_port_is_never_written_to():
    with a9_by_bus() as server, Watching(server.target, "-e", "cycles") as watch:
        server.stop()
        server.commands = (*ONE_PORT, "target create other mem_ap -dap sim.dap -ap-num 1")
        server.start()
        server.chip.debug_bus.writes.clear()
        watch.finish(status=3)
        assert server.chip.debug_bus.writes == []
    assert "no longer has the target sim.a9" in "".join(watch.notes)


@pytest.mark.parametrize("between_samples", [False, True])
def test_time_in_a_halt_is_never_ok_field_case_13(between_samples):
    with one_a9() as server, Watching(server.target, "-e", "cycles") as watch:
        chip, core = server.chip, server.chip.cores[0]
        core.counts_while_halted = True
        step(watch, 1000, chip)
        if between_samples:
            core.cycles_in_a_halt = 50_000
            server.tcl("halt; resume")
        else:
            server.tcl("halt")
            watch.settle()
            step(watch, 50_000, chip)
            server.tcl("resume")
        watch.settle()
        step(watch, 1000, chip)
        watch.finish()
    assert watch.changes("cycles") == [(1000, "ok"), (50_000, "suspect"), (1000, "ok")]
    assert "may count while halted" in watch.reasons("cycles")


def test_a_wrong_pmu_address_is_refused_before_any_write():
    with one_a9() as server:
        bus = server.chip.debug_bus
        bus.blocks[0x80500000] = Registers({0xFCC: 0x16})
        bus.writes.clear()
        for address, status, words in (("0x80090000", 2, "not this kind of unit"),
                                       ("0x80091004", 2, "not aligned"),
                                       ("0x80500000", 2, "no CoreSight component"),
                                       ("0x80600000", 3, "could not read 0x80600"),
                                       ("0x180091000", 3, "beyond the 32-bit addresses")):
            assert words in refusal(briefly(server, "--pmu", f"arm-pmu@{address}", status=status))
        assert "is a cortex-a9, not a cortex-r7" in refusal(
            briefly(server, "--chip", "cortex-r7", status=2))
        assert bus.writes == []


def test_pmu_stands_in_for_a_missing_rom_table():
    with one_a9() as server:
        chip = server.chip
        chip.debug_bus.trouble[0x80080000] = "fault"
        assert "ROM table is unreadable" in refusal(briefly(server, status=2))
        chip.cores[0].unit.locked = True
        with Watching(server.target, "--chip", "cortex-a9", "--pmu", "arm-pmu@0x80091000") as watch:
            step(watch, 1000, chip)
            watch.finish()
        assert chip.cores[0].unit.locked and 0x80091FB0 in chip.debug_bus.writes
    assert watch.changes("cycles") == [(1000, "ok")] and watch.counts("cycles")[0]["pmu"] == "core"


def test_a_big_endian_bus_target_still_reads_little_endian_registers():
    with one_a9("target create sim.apb mem_ap -endian big -dap sim.dap -ap-num 1") as server:
        with Watching(server.target) as watch:
            step(watch, 1000, server.chip)
            watch.finish()
    assert watch.changes("cycles") == [(1000, "ok")]


def test_polling_that_the_user_turned_off_stays_off():
    with one_a9() as server:
        server.tcl("poll off")
        server.chip.cores[0].hz = 1_000_000
        briefly(server)
        assert "polling: off" in server.tcl("poll")


def test_function_says_which_port_to_use():
    with openocd.stm32f4() as server:
        done = pmukit("stat", "--target", server.target, "--function", "f", "--elf", "f", status=2)
    assert "gdb:HOST:3333" in refusal(done)


def test_the_gdb_port_is_refused_since_connecting_halts(tmp_path):
    # No connect() is carried out, so that a fault here could not reach a real server.
    # LeakSanitizer cannot work under a tracer.
    done = run("strace", "-f", "-o", tmp_path / "calls", "-e", "trace=connect",
               "-e", "inject=connect:error=ENETUNREACH",
               PMUKIT, "stat", "--target", "openocd:127.0.0.1:3333", status=2,
               env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    assert "where connecting halts the core" in refusal(done)
    assert "htons(3333)" not in (tmp_path / "calls").read_text()


@pytest.mark.parametrize("reply, words", [
    (b"\xff\xfb\x03Open On-Chip Debugger\r\n> ", "give its Tcl port"),
    (b"pmukit 0 banana\x1a", "give its Tcl port"), (b"pmukit 0 " + b"1" * 70000, "its Tcl port"),
    (b"pmukit 0 1 0 1 7\x1apmukit 0 {a;b} cortex_m little d 0 0 0 1\n\x1a", "has no target"),
    (b"pmukit 0", "lost the connection"), (None, "no answer from")],
    ids=["telnet", "nonsense", "endless", "unsafe name", "dies", "hangs"])
def test_a_bad_server_gets_one_line(reply, words):
    done = threading.Event()

    def serve():
        with contextlib.suppress(OSError), listener.accept()[0] as connection:
            connection.recv(65536)
            if reply is not None:
                connection.sendall(reply)
                connection.shutdown(socket.SHUT_WR)
            done.wait(120)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        target = f"openocd:127.0.0.1:{listener.getsockname()[1]}"
        result = pmukit("stat", "--target", target, *(["--timeout", "1s"] * (reply is None)),
                        status=3)
        done.set()
    assert words in refusal(result) and result.stderr.count("\n") == 1


def test_the_interval_after_a_reset_has_its_true_length_field_case_53():
    with openocd.zynq() as server:
        server.chip.cores[0].hz = 1_000_000
        process = start_pmukit("stat", "--target", server.target, "-e", "cycles", "-I", 20,
                               "--clock-hz", "10MHz", "--format", "json")
        seen = [records(process.stdout.readline())[0] for _ in range(2)]
        for _ in range(3):
            with server.between_commands():
                server.chip.reset()
            while counts(seen[-1])["cycles"]["status"] == "ok":
                seen += records(process.stdout.readline())
            seen += [records(process.stdout.readline())[0] for _ in range(2)]
        process.terminate()
        process.communicate(timeout=60)
    assert min(record["elapsed_ns"] for record in seen) >= 10_000_000
    assert counts(seen[-1])["cycles"]["status"] == "ok"
