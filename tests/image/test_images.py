"""Firmware in Rust, and firmware that runs from another address than it was linked for."""
import os
import shutil

import pytest

from support import counts, firmware, openocd, pmukit, records, run
from support.gdb import Qemu, calls_elf, complaint, function_command, measure
from support.profiles import at_least, gather_stacks, profile, rows_of
from support.running_chip import FLASH, RunningChip, workload

RUSTC = shutil.which("rustc", path=os.defpath) or "rustc"


@pytest.mark.parametrize("mangling", ["", "-C symbol-mangling-version=v0"])
def test_rust_functions_are_found_by_their_paths_field_case_57(tmp_path, mangling):
    run(RUSTC, *f"--target armv7r-none-eabi --crate-type lib --emit obj -O -g {mangling}".split(),
        firmware.ROOT / "tests/image/motor.rs", "-o", tmp_path / "motor.o",
        env={**os.environ, "RUSTC_BOOTSTRAP": "1"})
    (tmp_path / "spin.c").write_text('#include "firmware/known_loop.h"\n'
                                     "int spin(int value) { KNOWN_LOOP(100); return value; }")
    elf = firmware.build("r5", tmp_path / "fw.elf", tmp_path / "motor.o", tmp_path / "spin.c",
                         flags="-Wl,--no-enum-size-warning,-z,noexecstack", with_library=False)
    with Qemu("r5", elf=elf) as qemu:
        for name, spins in [("motor::dsp::lowpass", 2), ("lowpass", 2), ("step", 4),
                            ("Gain::step", 4), ("motor::dsp::Gain::settle", 3),
                            ("<motor::dsp::Gain as motor::dsp::Step>::step", 4)]:
            assert 202 * spins < measure(qemu, name, calls=1)["instructions"]["value"] < 208 * spins
        every = pmukit(*function_command(qemu.target, elf, "motor::*", "instructions", 1)).stdout
        assert sorted(each["name"].rpartition(":")[2] for each in records(every)) == [
            "lowpass", "settle", "step"]
        said = complaint(pmukit(*function_command(qemu.target, elf, "motor::dsp::lowpas", "cycles"),
                                status=2))
    assert "did you mean motor::dsp::lowpass?" in said and "#[inline(never)]" in said


@pytest.mark.parametrize("origin, offset", [(FLASH + 0x10000, "0x70000"),
                                            (FLASH + 0x80000, "-0x70000")])
def test_an_image_in_another_slot_field_case_58(origin, offset):
    """Its data stays in RAM, where it was linked."""
    chip = RunningChip(workload(origin=origin), offset=int(offset, 16))
    with openocd.running(chip) as server:
        command = function_command(server.gdb_target, chip.elf, "work", "cycles")
        assert complaint(pmukit(*command, status=2)).endswith(f"give --elf-offset {offset}")
        said = pmukit(*command, "--elf-offset", "0x100", status=2)
        assert complaint(said).endswith(f"give --elf-offset {offset}")
        record, = records(pmukit(*command, "--elf-offset", offset).stdout)
        assert counts(record)["cycles"]["value"] == 3 * 2001

        assert "--elf-offset" in pmukit("profile", "--target", server.target, "--elf", chip.elf,
                                        status=2).stderr
        rows = rows_of(profile("csv", "--target", server.target, "--elf", chip.elf, "--elf-offset",
                               offset, "--duration", "300ms").stdout)
        assert "work" in rows and not any(name.startswith("[") for name in rows)
        stacks = gather_stacks(at_least(10), server.gdb_target, chip.elf, "--elf-offset", offset,
                               seconds="300ms")
        assert all(stack.startswith("main;task_a") for stack in stacks)


@pytest.mark.parametrize("offset, reason", [
    ("70000", "such as 0x70000"), ("0x7001", "even number"), ("slot1", "such as 0x70000"),
    ("", "such as 0x70000"), ("-0x10", "beyond the address space"),
    ("0xfffffff0", "beyond the address space")])
def test_an_offset_that_makes_no_sense(tmp_path, offset, reason):
    command = ["stat", "--target", f"gdb:{tmp_path}/none", "--elf-offset", offset]
    assert reason in complaint(pmukit(*command, "--elf", calls_elf("r5"), status=2))
    assert "add --elf" in complaint(pmukit(*command, "--duration", "1s", status=2))
