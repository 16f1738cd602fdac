"""Firmware built as vendors' project generators do it, without CMake."""
import re
from collections import Counter

import pytest

from support import ROOT, counts, firmware, records, run

DOCUMENTED_FOLDERS = ("core", "catalogue", "drivers", "routes/native", "compat/mon",
                      "compat/iop310")
SOURCES = [path for folder in DOCUMENTED_FOLDERS for path in (ROOT / "src" / folder).glob("*.c")]
CHIPS = re.findall(r"^CHIP\((\w+)\)", (ROOT / "src/catalogue/chips.def").read_text(), re.M)
# By the first pattern that fits, the boards whose compilers can build for a chip.
BOARDS = {"cortex_m": ["m55"], ".*riscv|esp32": ["rv32"], "(ppc|rad)750": ["ppc750"],
          "e500|mpc|p10": ["e500"], "iop310": ["xscale"],
          "cortex_r82|cortex_a(35|5\\d|7\\d)|neoverse|arm|dmc620": ["a15", "a53"], "": ["a15"]}


def test_no_two_firmware_sources_share_a_name_even_where_case_is_ignored():
    names = Counter(path.name.lower() for path in SOURCES)
    assert len(names) > 50 and [name for name, uses in names.items() if uses > 1] == []


def test_the_documented_sources_link_with_all_objects_in_one_folder_field_case_37(tmp_path):
    """As in CubeMX's Makefile, the list of objects is made from the sources' base names, so a
    repeated name is both linked twice and missing once."""
    board = firmware.BOARDS["r5-thumb"]
    includes = ("include", "src", "include/compat/mon", "include/compat/iop310")
    run(board.compiler, *board.flags.split(), "-std=c99", "-ffreestanding", "-ffunction-sections",
        "-fdata-sections", "-DPMUKIT_CHIP=cortex_r5", *(f"-I{ROOT / name}" for name in includes),
        "-c", *SOURCES, cwd=tmp_path, timeout=600)
    objects = [tmp_path / f"{path.stem}.o" for path in SOURCES]
    elf = firmware.build(board, tmp_path / "test.elf", "tests/firmware/regions.c", *objects,
                         with_library=False)
    found = {record["name"]: counts(record) for record in records(firmware.emulate(board, elf))}
    assert found["loop"]["instructions"]["max"] == 2001


def make(rules, *words, **options):
    return run("make", "-s", "-f", "-", *words, input=f"include {ROOT}/pmukit.mk\n{rules}\n",
               timeout=600, **options)


def variable(name, *settings):
    return make(f"all:; @echo $({name})", *settings).stdout.split()


@pytest.fixture(scope="module")
def symbols(tmp_path_factory):
    """Gives what a source defines and needs. Only these differ by chip in that."""
    output = tmp_path_factory.mktemp("symbols") / "one.o"
    known = {}

    def of(source, board, chip):
        key = (source, board, chip) if re.search("/(native/|compat/|systick)", source) else source
        if key not in known:
            board = firmware.BOARDS[board]
            run(board.compiler, *board.flags.split(), "-ffreestanding", f"-DPMUKIT_CHIP={chip}",
                *(f"-I{each}" for each in (ROOT / "include", ROOT / "src",
                                           *(ROOT / "include/compat").iterdir())),
                "-c", source, "-o", output)
            listed = re.findall(r"(\w) (pmk_\w+)", run("nm", "-g", output).stdout)
            known[key] = ({name for kind, name in listed if kind != "U"},
                          {name for kind, name in listed if kind == "U"})
        return known[key]
    return of


def boards_for(chip):
    return next(boards for pattern, boards in BOARDS.items() if re.match(pattern, chip))


def check_sources(symbols, chip, *settings, wanted=()):
    sources = variable("PMUKIT_SOURCES", f"PMUKIT_CHIP={chip.replace('_', '-')}", *settings)
    spare = {source for source in sources if not re.search("/src/(core|compat)/|/lean_", source)}
    for board in boards_for(chip):
        found = {source: symbols(source, board, chip) for source in sources}
        needed = set(wanted).union(*(needs for _, needs in found.values()))
        missing = needed.difference(*(defines for defines, _ in found.values()))
        assert not missing, f"add the files that define these to {chip}'s row in pmukit.mk"
        spare -= {source for source, (defines, _) in found.items() if defines & needed}
    assert not spare, f"take these out of {chip}'s row in pmukit.mk"


@pytest.mark.parametrize("chip", CHIPS)
def test_the_makefile_gives_each_chip_all_that_it_needs_and_no_more(symbols, chip):
    check_sources(symbols, chip)


@pytest.mark.parametrize("chip", CHIPS)
def test_the_makefile_gives_each_chip_the_lean_source_of_its_binding(chip):
    board = firmware.BOARDS[boards_for(chip)[0]]
    done = run(board.compiler, *board.flags.split(), "-ffreestanding", "-M", f"-I{ROOT}/src",
               f"-DPMUKIT_CHIP={chip}", "-DPMUKIT_LEAN=1", ROOT / "src/port/bound.h", status=None)
    if "has no lean build" not in done.stderr:
        binding = re.search(r"/bound_(\w+)\.h", done.stdout)[1]
        assert f"{ROOT}/src/routes/native/lean_{binding}.c" in variable("PMUKIT_SOURCES",
                                                                        f"PMUKIT_CHIP={chip}")


@pytest.mark.parametrize("unit", ["arm-pmu", "dmc620", "iop310-pmon", "qoriq"])
def test_the_makefile_adds_a_unit(symbols, unit):
    check_sources(symbols, "riscv", f"PMUKIT_UNITS={unit}",
                  wanted=[f"pmk_{unit.replace('-', '_')}"])


@pytest.mark.parametrize("chip", ["cortex_m4", "p1013"])
def test_the_makefile_adds_the_compatibility_libraries(symbols, chip):
    check_sources(symbols, chip, "PMUKIT_COMPAT=mon iop310", wanted=["pmk_mon"])


def test_the_makefile_passes_options_on():
    assert variable("PMUKIT_DEFINES", "PMUKIT_CHIP=cortex-m4 ") == ["-DPMUKIT_CHIP=cortex_m4"]
    assert variable("PMUKIT_DEFINES", "PMUKIT_CHIP=cortex_m4", "PMUKIT_LEAN=2",
                    "PMUKIT_BASEPRI=0x50")[1:] == ["-DPMUKIT_LEAN=2", "-DPMUKIT_BASEPRI=0x50"]


@pytest.mark.parametrize("setting, advice", [
    ("PMUKIT_CHIP=", "cortex-m4"), ("PMUKIT_CHIP=stm32", "no chip 'stm32'"),
    ("PMUKIT_UNITS=dmc", "dmc620"), ("PMUKIT_COMPAT=pmc", "mon iop310")])
def test_the_makefile_names_what_it_takes(setting, advice):
    assert advice in make("all:", "PMUKIT_CHIP=arm", setting, status=2).stderr


def test_the_makefile_example_counts(tmp_path):
    run("make", "-C", ROOT / "examples/make_firmware", f"BUILD_DIR={tmp_path}", timeout=600)
    assert re.search(r"region work.*\n +cycles +600\d ",
                     firmware.emulate("r5-thumb", tmp_path / "firmware.elf"))


def test_a_source_of_the_projects_that_has_one_of_our_names_is_pointed_out_once():
    def warnings(sources, used):
        return make(f"all:; @: $({used}) $({used})", "PMUKIT_CHIP=cortex-m4",
                    f"C_SOURCES={sources}").stderr.splitlines()

    warning, = warnings("Core/Src/main.c Core/Src/clock.c", "PMUKIT_SOURCES")
    assert "named clock.c." in warning and "PMUKIT_OBJECTS" in warning
    assert warnings("Core/Src/clock.c", "PMUKIT_OBJECTS") == []
    assert warnings("Core/Src/main.c", "PMUKIT_SOURCES") == []


def test_the_objects_are_built_apart_for_a_project_whose_names_clash(tmp_path):
    board = firmware.BOARDS["rv32"]
    settings = ("PMUKIT_CHIP=riscv", f"PMUKIT_BUILD_DIR={tmp_path}")
    make("all: $(PMUKIT_OBJECTS)", *settings, f"CC={board.compiler}",
         f"CFLAGS={board.flags} -O1 -ffreestanding -ffunction-sections -fdata-sections")
    elf = firmware.build(board, tmp_path / "test.elf", "examples/first_region.c",
                         *variable("PMUKIT_OBJECTS", *settings), with_library=False)
    assert re.search(r"region work.*\n +cycles +\d{4} ", firmware.emulate(board, elf))
