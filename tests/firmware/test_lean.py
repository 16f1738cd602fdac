"""The lean build on QEMU, beside the full one, and what it refuses to build."""
import re

import pytest

from support import ROOT, counts, firmware, records, run
from support.firmware import lean
from support.results import check_value


def output_of(board, tmp_path, optimise="-O2"):
    elf = firmware.build(board, tmp_path / "test.elf", "tests/firmware/both_builds.c",
                         optimise=optimise)
    return firmware.emulate(board, elf)


@pytest.mark.parametrize("board, optimise", [
    ("r5", "-O2"), (lean("r5-thumb", 4), "-Os"), (lean("a53", 3), "-O2"),
    (lean("rv32", 2), "-O2")], ids=["full", "lean r5", "lean a53", "lean rv32"])
def test_the_same_source_counts_exactly_in_either_build(board, optimise, tmp_path):
    output = output_of(board, tmp_path, optimise)
    found = {record["name"]: counts(record) for record in records(output)}
    assert board == lean("rv32", 2) or all(record["emulated"] for record in records(output))
    assert all((each["check"], each["sequence"]) == (check_value(each), 1)
               for each in records(output))
    assert [each.get("records") for each in records(output)] == [len(found), *[None] * 6]
    for event in ("cycles", "instructions"):
        for name, length in {"inner": 2001, 'a "watched" one': 101, "outer": 2303}.items():
            count = found[name][event]
            assert (name, count["status"], count["min"], count["max"], count["value"]) == (
                name, "ok", length, length, 10 * length)
        assert 1001 < found["timer"][event]["min"] <= found["timer"][event]["max"] < 1300
        assert found["total"][event]["value"] == sum(
            found[name][event]["value"] for name in ("worker", "timer", "(other)"))
    watched = found['a "watched" one']["instructions"]
    assert (watched["overruns"], watched["p99"], watched["histogram"]) == (10, 101, [[101, 10]])

    table = output[output.index("tasks and interrupts"):]
    rows = re.findall(r"^    (task|interrupt) (\S+) +(\d+) +([\d.]+)%", table, re.M)[:3]
    whole = sum(int(row[2]) for row in rows)
    assert [row[1] for row in rows] == ["worker", "timer", "(other)"]
    for _, _, value, share in rows:
        assert float(share) == pytest.approx(100 * int(value) / whole, abs=0.06)


def test_riscv_starts_and_stops_inhibited_counters_and_checks_minstret_field_case_2(tmp_path):
    source = tmp_path / "inhibited.c"
    source.write_text("""int __real_main(void);
        int __wrap_main(void) {
            unsigned long left;
            __asm__ volatile("csrwi mcountinhibit, 5");
            int status = __real_main();
            __asm__ volatile("csrr %0, mcountinhibit" : "=r"(left));
            return left != 5 ? 100 : status;
        }""")
    elf = firmware.build(lean("rv32", 2), tmp_path / "test.elf", "tests/firmware/both_builds.c",
                         source, flags="-Wl,--wrap=main")
    for shift, status, instructions in ((0, 0, "ok"), (1, None, "unavailable")):
        inner, = (counts(record) for record in
                  records(firmware.emulate("rv32", elf, icount=shift, status=status))
                  if record["name"] == "inner")
        assert (inner["cycles"]["status"], inner["cycles"]["max"]) == ("ok", 2001 << shift)
        assert inner["instructions"]["status"] == instructions


def test_a_counter_that_qemu_lacks_is_unavailable_field_case_4(tmp_path):
    board = lean("m4", 2)
    elf = firmware.build(board, tmp_path / "test.elf", "tests/firmware/both_builds.c")
    found = records(firmware.emulate(board, elf, status=1))
    assert {count["status"] for record in found for count in record["counts"]} == {"unavailable"}


@pytest.mark.parametrize("statement, name", [
    ('pmk_open(&set, 0, "cycles", memory, 8)', "pmk_open"),
    ("pmk_init(0, 0, memory, 8)", "pmk_init"),
    ("pmk_poll(0)", "pmk_poll"),
    ("pmk_region_own_work(0)", "pmk_region_own_work"),
    ("pmk_idle_enter(0)", "pmk_idle_enter"),
    ("pmk_freertos_load(0)", "pmk_freertos_load"),
    ("codes[0] = PMK_CYCLES | PMK_IN_USER", "PMK_IN_USER_is_not_in_the_lean_build"),
    ("pmk_open_codes(&set, 0, codes, 3, memory, 8)", "more events than PMUKIT_LEAN")])
def test_what_the_lean_build_lacks_does_not_compile(statement, name, tmp_path):
    source = ("#include <pmukit/freertos.h>\npmk_set *set; uint64_t memory[1]; uint32_t codes[3];\n"
              f"void f(void) {{ {statement}; }}\n")
    command = ("arm-none-eabi-gcc", "-ffreestanding", "-Os", f"-I{ROOT}/include", "-xc", "-c", "-",
               "-o", tmp_path / "f.o")
    run(*command, input=source)
    message = run(*command, "-DPMUKIT_LEAN=2", input=source, status=1).stderr
    assert any(name in line for line in message.splitlines() if "error" in line)


def test_a_chip_with_no_lean_build_does_not_compile():
    assert "has no lean build" in run(
        "powerpc-linux-gnu-gcc", "-ffreestanding", "-fsyntax-only", "-DPMUKIT_CHIP=ppc750",
        "-DPMUKIT_LEAN=2", f"-I{ROOT}/src", f"-I{ROOT}/include", ROOT / "src/core/lean.c",
        status=1).stderr
