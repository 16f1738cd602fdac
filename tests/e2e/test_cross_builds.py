"""Builds for other machines and with other compilers."""
import pytest

from support import BUILD, ROOT, counts, firmware, records, run

HEADERS = sorted(path.name for path in (ROOT / "include" / "pmukit").glob("*.h"))
FREESTANDING = ("core", "catalogue", "drivers", "routes/native")


@pytest.mark.parametrize("cross, emulator", [
    ("aarch64-linux-gnu-", "qemu-aarch64"),
    ("arm-linux-gnueabihf-", "qemu-arm"),
    ("powerpc-linux-gnu-", "qemu-ppc")])
def test_a_static_command_is_small_and_runs(cross, emulator):
    run("make", "-C", ROOT, "static", f"CROSS={cross}", f"BUILD={BUILD}", "JOBS=1",
        "CMAKE_FLAGS=-DPMUKIT_WERROR=ON", timeout=850)
    binary = BUILD / f"{cross}static" / "pmukit"
    assert binary.stat().st_size < 1_500_000
    encoded = run(emulator, binary, "encode", "--chip", "p1013", "-e", "l1i-misses").stdout
    assert "0x003c0000" in encoded.lower()
    assert "PMUKIT_JSON" in run(emulator, binary, "report", "-", status=2).stderr


def test_the_command_builds_without_linux(tmp_path):
    run("cmake", "-S", ROOT, "-B", tmp_path, "-DPMUKIT_LINUX=OFF", "-DPMUKIT_WERROR=ON",
        "-DCMAKE_BUILD_TYPE=None")
    run("cmake", "--build", tmp_path, timeout=850)
    assert "PMUKIT_LINUX" in run(tmp_path / "pmukit", "stat", "true", status=2).stderr
    assert "p1013" in run(tmp_path / "pmukit", "list", "--chips").stdout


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
