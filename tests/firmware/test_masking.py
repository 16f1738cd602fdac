"""Masking by priority, on QEMU's Cortex-M4."""
from dataclasses import replace

import pytest

from support import ROOT, firmware, run

M4 = firmware.BOARDS["m4"]


def latencies(board, tmp_path):
    elf = firmware.build(board, tmp_path / "test.elf", "tests/firmware/cortex_m_latency.c")
    # An instruction takes 64 ns, and a step of SysTick 40.
    lines = firmware.emulate(board, elf, icount=6).splitlines()
    return {name: int(value, 16) for name, value in map(str.split, lines)}


def test_interrupts_above_the_ceiling_are_never_delayed(tmp_path):
    found = latencies(replace(M4, flags=M4.flags + " -DPMUKIT_BASEPRI=0x40"), tmp_path)
    assert found["above"] <= found["alone"] + 1 < 16
    assert found["at"] > found["alone"] + 30
    assert (found["looser"], found["stricter"], found["through"]) == (0x80, 0x20, 0)


def test_with_no_ceiling_every_interrupt_is_masked(tmp_path):
    found = latencies(M4, tmp_path)
    assert found["above"] > found["alone"] + 30


@pytest.mark.parametrize("core, ceiling, advice", [
    ("cortex-m4", 5, "level 5 of 16 is 0x50"), ("cortex-m4", 0x100, "0x20 to 0xFF"),
    ("cortex-m0", 0x40, "has BASEPRI"), ("cortex-m23", 0x40, "has BASEPRI"),
    ("cortex-r5", 0x40, "has BASEPRI")])
def test_a_ceiling_that_would_mask_nothing_does_not_compile(core, ceiling, advice):
    assert advice in run(M4.compiler, f"-mcpu={core}", "-ffreestanding", "-fsyntax-only", "-xc",
                         "-DPMUKIT_CHIP=arm", f"-DPMUKIT_BASEPRI={ceiling}", f"-I{ROOT}/src",
                         ROOT / "src/port/port.h", status=1).stderr
