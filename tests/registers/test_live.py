"""pmukit decode --target: live registers, over each kind of route, and none of them changed."""
import json
import re
import struct

import pytest

from support import ROOT, firmware, openocd, pmukit
from support.gdb import Qemu

PMCR, PMCNTENSET, TYPE_0 = 0xE04, 0xC00, 0x400


def decoded(*arguments):
    lines = pmukit("decode", "--format", "json", *arguments).stdout.splitlines()
    return {(each["register"], each.get("counter")): each for each in map(json.loads, lines)}


def event_of(register):
    return next(field.get("portable") or field.get("event") for field in register["fields"]
                if field["name"] == "EVENT")


def test_a_mapped_pmu_is_read_as_it_stands():
    with openocd.zynq() as server:
        core = server.chip.cores[0]
        core.unit.words.update({PMCR: 1, PMCNTENSET: 1 << 31 | 1 << 2, TYPE_0 + 8: 0x03})
        server.chip.run(7000)
        found = core.unit.state()
        text = pmukit("decode", "--target", server.target).stdout
        named = pmukit("decode", "--target", server.target, "pmevtyper2", "PMCR=0x8").stdout
        assert (core.unit.state(), core.halts) == (found, 0)
    assert re.search(r"core.PMCNTENSET +0x80000004 +enable counters: C \(The cycle counter\); P 2",
                     text)
    assert re.search(r"core.PMEVTYPER2 +0x00000003 .*EVENT 3: l1d-misses", text)
    assert re.search(r"core.PMCCNTR +0x00001B58 +the cycle counter: 7000", text)
    assert "core.PMEVTYPER2 = 0x00000003" in named and "core.PMCR = 0x00000008" in named


def test_registers_behind_the_selector_are_read_for_each_counter(tmp_path):
    elf = firmware.build("r5", tmp_path / "owner.elf", "tests/firmware/owns_the_pmu.c",
                         with_library=False)
    with Qemu("r5", elf=elf) as qemu:
        with qemu.debugger() as debugger:
            debugger.run_to(qemu.symbols["idle"])
        registers = decoded("--target", qemu.target)
        text = pmukit("decode", "--target", qemu.target).stdout
        refusal = pmukit("decode", "--target", qemu.target, "PMSWINC", status=2).stderr
    assert registers["PMCNTENSET", None]["value"] == 0x80000007
    assert [event_of(registers["PMXEVTYPER", counter]) for counter in range(3)] == [
        "instructions", "SW_INCR", "instructions"]
    assert registers["PMXEVCNTR", 1]["value"] == 5
    assert "does not read PMSWINC" in refusal
    manual = (ROOT / "docs" / "registers.md").read_text()
    shown = re.search(r"decode --target gdb:.*?\n(.*?)```", manual, re.S)[1].splitlines()
    assert set(shown) - set(text.splitlines()) == {"..."}, text


@pytest.mark.parametrize("kind, order, offset, value, line", [
    ("dmc620", "<", 0xA10 + 0x10, 0x12 << 2 | 1, r"COUNTER0_CONTROL +0x0+49 .*EVENT 18: .*rdwr"),
    ("qoriq", ">", 0x30, 123 << 16, r"PMLCA2 +0x007B0000 .*EVENT 123: C2:59"),
])
def test_units_in_memory_are_read_and_not_written(tmp_path, kind, order, offset, value, line):
    memory = bytearray(8192)
    struct.pack_into(order + "I", memory, 0x1000 + offset, value)
    (tmp_path / "memory").write_bytes(memory)
    done = pmukit("decode", "--target", f"mem:{tmp_path}/memory", "--pmu", f"{kind}@0x1000")
    assert re.search(line, done.stdout) and not done.stderr
    assert (tmp_path / "memory").read_bytes() == memory


def test_a_register_without_a_value_needs_a_target():
    assert "give --target to read it" in pmukit("decode", "--chip", "cortex-r5", "PMCR",
                                                status=2).stderr


@pytest.mark.parametrize("value, locked", [(0, 0), (1, 0), (3, 1)])
def test_a_lock_is_called_locked_only_when_it_is(value, locked):
    fields = decoded("--chip", "cortex-m4", f"DWT_LSR={value}")["DWT_LSR", None]["fields"]
    assert {field["name"]: field["value"] for field in fields}["SLK"] == locked
