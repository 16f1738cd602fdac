"""Counts of calls where the optimiser has inlined or split a function."""
import json
import re

import pytest

from support import exact, firmware, pmukit, run
from support.profiles import rows_of, stacks_of


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inlining")

    def take(name, elf):
        exact.profile(elf, firmware.qemu_command("m4", elf), "--format", "json",
                      "-o", folder / name)

    for name, uses in (("many", 5000), ("few", 500)):
        elf = firmware.build("m4", folder / "fw.elf", "tests/qemu/inlining.c", with_library=False,
                             flags=f"-O2 -DINLINED_USES={uses}")
        take(name, elf)
    assert "split.part.0" in run("nm", elf).stdout
    run("arm-none-eabi-strip", "--strip-debug", elf)
    take("no lines", elf)
    return folder


def rows(path, by="function"):
    return rows_of(pmukit("report", "--format", "csv", "--by", by, path).stdout)


@pytest.mark.parametrize("name", ["few", "no lines"])
def test_going_on_into_a_split_off_part_is_no_second_call(saved, name):
    assert rows(saved / name)["split"]["calls"] == 100


def test_the_calls_of_a_partly_inlined_function_are_only_a_lower_bound(saved):
    assert re.search(r" 100\+ +mixed", pmukit("report", saved / "few").stdout)
    assert rows(saved / "few")["mixed"]["calls"] == ""
    assert rows(saved / "few", "symbol")["mixed"]["calls"] == 100
    both = (saved / "few", saved / "many")
    assert "inlined" in pmukit("diff", "--fail-above", "calls@mixed=+0", *both, status=1).stdout
    pmukit("diff", "--fail-above", "calls=+0", *both)


def test_the_mean_of_a_call_leaves_out_the_inlined_copies(saved):
    for name in ("few", "many"):
        head, rest = (saved / name).read_text().split("\n", 1)
        head = json.loads(head)
        head["profile"]["whole"] = False
        del head["profile"]["sum"]
        (saved / f"{name}.part").write_text(f"{json.dumps(head)}\n{rest}")
    done = pmukit("diff", "--fail-above", "@mixed=5%", saved / "few.part", saved / "many.part")
    assert "mean of a call" in done.stderr


def test_by_symbol_a_build_with_lines_equals_one_without(saved):
    folded = [stacks_of(pmukit("report", "--format", "folded", "--by", by, saved / name).stdout)
              for name, by in (("few", "symbol"), ("no lines", "function"), ("few", "function"))]
    assert folded[0] == folded[1] != folded[2]
    done = pmukit("diff", "--fail-above", "self=0%", saved / "few", saved / "no lines")
    assert "without -g" in done.stderr


@pytest.mark.parametrize("flags", ["-O2", "-O2 -flto -Wl,-u,main,-u,board_exit"])
def test_static_functions_of_one_name_stay_apart_when_copied_or_inlined(tmp_path, flags):
    for name, how in (("one", "noinline"), ("two", "noinline"), ("three", "always_inline")):
        (tmp_path / f"{name}.c").write_text(f"""
            static volatile int sink;
            __attribute__(({how})) static inline void init(int rounds) {{
                while (rounds-- > 0) sink = rounds;
            }}
            void {name}(void) {{ init({100 * len(name) + (name == "two")}); }}""")
    (tmp_path / "main.c").write_text(
        "void one(void), two(void), three(void);"
        "int main(void) { one(); two(); three(); return 0; }")
    elf = firmware.build("m4", tmp_path / "fw.elf", *tmp_path.glob("*.c"), with_library=False,
                         flags=f"{flags} -Wno-attributes")
    assert "init.constprop" in run("nm", elf).stdout
    calls = {row["function"]: row["calls"]
             for row in exact.rows(elf, firmware.qemu_command("m4", elf))
             if row["function"].startswith("init")}
    assert calls == {"init (one.c)": "1", "init (two.c)": "1", "init (three.c)": ""}
