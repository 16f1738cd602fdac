"""pmukit doctor through real OpenOCD and QEMU, and the same self-test inside firmware."""
import re

import pytest

from support import ROOT, firmware, openocd, pmukit
from support.debug_chips import cortex_a53
from support.doctor import findings
from support.gdb import Qemu

PMCR, PMCNTENSET, AUTHSTATUS, LAR = 0xE04, 0xC00, 0xFB8, 0xFB0


def examine(server, *arguments, status=0, hz=1_000_000):
    """Also checks that the unit and the core are left as found."""
    core = server.chip.cores[0]
    core.hz, found = hz, core.unit.state()
    done = pmukit("doctor", "--target", server.target, "--format", "json", *arguments,
                  status=status)
    assert (core.unit.state(), core.halted) == (found, False)
    return done.stdout


@pytest.fixture
def a53():
    with openocd.debug_bus_only(cortex_a53()) as server:
        server.unit = server.chip.cores[0].unit
        yield server


def ignore_writes(unit, offset):
    write = unit.write
    unit.write = lambda at, *rest: at == offset or write(at, *rest)


def test_a_sound_core_with_a_lock_and_counters_in_use_field_case_3(a53):
    a53.unit.words.update({PMCR: 1, PMCNTENSET: 0x80000006, 0x404: 0x03, 0x408: 0x10})
    a53.unit.values[31] = 1 << 40
    a53.unit.locked = True
    report = examine(a53)
    assert findings(report, "ok")["unit"].startswith("Cortex-A53 with counters 0-5,31")
    assert findings(report, "ok")["counters"].startswith("counters 0,3-5,31: seen to count")
    assert findings(report, "warning")["in-use"].startswith("counters 1-2: in use")
    assert list(findings(report, "note")) == ["lock", "in-use"]
    assert a53.unit.values[31] > 1 << 40 and a53.chip.cores[0].halts == 0


def test_no_counter_is_free(a53):
    a53.unit.words.update({PMCR: 1, PMCNTENSET: 0x3F})
    assert list(findings(examine(a53, status=1), "problem")) == ["in-use"]


def test_a_lock_that_stays_shut_field_case_1(a53):
    a53.unit.locked = True
    ignore_writes(a53.unit, LAR)
    assert "stays shut" in findings(examine(a53, status=1), "problem")["lock"]


def test_one_counter_never_moves_field_case_4(a53):
    add = a53.unit.add
    a53.unit.add = lambda counter, steps: counter == 4 or add(counter, steps)
    report = examine(a53, status=1)
    assert findings(report, "problem")["stuck"].startswith("counter 4: never moved")
    assert findings(report, "ok")["counters"].startswith("counters 0-3,5,31")


@pytest.mark.parametrize("status, causes", [(0x08 | 0xC0, ["authentication"]),
                                            (0x0C | 0x80, ["secure-state"]),
                                            (0, ["authentication", "secure-state"])])
def test_cycles_count_and_events_do_not_field_case_5(a53, status, causes):
    add = a53.unit.add
    a53.unit.add = lambda counter, steps: counter != 31 or add(counter, steps)
    a53.unit.fixed[AUTHSTATUS] = status
    report = examine(a53, status=1)
    assert "cycles: counted" in findings(report, "ok")["self-test"]
    assert list(findings(report, "problem")) == causes


def test_a_dwt_with_trace_off_field_case_2():
    with openocd.stm32f4() as server:
        server.chip.cores[0].unit.words[0xEDFC] = 0
        report = examine(server)
    assert "cycles: counted" in findings(report, "ok")["self-test"]
    assert "TRCENA is clear" in findings(report, "note")["trcena"]


def test_an_r5_is_halted_only_when_allowed_and_a_dead_server_is_no_verdict():
    with openocd.cortex_r5() as server:
        assert "--halt" in pmukit("doctor", "--target", server.target, status=2).stderr
        assert server.chip.cores[0].halts == 0
        report = examine(server, "--halt")
        assert server.chip.cores[0].debug.violations == []
    assert findings(report, "ok")["counters"].startswith("counters 0-2,31: seen to count")
    assert not pmukit("doctor", "--target", server.target, status=3).stdout


@pytest.mark.parametrize("board, icount, problems", [
    ("r5", 0, []), ("a53", 0, []), ("r5", None, ["icount"]), ("a53", None, ["icount"]),
    ("rv64", 0, []), ("rv64", None, ["icount"]), ("m4", 0, ["stuck"])])
def test_qemu_through_its_gdb_stub_field_case_28(board, icount, problems):
    with Qemu(board, icount=icount) as machine:
        before = machine.snapshot()
        report = pmukit("doctor", "--target", machine.target, "--format", "json",
                        status=len(problems)).stdout
        assert list(findings(report, "problem")) == problems
        assert machine.snapshot() == before
        if board in ("r5", "a53"):
            assert "cache and branch events do not count" in findings(report, "warning")["emulator"]
            with machine.debugger() as debugger:
                assert debugger.register("pc") == machine.symbols["main"]


def self_test(folder, board, *extra, source="tests/firmware/self_test.c", **options):
    elf = firmware.build(board, folder / "self_test.elf", source)
    return firmware.emulate(board, elf, *extra, **options).splitlines()


def test_the_self_test_in_firmware(tmp_path):
    lines = self_test(tmp_path, "r5")
    assert "emulator" in lines.pop(3)
    assert lines == [f"core: {what}: ok" for what in (
        "Cortex-R5", "cycles", "instructions", "counter 0", "counter 1", "counter 2", "counter 31")]
    assert "-icount" in self_test(tmp_path, "r5", icount=None, status=1)[2]


def test_the_manuals_example(tmp_path):
    source, printed = re.search(r"```c\n(.*?)```.*```text\n(.*?)```",
                                (ROOT / "docs" / "doctor.md").read_text(), re.DOTALL).groups()
    (tmp_path / "example.c").write_text(source)
    assert self_test(tmp_path, "r5", source=tmp_path / "example.c") == printed.splitlines()


def test_the_self_test_in_the_secure_state_field_case_5(tmp_path):
    lines = self_test(tmp_path, "a15", "-M", "secure=on", status=1)
    assert lines[1] == "core: cycles: ok" and "secure state" in lines[2]
