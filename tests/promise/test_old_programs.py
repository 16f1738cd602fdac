"""Programs that were written for release 1.0, with today's library: compiled again, and as they
were compiled against its headers. tests/builds/test_install.py has those for Linux."""
import re
import struct
from dataclasses import replace

import pytest
from elftools.elf.elffile import ELFFile

from support import ROOT, counts, firmware, openocd, pmukit, records, run
from support.releases import FIRST, assert_known_results
from support.running_chip import RunningChip, build_for_flash

EXAMPLES = FIRST / "examples"
HEADERS = sorted(path.relative_to(FIRST) for path in FIRST.glob("include/**/*.h"))


def includes(tree):
    return [f"-I{tree}/include{folder}"
            for folder in ("", "/compat/mon", "/compat/iop310", "/compat/pmc")]


@pytest.fixture(params=[FIRST, ROOT], ids=["its headers", "today's headers"])
def output(request, tmp_path):
    """Builds an example with 1.0's start-up files, and runs it."""
    def build_and_run(name, source, *more, library=None, **options):
        board = firmware.BOARDS[name]
        board = replace(board, script=EXAMPLES / "boards/ram.ld", files=" ".join(
            str(EXAMPLES / "boards" / each) for each in board.files.split()))
        libraries = [firmware.library(name, target=library)] if library else []
        elf = firmware.build(board, tmp_path / "fw.elf", EXAMPLES / source, *libraries,
                             flags=" ".join([*includes(request.param), f"-I{EXAMPLES}"]))
        return firmware.emulate(name, elf, *more, **options)
    return build_and_run


@pytest.mark.parametrize("board", ["r5", "a53", "rv32"])
def test_the_first_region(output, board):
    # 1000 steps of a load, an add, a store and the loop's own two or three instructions.
    row = re.search(r"region work.*\n.*\n +instructions +(\d+) +\1 +\1 +1\n",
                    output(board, "first_region.c"))
    assert 4000 <= int(row[1]) <= 7100


def test_the_control_loop(output):
    assert "budget 5000, overruns 3\n" in output("r5", "control_loop.c")


def test_the_gates_pipeline(output):
    found = {each["name"]: counts(each)["instructions"]
             for each in records(output("r5", "gate/pipeline.c"))}
    assert (found["filter"]["status"], found["filter"]["samples"]) == ("ok", 20)
    assert 64 * 32 * 4 < found["filter"]["min"] == found["filter"]["max"] < 64 * 32 * 12


def test_the_load_meter(output):
    shown = output("rv32", "load_riscv.c", icount="4,sleep=off")
    assert shown.count("load is above 25%") == 1 and re.search(r"load: last 30\.\d\d%", shown)


def test_mon(output):
    shown = output("ppc750", "compat/mon.c", 16, library="pmukit-mon")
    _, cycles, instructions = map(int, re.findall(r"\d+", re.search(r"^loop.*", shown, re.M)[0]))
    assert cycles == pytest.approx(16 * instructions, rel=0.001) and instructions > 500_000


def test_the_iop310s_monitor(output):
    shown = output("xscale", "compat/iop310.c", 50000, library="pmukit-iop310")
    stamp, *counted = [int(line, 16) for line in shown.split()]
    # In each instruction the time stamp gains 50,000 and counter n gains n.
    assert stamp > 0 and counted == pytest.approx([n * stamp / 50000 for n in range(1, 15)],
                                                  rel=0.01)


@pytest.mark.parametrize("board, events", [
    ("r5", "cycles,instructions,core/r08/,core/r11/"), ("rv32", "cycles,instructions"),
    ("a53", "cycles,instructions" + ",core/r08/" * 5), ("m0", "cycles"),
    ("e500", "cycles,instructions,core/r2/")], ids=["r5", "rv32", "a53", "m0", "e500"])
def test_the_memory_that_its_macros_gave_is_enough(board, events, tmp_path):
    elf = firmware.build(board, tmp_path / "fw.elf", "tests/promise/memory.c",
                         flags=f"-I{FIRST}/include '-DEVENTS=\"{events}\"'")
    assert firmware.emulate(board, elf) == "000\n"


def test_the_live_area_that_its_macro_gave_is_enough(tmp_path):
    elf = build_for_flash(tmp_path / "fw.elf", FIRST / "firmware.c", flags=f"-I{FIRST}/include")
    chip = RunningChip(elf, hz=0)
    chip.run(3_000_000)
    with openocd.running(chip) as server:
        chip.hz = 500_000
        assert_known_results("1.0", pmukit("stat", "--target", server.target, "--elf", elf,
                                           "--format", "json", "--timeout", "60s").stdout)


@pytest.mark.parametrize("tree", [FIRST, ROOT], ids=["its headers", "today's headers"])
@pytest.mark.parametrize("version", [10, 11])
def test_freertos_firmware_has_its_known_counts(tree, version, tmp_path):
    wakes, irq_period, tick_period = 40, 20011, 25000
    elf = build_for_flash(
        tmp_path / "fw.elf", "tests/promise/freertos_tasks.c", "tests/rtos/kernel/kernel.c",
        flags=f"-I{tree}/include -I{ROOT}/examples/freertos -I{ROOT}/tests/rtos/kernel "
              f"-DKERNEL_VERSION={version} -DconfigUSE_IDLE_HOOK=0 "
              "-DconfigNUM_THREAD_LOCAL_STORAGE_POINTERS=3")
    chip = RunningChip(elf, hz=0)
    chip.cores[0].irq_period = irq_period
    chip.run(1_200_000)
    report = b"".join(struct.pack("<I", chip.variable("report", word))
                      for word in range(chip.sizes["report"] // 4))
    found = {each.get("name", each["scope"]): counts(each)["cycles"]
             for each in records(report.decode())}
    total, step, kernel = (found.pop(name) for name in ("total", "step", "kernel"))
    assert found.keys() == {"control", "logger", "IDLE", "device", "(other)"}
    assert {each["status"] for each in (total, step, *found.values())} == {"ok"}
    assert total["value"] == pytest.approx(wakes * irq_period, abs=irq_period)
    # A cycle is an instruction, and a loop of n rounds has 2n + 1. Accounts have the hooks' too.
    assert (step["samples"], step["min"]) == (wakes, 4001)
    assert found["device"]["samples"] == wakes
    assert 501 < found["device"]["min"] == found["device"]["max"] < 650
    assert wakes * 4001 < found["control"]["value"] < wakes * 4600
    assert 300_001 < found["logger"]["value"] < 316_000
    assert sum(each["value"] or 0 for each in (kernel, *found.values())) == pytest.approx(
        total["value"], rel=0.001)
    # Only version 11 traces its tick.
    assert kernel.get("samples", 0) == (total["value"] // tick_period if version == 11 else 0)


STRICT = ("-Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Wcast-align -Wundef "
          "-Wredundant-decls")


@pytest.mark.parametrize("tree", [FIRST, ROOT], ids=["its headers", "today's headers"])
@pytest.mark.parametrize("language", ["-xc -std=c99 -Wdeclaration-after-statement -Wc++-compat",
                                      "-xc -std=gnu89", "-xc++ -std=c++98", "-xc++ -std=c++20"])
def test_a_build_with_strict_warnings_gets_no_new_one(tree, language):
    headers = "".join(f"#include <pmukit/{path.name}>\n" for path in FIRST.glob("include/pmukit/*"))
    run("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-ffreestanding", f"-I{tree}/include",
        *STRICT.split(), *language.split(), "-fsyntax-only", "-", input=headers)


def test_its_event_file_is_read():
    listed = pmukit("list", "--chip", "p1022", "--events-file", EXAMPLES / "board.events",
                    "--format", "names").stdout
    assert {"l2_hits", "l2_misses"} <= set(listed.split())


def declarations(tree, header, compiler, folder):
    """What a compiled program has in it of a header: constants, prototypes and layouts."""
    command = [*compiler.split(), *includes(tree), "-include", tree / header, "-xc", "/dev/null"]
    # The storage index is spelt differently today; freertos_tasks.c checks its value.
    found = set(re.findall(r"^#define (?!PMK_VERSION |PMK_FREERTOS_STORAGE_INDEX )"
                           r"(?:PMK|MON|PMC|IOP)\w+ .*",
                           run(*command, "-E", "-dM").stdout, re.M))
    run(*command, "-c", "-g", "-fno-eliminate-unused-debug-types", "-aux-info", folder / "calls",
        "-o", folder / "types.o")
    found |= set(re.findall(r"\*/ (extern .*)", (folder / "calls").read_text()))
    with open(folder / "types.o", "rb") as file:
        for unit in ELFFile(file).get_dwarf_info().iter_CUs():
            for entry in unit.iter_DIEs():
                if entry.tag in ("DW_TAG_member", "DW_TAG_enumerator"):
                    found.add(tuple(attribute.value for each in (entry.get_parent(), entry)
                                    for key, attribute in each.attributes.items()
                                    if key in ("DW_AT_name", "DW_AT_const_value",
                                               "DW_AT_data_member_location")))
    return found


@pytest.mark.parametrize("compiler", ["gcc", "arm-linux-gnueabihf-gcc -ffreestanding"])
def test_its_constants_prototypes_and_layouts_are_todays(compiler, tmp_path):
    for header in HEADERS:
        old, new = (declarations(tree, header, compiler, tmp_path) for tree in (FIRST, ROOT))
        assert old and old - new == set(), header


def test_its_block_of_exported_symbols_is_unchanged():
    released, today = ((tree / "libpmukit.map").read_text() for tree in (FIRST, ROOT / "src"))
    assert released[released.index("PMUKIT_1.0"):] in today
