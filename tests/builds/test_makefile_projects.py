"""Firmware built as vendors' project generators do it, without CMake."""
from collections import Counter

from support import ROOT, counts, firmware, records, run

DOCUMENTED_FOLDERS = ("core", "catalogue", "drivers", "routes/native", "compat/mon",
                      "compat/iop310")
SOURCES = [path for folder in DOCUMENTED_FOLDERS for path in (ROOT / "src" / folder).glob("*.c")]


def test_no_two_firmware_sources_share_a_name_even_where_case_is_ignored():
    names = Counter(path.name.lower() for path in SOURCES)
    assert len(names) > 50 and [name for name, uses in names.items() if uses > 1] == []


def test_the_documented_sources_link_with_all_objects_in_one_folder(tmp_path):
    """Field case 37. As in CubeMX's Makefile, the list of objects is made from the sources' base
    names, so a repeated name is both linked twice and missing once."""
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
