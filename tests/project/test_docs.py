"""The manual's links, and the examples on the pages about the library."""
import re

import pytest

from support import ROOT, firmware, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    return [text for marked, text in found if marked == language]


def squeezed(text):
    return " ".join(text.split())


def anchors(page):
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text()


@pytest.mark.parametrize("page", ["README.md", "docs/firmware.md", "docs/rtos.md",
                                  "docs/load.md"])
def test_code_is_quoted_from_programs_that_the_tests_run(page):
    programs = [squeezed(path.read_text()) for pattern in
                ("examples/*.c", "examples/*/CMakeLists.txt", "examples/*/Makefile",
                 "examples/freertos/*.[ch]", "tests/firmware/scheduler.c")
                for path in ROOT.glob(pattern)]
    quoted = blocks(page, "c") + blocks(page, "cmake") + blocks(page, "make")
    assert quoted
    for block in quoted:
        assert any(squeezed(block) in program for program in programs), block


def test_the_firmware_page_shows_real_output(tmp_path):
    for name, shown in zip(("first_region", "control_loop"), blocks("docs/firmware.md", "")):
        elf = firmware.build("r5", tmp_path / name, f"examples/{name}.c")
        # The figures depend on the compiler.
        assert squeezed(re.sub(r"\d", "", shown)) in squeezed(
            re.sub(r"\d", "", firmware.emulate("r5", elf)))


def test_the_manual_page_example_compiles():
    example = re.search(r"^\.EX\n(.*?)^\.EE", (ROOT / "man/pmukit.3").read_text(), re.M | re.S)[1]
    run("gcc", "-xc", "-Wall", "-Werror", "-fsyntax-only", f"-I{ROOT}/include",
        f"-I{ROOT}/examples", "-", input='#include <pmukit/pmukit.h>\n#include "boards/board.h"\n'
        f"void work(void);\nint main(void) {{\n{example}}}\n")
