"""The gdb target on probes' servers: real OpenOCD before a simulated chip, and stand-ins."""
import re

import pytest

from support import counts, debug_chips, openocd, pmukit, records
from support.gdb import complaint, frame, spread, start_pmukit
from support.gdb_probe import BACK, ENTRY, Probe

A9_PMU = "arm-pmu@0x80091000"


def stat(server, events, *more, status=0):
    done = pmukit("stat", "--target", server.target, "-e", events, "--format", "json",
                  "--clock-hz", "1MHz", *more, status=status)
    found = [counts(record) for record in records(done.stdout)]
    return done if not found else found if "-I" in more else found[0]


def calls(server, events, *more, status=0):
    return stat(server, events, "--function", hex(ENTRY), "--calls", "3", *more, status=status)


@pytest.mark.parametrize("order", ["little", "big"])
def test_j_link_reaches_cp15(order):
    with Probe("j-link", debug_chips.cortex_r5(), order) as probe:
        before = probe.core.unit.state()
        result = calls(probe, "cycles,instructions,l1d-misses")
        assert [spread(count) for count in result.values()] == [
            ("ok", 3, each, each) for each in (1000, 500, 10)]
        assert (probe.core.unit.state(), probe.core.debug.violations) == (before, [])
        assert not probe.core.halted and not probe.breakpoints and probe.core.debug.selector == 0


@pytest.mark.parametrize("kind", ["no-ack", "plain"])
def test_cycles_per_call_on_a_cortex_m(kind):
    with Probe(kind, debug_chips.CortexM4()) as probe:
        before = probe.core.unit.state()
        result = calls(probe, "cycles")
        assert spread(result["cycles"]) == ("ok", 3, 1000, 1000)
        assert probe.core.unit.state() == before and not probe.core.halted


@pytest.mark.parametrize("exc_return, padding, frame_size, after", [
    (0xFFFFFFFD, 0, 0x20, BACK), (0xFFFFFFED, 0x200, 0x6C, BACK), (0xFFFFFFFD, 0, 0x20, ENTRY)],
    ids=["basic frame", "padded frame with FPU state", "chained to itself"])
def test_a_handler_that_interrupts_a_task(exc_return, padding, frame_size, after):
    with Probe("no-ack", debug_chips.CortexM4()) as probe:
        psp = debug_chips.RAM + 0x100
        probe.chip.ram.words.update({0x118: BACK, 0x11C: 0x01000000 | padding})
        probe.program = {BACK: (ENTRY, 500), ENTRY: (ENTRY + 2, 1), ENTRY + 2: (after, 299)}

        def handler_state(request):
            sp = psp + frame_size if probe.pc == BACK else debug_chips.RAM + 0x1000
            value = {"pd": sp, "pe": exc_return, "p11": psp}.get(request)
            if request == f"m{ENTRY:x},2":
                return ["10b5"]  # push {r4, lr}
            return value and [value.to_bytes(4, "little").hex()]
        probe.meddle = handler_state
        assert spread(calls(probe, "cycles")["cycles"]) == ("ok", 3, 300, 300)


def test_too_few_hardware_breakpoints():
    with Probe("no-ack", debug_chips.CortexM4()) as probe:
        probe.most_breakpoints = 1
        assert "hardware breakpoint" in complaint(calls(probe, "cycles", status=3))
        assert not probe.core.halted and not probe.breakpoints


def test_a_server_with_no_cp15_needs_the_address_of_the_pmu_or_of_its_rom_table():
    with Probe("plain", debug_chips.cortex_a9_pair()) as probe:
        assert "--pmu arm-pmu@" in complaint(calls(probe, "cycles", status=3))
        for address in A9_PMU, "arm-pmu@0x80000000":
            assert spread(calls(probe, "cycles", "--pmu", address)["cycles"]) == (
                "ok", 3, 1000, 1000)
        calls(probe, "cycles", "--pmu", "arm-pmu@0x80000000", "--core", "1", status=3)
        assert 0x80093E04 in probe.chip.debug_bus.writes
        assert "0 to 1" in complaint(calls(probe, "cycles", "--pmu", "arm-pmu@0x80000000",
                                           "--core", "2", status=2))
        assert "one core" in complaint(calls(probe, "cycles", "--pmu", A9_PMU, "--core", "1",
                                             status=2))
        probe.chip.debug_bus.writes.clear()
        assert "address" in complaint(calls(probe, "cycles", "--pmu", "arm-pmu@0x80090000",
                                            status=2))
        assert probe.chip.debug_bus.writes == []


def test_the_divider_field_case_26():
    with Probe("j-link", debug_chips.cortex_r5()) as probe:
        probe.cycles_per_run = 64_000
        count = stat(probe, "cycles,divider=1", "--duration", "10ms").popitem()[1]
        assert (count["status"], count["value"]) == ("ok", 64_000)
        assert any("9, 12, 0, 0 = 0x9".encode().hex() in each for each in probe.requests)


@pytest.mark.parametrize("kind, chip", [("j-link", debug_chips.cortex_r5),
                                        ("no-ack", debug_chips.CortexM4)])
def test_a_wrap_during_a_call_field_case_8(kind, chip):
    with Probe(kind, chip()) as probe:
        unit = probe.core.unit

        def wind_forward(request):
            if request == "c" and ENTRY in probe.breakpoints:
                if probe.is_cortex_m:
                    unit.words[unit.CYCCNT] = 0xFFFFFD00
                else:
                    unit.values[31] = 0xFFFFFD00
        probe.meddle = wind_forward
        assert spread(calls(probe, "cycles")["cycles"]) == ("ok", 3, 1000, 1000)


@pytest.mark.parametrize("how", [["--duration", "10ms"], ["--function", hex(ENTRY)]])
def test_a_core_that_counts_while_halted_field_case_13(how):
    with Probe("j-link", debug_chips.cortex_r5()) as probe:
        probe.core.counts_while_halted, probe.cycles_per_halted_request = True, 5000
        count = stat(probe, "cycles", *how)["cycles"]
        assert count["status"] == "suspect" and "debugger held the core" in count["reason"]


@pytest.mark.parametrize("trouble", ["fault", "zeros", "hang-up"])
def test_a_missed_sample_field_case_12(trouble):
    with Probe("plain", debug_chips.cortex_a9_pair()) as probe:
        def spoil_second_sample(request):
            second = probe.requests.count("c") == 2
            probe.chip.debug_bus.trouble = {0x80091000: trouble} if second else {}
            if second and request == "\x03" and trouble == "hang-up" and probe.connections == 1:
                raise ConnectionError
        probe.meddle = spoil_second_sample
        samples = [each["cycles"] for each in stat(probe, "cycles", "--pmu", A9_PMU, "-I", "50",
                                                   "--duration", "1s")]
        assert {count["status"] for count in samples} == {"ok"}
        assert sum(count["value"] for count in samples) == 1000 * (probe.requests.count("c") - 1)
        assert trouble == "hang-up" or 2000 in [count["value"] for count in samples]


def test_a_reset_between_samples_field_case_6():
    with Probe("j-link", debug_chips.cortex_r5()) as probe:
        probe.meddle = lambda request: probe.chip.reset() if request == "\x03" else None
        count = stat(probe, "cycles", "--duration", "10ms")["cycles"]
        assert count["status"] == "suspect" and "state lost" in count["reason"]
        assert count["value"] <= 1000


def test_a_corrupt_packet_is_asked_for_again():
    with Probe("plain", debug_chips.CortexM4()) as probe:
        # The stand-in sends the good one at once, without waiting for the request.
        probe.meddle = lambda request: ([frame("12345678")[:-2] + b"00", *probe.answer(request)]
                                        if request[0] == "m" else None)
        assert spread(calls(probe, "cycles")["cycles"]) == ("ok", 3, 1000, 1000)
        assert probe.connections == 1


def test_a_core_that_stops_by_itself():
    with Probe("no-ack", debug_chips.CortexM4()) as probe:
        probe.meddle = lambda request: ["T0b"] if request == "c" else None
        assert "stopped by itself at 0x8104" in complaint(calls(probe, "cycles", status=3))
        assert not probe.breakpoints


def with_gdb_port(server):
    server.commands = ("gdb_port 0", "gdb_memory_map disable", *server.commands)
    return server


def gdb_target(server):
    return "gdb:127.0.0.1:" + re.search(r"port (\d+) for gdb", server.log())[1]


@pytest.mark.parametrize("make, chip, events", [(openocd.cortex_r5, "cortex-r5", "cycles,r8"),
                                                (openocd.stm32f4, "cortex-m4", "cycles")])
def test_real_openocd(make, chip, events):
    with with_gdb_port(make()) as server:
        core = server.chip.cores[0]
        before = core.unit.state()
        process = start_pmukit("stat", "--target", gdb_target(server), "-e", events, "--format",
                               "json", "--clock-hz", "1MHz")
        openocd.wait_for(lambda: process.poll() is not None or core.unit.state() != before
                         and not core.halted, "counting")
        server.chip.run(10_000)
        process.terminate()
        output, said = process.communicate(timeout=120)
        record, = records(output) or [said]
        assert record["chip"] == chip and not record.get("emulated")
        assert [(count["status"], count["value"]) for count in record["counts"]] == [
            ("ok", 10_000), ("ok", 5_000)][:len(record["counts"])]
        assert not core.halted and core.unit.state()[-1] == before[-1]


def test_real_openocd_gives_zeros_for_a_failed_read_field_case_12():
    with with_gdb_port(openocd.stm32f4()) as server:
        line = complaint(pmukit("stat", "--target", gdb_target(server), "--duration", "10ms",
                                "--pmu", "dmc620@0x50000000", "-e", "clk_cycle_count", status=3))
        assert "OpenOCD cannot read memory at 0x5000" in line
