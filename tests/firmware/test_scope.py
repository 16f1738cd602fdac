"""The C++ scope guard."""
import pytest

from support import ROOT, counts, firmware, records, run


def test_a_scope_is_one_pass_however_it_is_left_and_adds_nothing(tmp_path):
    elf = firmware.build("r5", tmp_path / "test.elf", "tests/firmware/scope.cpp",
                         flags="-fno-exceptions")
    found = {record["name"]: counts(record)["instructions"]
             for record in records(firmware.emulate("r5", elf))}
    assert {(found[name]["status"], found[name]["samples"])
            for name in ("outer", "inner", "left")} == {("ok", 4)}
    assert found["inner"]["min"] == found["inner"]["max"] == 2001
    assert found["left"]["min"] < 10 and 2001 <= found["left"]["max"] < 2011


@pytest.mark.parametrize("use, status", [
    ("PMK_SCOPE(region); pmk::scope named(region);", 0),
    ("pmk::scope one(region); pmk::scope copy(one);", 1)])
def test_the_header_stands_alone_and_a_scope_cannot_be_copied(use, status):
    run("g++", "-xc++", "-std=c++11", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror",
        "-fsyntax-only", f"-I{ROOT}/include", "-", status=status,
        input=f"#include <pmukit/scope.hpp>\nvoid use(pmk_region *region) {{ {use} }}\n")
