"""The command for other machines."""
import re
import shutil
import socket

import pytest

from support import BUILD, ROOT, run
from support.linux import needs_perf
from support.profiles import WORKLOAD, rows_of


def static_command(cross):
    run("make", "-C", ROOT, "static", f"CROSS={cross}", f"BUILD={BUILD}",
        "CMAKE_FLAGS=-DPMUKIT_WERROR=ON", timeout=850)
    return BUILD / f"{cross}static" / "pmukit"


@pytest.mark.parametrize("cross, emulator", [
    ("aarch64-linux-gnu-", "qemu-aarch64"),
    ("arm-linux-gnueabihf-", "qemu-arm"),
    ("powerpc-linux-gnu-", "qemu-ppc")])
def test_a_static_command_is_small_and_runs(cross, emulator):
    binary = static_command(cross)
    assert binary.stat().st_size < 1_500_000
    encoded = run(emulator, binary, "encode", "--chip", "p1013", "-e", "l1i-misses").stdout
    assert "0x003c0000" in encoded.lower()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        target = f"openocd:localhost:{deaf.getsockname()[1]}"
        assert "refused" in run(emulator, binary, "stat", "--target", target, status=3).stderr
    assert "PMUKIT_JSON" in run(emulator, binary, "report", "-", status=2).stderr


@needs_perf()
def test_a_static_command_counts_and_profiles():
    binary = static_command("")
    assert "page-faults" in run(binary, "stat", "-e", "page-faults", "true").stderr
    taken = run(binary, "profile", "-e", "page-faults", "--format", "csv", "-o", "-", WORKLOAD,
                "faults", "50", "100").stdout
    assert rows_of(taken)["three_tenths"]["self_samples"] == 1500


def test_the_command_builds_without_linux(tmp_path):
    run("cmake", "-S", ROOT, "-B", tmp_path, "-DPMUKIT_LINUX=OFF", "-DPMUKIT_WERROR=ON",
        "-DCMAKE_BUILD_TYPE=None")
    run("cmake", "--build", tmp_path, timeout=850)
    assert "PMUKIT_LINUX" in run(tmp_path / "pmukit", "stat", "true", status=2).stderr
    assert "p1013" in run(tmp_path / "pmukit", "list", "--chips").stdout


def test_adding_a_chip_as_the_manual_says(tmp_path):
    page = (ROOT / "docs/architecture.md").read_text()
    copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".git", "build"))
    (copy / "src/catalogue/my_core.c").write_text(re.search(r"```c\n(.*?)```", page, re.S)[1])
    with open(copy / "src/catalogue/chips.def", "a") as chips:
        chips.write("CHIP(my_core)\n")
    run("make", "-C", copy, "BUILD=build", "CMAKE_FLAGS=-DCMAKE_BUILD_TYPE=None", timeout=850)
    listed, encoded = (run(copy / "build/pmukit", *command.split(), cwd=copy).stdout
                       for command in re.findall(r"`build/pmukit (.*?)`", page))
    assert "STALL_EXAMPLE" in listed and "0x080000C0" in encoded
