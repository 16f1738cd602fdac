"""The library for other cores and with other compilers."""
import pytest

from support import ROOT, counts, firmware, records, run

HEADERS = sorted(path.name for path in (ROOT / "include" / "pmukit").glob("*.h"))
FREESTANDING = ("core", "catalogue", "drivers", "routes/native")


@pytest.mark.parametrize("board", ["r52", "m4", "m55", "ppc750", "e500", "xscale"])
def test_the_examples_link_with_no_libc(board, tmp_path):
    for name in ("first_region", "control_loop"):
        elf = firmware.build(board, tmp_path / name, f"examples/{name}.c")
        assert run("readelf", "-sW", elf).stdout.count(" UND ") == 1  # the null symbol


def test_the_whole_library_needs_no_libc_float_or_mutable_data():
    archive = firmware.library("r5-thumb", "-Os")
    symbols = [line.split()[-2:] for line in run("arm-none-eabi-nm", archive).stdout.splitlines()
               if " " in line]
    defined = {name for kind, name in symbols if kind != "U"}
    integer_helpers = {"__aeabi_uldivmod", "__aeabi_ldivmod", "__popcountsi2"}
    assert {name for kind, name in symbols if kind == "U"} - defined <= integer_helpers
    assert [name for kind, name in symbols if kind in "bBdD"] == []


def test_clang_builds_firmware_from_a_plain_list_of_files(tmp_path):
    sources = [path for folder in FREESTANDING for path in (ROOT / "src" / folder).glob("*.c")]
    run("clang", "--target=armv7r-none-eabi", "-mcpu=cortex-r5", "-mfloat-abi=soft", "-std=c99",
        "-Os", "-ffreestanding", "-ffunction-sections", "-fdata-sections", "-Wall", "-Werror",
        "-DPMUKIT_CHIP=cortex_r5", f"-I{ROOT}/include", f"-I{ROOT}/src", "-c", *sources,
        cwd=tmp_path, timeout=850)
    elf = firmware.build("r5", tmp_path / "test.elf", "tests/firmware/regions.c",
                         *tmp_path.glob("*.o"), with_library=False)
    found = {record["name"]: counts(record) for record in records(firmware.emulate("r5", elf))}
    assert [found[name]["instructions"]["max"] for name in ("empty", "loop", "middle")] == [
        0, 2001, 2022]


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize("compiler", ["gcc -xc -std=c99", "g++ -xc++ -std=c++11"])
def test_each_header_stands_alone(header, compiler):
    run(*compiler.split(), "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only",
        f"-I{ROOT}/include", "-", input=f"#include <pmukit/{header}>\n")
