"""Hooks run in handlers that save no floating-point registers, so the library may touch none."""
import re
from dataclasses import replace

import pytest

from support import firmware, run


def with_fpu(name, fpu):
    board = firmware.as_board(name)
    return replace(board, flags=f"{board.flags} -mfpu={fpu} -mfloat-abi=hard")


@pytest.mark.parametrize("board, optimise", [
    (with_fpu("m4", "fpv4-sp-d16"), "-O2 -flto"),
    (with_fpu(firmware.lean("r5", 4), "vfpv3-d16"), "-Og")], ids=["full m4 lto", "lean r5"])
def test_the_library_uses_no_floating_point_register(board, optimise, tmp_path):
    elf = firmware.build(board, tmp_path / "test.elf", "tests/firmware/both_builds.c",
                         optimise=optimise)
    code = run("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", elf).stdout
    # What the linker puts in line in the program's own function follows that function's options.
    code = re.sub(r"<main>:\n(.+\n)*", "", code)
    assert "<pmk_end" in code and not re.findall(r":\tv[a-z]+.*", code)
