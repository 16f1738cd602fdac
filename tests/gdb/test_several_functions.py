"""--function repeated or with a pattern, and firmware that makes it hard."""
import dataclasses
import re

import pytest

from support import counts, firmware, pmukit, records, run
from support.black_magic import BlackMagic
from support.gdb import Qemu, calls_elf, complaint, function_command, measure, spread, symbols
from support.probe_rs import ProbeRs
from support.running_chip import RunningChip, workload
from support.servers import SLOW, assert_as_found, exact, functions, left_running, stat


def test_each_function_given_is_measured_field_case_56():
    chip = RunningChip(workload())
    with BlackMagic(chip) as probe:
        target = probe.gdb_target
        assert functions(target, chip, "work", "light", "work") == exact(work=2001, light=101)
        text = pmukit("stat", "--target", target, "--elf", chip.elf, "-e", "cycles", *SLOW,
                      "--function", "work", "--function", "light").stdout
        assert text.count("lowest") == 1
        assert re.findall(r"(work|light) +cycles +([\d,]+)", text) == [
            ("work", "2,001"), ("light", "101")]
        assert "--format csv" in complaint(pmukit("stat", "--target", target, "-x,", "--function",
                                                  "a", "--function", "b", status=2))


def test_a_repeated_option_that_takes_one_value_is_noted_field_case_56():
    def said(*formats):
        return pmukit("list", "--chips", *(f"--format={each}" for each in formats)).stderr
    assert "--format takes one value, so 'json' replaces 'text'" in said("text", "json")
    assert said("json", "json") == ""


@pytest.mark.parametrize("breakpoints", [2, 6])
def test_a_pattern_is_measured_within_the_breakpoints_that_the_core_has(breakpoints):
    """One breakpoint too many would end probe-rs."""
    chip = RunningChip(workload(), breakpoints=breakpoints)
    with ProbeRs(chip) as server:
        before = left_running(chip)
        found = functions(server.gdb_target, chip, "[lmhc][ieo]*", "w?rk", "stage", calls=2)
        assert found.pop("stage")[2] > 101 + 301 + 601
        assert found == exact(2, light=101, medium=301, heavy=601, conditional=9, work=2001)
        assert_as_found(server, before)
        assert "fits 'dsp_*'" in complaint(
            stat(server.gdb_target, "--elf", chip.elf, "--function", "dsp_*", status=2))


def test_functions_that_are_never_called_do_not_keep_the_breakpoints():
    chip = RunningChip(workload(), breakpoints=2)
    with BlackMagic(chip) as probe:
        done = stat(probe.gdb_target, "--elf", chip.elf, "--function", "*_handler", "--function",
                    "light", "--calls", 2, "--timeout", "4s")
    found = {record["name"]: counts(record)["cycles"] for record in records(done.stdout)}
    assert spread(found.pop("light")) == ("ok", 2, 101, 101)
    assert "no call of irq0_handler was seen before" in found["irq0_handler"]["reason"]
    assert {each["status"] for each in found.values()} == {"unavailable"}


def test_a_function_that_never_returns_does_not_hold_up_the_others():
    with Qemu("r5") as qemu:
        printed = pmukit(*function_command(qemu.target, qemu.elf, "main", "instructions", 2),
                         "--function", "work", "--timeout", "4s").stdout
    main, work = (counts(record)["instructions"] for record in records(printed))
    assert spread(work) == ("ok", 2, 2001, 2001)
    assert "main did not return" in main["reason"]


def test_a_function_whose_calls_are_all_dropped_does_not_hold_up_the_others():
    """Without the ELF file, nothing shows where a handler switches tasks."""
    chip = RunningChip(workload("-DTASKS"))
    switch, light = (hex(symbols(chip.elf)[name] & ~1) for name in ("pendsv_handler", "light"))
    with BlackMagic(chip) as probe:
        for timeout in ("3s", "30s"):  # a busy machine may not reach the handler in the first
            done = stat(probe.gdb_target, "--function", switch, "--function", light, "--calls", 20,
                        "--timeout", timeout, status=None)
            dropped, measured = (counts(record)["cycles"] for record in records(done.stdout))
            if "dropped" in dropped and "min" in measured:
                break
    assert done.returncode == 0
    assert dropped["status"] == "unavailable" and dropped["dropped"] > 0
    # They take turns until one has its 20 calls, and the other then goes on to the timeout.
    assert measured["min"] == 101 and measured["samples"] >= min(20, dropped["dropped"] - 1)


@pytest.mark.parametrize("flags, length", [("-DTASKS", 10),
                                           ("-DTASKS -DFLOATS -mfloat-abi=softfp", 16)])
def test_a_handler_that_switches_tasks_ends_where_the_next_task_resumes(flags, length):
    chip = RunningChip(workload(flags))
    with BlackMagic(chip) as probe:
        before = left_running(chip)
        found = functions(probe.gdb_target, chip, "pendsv_handler", calls=4,
                          more=("--timeout", "30s"))
        assert found == exact(4, pendsv_handler=length)
        assert_as_found(probe, before)


def test_calls_are_counted_on_the_firmwares_own_counter(tmp_path):
    (tmp_path / "owner.c").write_text("""
        #include "firmware/known_loop.h"
        #define WRITE(where, value) __asm__ volatile("mcr p15, 0, %0, " where : : "r"(value))
        __attribute__((noinline)) void work(void) { KNOWN_LOOP(100); }
        int main(void)
        {
            WRITE("c9, c12, 5", 1);
            WRITE("c9, c13, 1", 8);
            WRITE("c9, c12, 1", 2);
            WRITE("c9, c12, 0", 1);
            for (;;)
                work();
        }""")
    elf = firmware.build("r5", tmp_path / "fw.elf", tmp_path / "owner.c", with_library=False)
    with Qemu("r5", elf=elf) as qemu:
        with qemu.debugger() as debugger:
            debugger.run_to(qemu.symbols["work"])
        done = pmukit(*function_command(qemu.target, elf, "work",
                                        "instructions,firmware/instructions/,r8,r8"))
    found = counts(records(done.stdout)[0])
    status, _, lowest, highest = spread(found["firmware/instructions/"])
    assert status == "ok" and 200 < lowest == highest == found["instructions"]["min"] < 210


def test_an_address_beyond_the_breakpoints_reach_is_refused():
    """A Black Magic Probe would accept it and never stop there, and probe-rs would end."""
    with ProbeRs(RunningChip(workload())) as server:
        before = left_running(server.chip)
        line = complaint(stat(server.gdb_target, "--function", "0x20001000", status=3))
        assert "reach only below 0x20000000" in line
        assert_as_found(server, before)


@pytest.mark.parametrize("calls", [1, 2, 5])
@pytest.mark.parametrize("moment", [1000, 8500, 15_000, 20_900])
def test_a_delay_that_zeroes_the_counter_field_case_52(calls, moment):
    chip = RunningChip(workload(source="zeroing_delay.c"), hz=0)
    chip.run(moment)

    class AttachingAtThatMoment(BlackMagic):
        """A scan lets the core run, so its clock starts only with the attach."""

        def handle(self, request):
            super().handle(request)
            if request.startswith("vAttach"):
                chip.hz = 10_000_000
    with AttachingAtThatMoment(chip) as probe:
        done = stat(probe.gdb_target, "--elf", chip.elf, "--function", "read_sensor", "--calls",
                    calls)
    cycles = counts(records(done.stdout)[0])["cycles"]
    assert cycles["status"] == "suspect" and "firmware zeroes" in cycles["reason"]


def test_an_attach_before_the_bootloader_has_copied_the_application(tmp_path):
    application, stored = calls_elf("r5"), tmp_path / "application.bin"
    run("arm-none-eabi-objcopy", "-O", "binary", application, stored)
    loader = firmware.build(
        dataclasses.replace(firmware.BOARDS["r5"], ram=0x400000), tmp_path / "loader.elf",
        "tests/firmware/bootloader.c", with_library=False)
    plan = {"stored": 0x800000, "size": stored.stat().st_size,
            "entry": symbols(application)["_start"]}
    extra = ["-device", f"loader,file={stored},addr=0x800000,force-raw=on"]
    with Qemu("r5", "", *extra, elf=loader, **plan) as qemu:
        qemu.elf = application
        assert spread(measure(qemu, "work")["instructions"]) == ("ok", 3, 2001, 2001)
    with Qemu("r5", "", *extra, elf=loader, **plan) as qemu:  # main() is entered once, and at once
        done = pmukit(*function_command(qemu.target, application, "main", "instructions"),
                      "--timeout", "2s", status=3)
        assert "main did not return" in done.stdout
    with Qemu("r5", "", *extra, elf=loader, hangs=1, **plan) as qemu:
        line = complaint(pmukit(*function_command(qemu.target, application, "work", "r8"),
                                "--timeout", "300ms", status=2))
        assert "does not match" in line and "slow bootloader" in line
