"""The core's own tests again, as firmware builds them: C99, 32-bit words, big-endian."""
import re

import pytest

from support import ROOT, run

COMPILE = ["powerpc-linux-gnu-gcc", "-std=c99", "-O1", "-DPMUKIT_CHIP=none",
           '-DPMUKIT_COMPILER_HEADER="compiler.h"', "-ffunction-sections",
           *(f"-I{ROOT / folder}" for folder in ("include", "src", "tests", "tests/cross"))]
PROGRAMS = sorted((ROOT / "tests" / "core").glob("test_*.c"))


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("core")
    others = ["src/hosted/platform.c", "tests/models/bench.c", "tests/models/plain_unit.c"]
    run(*COMPILE, "-c", *(ROOT / "src" / "core").glob("*.c"), *(ROOT / name for name in others),
        cwd=folder, timeout=600)
    return list(folder.glob("*.o"))


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda path: path.stem)
def test_core_on_big_endian_powerpc(source, objects, tmp_path):
    run(*COMPILE, source, *objects, "-static", "-Wl,--gc-sections", "-lm", "-o", tmp_path / "test")
    passed = re.findall(r"^passed (\w+)", run("qemu-ppc", tmp_path / "test").stdout, re.M)
    assert passed == re.findall(r"^TEST\((\w+)\)", source.read_text(), re.M) != []
