"""The library as firmware on QEMU, where known loops count exactly."""
import re

import pytest

from support import counts, firmware, pmukit, records

COUNTING = ["r5", "r5-thumb", "a15", "a53", "rv32", "rv64"]
GAP = "-DGAP=100000000"


def results(board, source, tmp_path, flags="", **options):
    elf = firmware.build(board, tmp_path / "test.elf", f"tests/firmware/{source}", flags=flags)
    return {record["name"]: counts(record)
            for record in records(firmware.emulate(board, elf, **options))}


def loop(rounds):
    return 2 * rounds + 1


@pytest.mark.parametrize("board", COUNTING)
def test_known_loops_are_exact_nested_or_not(board, tmp_path):
    found = results(board, "regions.c", tmp_path, GAP)
    expected = {"empty": 0, "loop": loop(1000), "inner": loop(1000), "watched": loop(50),
                "middle": loop(1000) + loop(10),
                "outer": loop(100) + loop(1000) + loop(10) + loop(50)}
    for name, length in expected.items():
        for count in found[name].values():
            assert (name, count["status"], count["min"], count["max"], count["value"]) == (
                name, "ok", length, length, 10 * length)
    assert found["watched"]["instructions"]["overruns"] == 10


def test_cycles_and_instructions_are_not_swapped(tmp_path):
    found = results("r5", "regions.c", tmp_path, icount=2)["loop"]
    assert (found["instructions"]["max"], found["cycles"]["max"]) == (2001, 4 * 2001)


@pytest.mark.parametrize("board", ["r5", "a15", "a53"])
def test_an_event_that_qemu_never_counts_is_unavailable_field_case_28(board, tmp_path):
    found = results(board, "regions.c", tmp_path, """'-DEVENTS="instructions,l1d-misses"'""")
    assert found["loop"]["instructions"]["max"] == 2001
    for record in found.values():
        assert (record["l1d-misses"]["status"], record["l1d-misses"]["value"]) == (
            "unavailable", None)


def test_instructions_without_icount_are_unavailable(tmp_path):
    count = results("r5", "regions.c", tmp_path, icount=None)["loop"]["instructions"]
    assert count["status"] == "unavailable" and "-icount" in count["reason"]


def test_the_divider_is_multiplied_out_field_case_26(tmp_path):
    found = results("r5", "regions.c", tmp_path, """'-DEVENTS="cycles,divider=1"'""", icount=6)
    assert found["outer"]["cycles,divider=1"]["max"] == 64 * 2324


@pytest.mark.parametrize("attend", [1, 2], ids=["interrupt", "poll"])
def test_totals_stay_right_past_many_wraps_field_case_10(attend, tmp_path):
    found = results("a15", "wraps.c", tmp_path, f"-DATTEND={attend}", icount=10)
    whole, step = found["whole"], found["step"]
    assert {count["status"] for record in found.values() for count in record.values()} == {"ok"}
    # The handler's instructions come on top of the loop's 50 million; each is 1024 cycles.
    assert 50_000_000 < whole["instructions"]["value"] < 54_000_000
    # On QEMU each of the 25 wraps loses the instructions between a read and a write.
    assert abs(whole["cycles"]["value"] / 1024 - whole["instructions"]["value"]) < 25 * 120
    assert step["cycles"]["samples"] == 20000 and step["cycles"]["max"] < 5000 * 1024


def test_a_wrap_at_any_point_of_a_read_is_counted_whole(tmp_path):
    whole = results("a15", "wrap_in_read.c", tmp_path, icount=10)["whole"]
    assert whole["cycles"]["status"] == "ok" and whole["cycles"]["value"] >> 31 >= 59
    assert abs(whole["cycles"]["value"] / 1024 - whole["instructions"]["value"]) < 60 * 120


def test_records_say_that_an_arm_core_is_emulated(tmp_path):
    elf = firmware.build("r5", tmp_path / "test.elf", "tests/firmware/regions.c",
                         flags="""'-DEVENTS="cycles"'""")
    assert {(record["chip"], record["emulated"])
            for record in records(firmware.emulate("r5", elf))} == {("cortex-r5", True)}


def test_unattended_wraps_are_suspect(tmp_path):
    whole = results("a15", "wraps.c", tmp_path, "-DATTEND=0", icount=10)["whole"]
    assert (whole["cycles"]["status"], whole["instructions"]["status"]) == ("suspect", "ok")


@pytest.mark.parametrize("events, length", [
    ("cycles,instructions", 4_400_000_000), ("instructions", 4_400_000_000),
    ("instructions", 6_500_000_000)])
def test_a_lap_that_qemu_does_not_flag_is_suspect_field_case_33(events, length, tmp_path):
    found = results("r5", "long_region.c", tmp_path, f"""'-DEVENTS="{events}"' -DLENGTH={length}""")
    for count in [*found["long"].values(), *found["total"].values()]:
        assert count["status"] == "suspect" and "may have wrapped" in count["reason"]


def test_a_time_from_cycles_says_that_the_core_was_slower_field_case_35(tmp_path):
    def report(top_hz):
        elf = firmware.build("rv32", tmp_path / "test.elf", "tests/firmware/slower_core.c",
                             flags=f"-DTOP_HZ={top_hz}")
        return pmukit("report", "-", input=firmware.emulate("rv32", elf)).stdout

    at_top_rate, at_half = report(10**9), report(2 * 10**9)
    assert " 10,000 us" in at_top_rate and "at least" not in at_top_rate
    assert "at least 5,000 us" in at_half and "at most 2" in at_half


def test_tasks_under_a_preemptive_scheduler_field_case_15(tmp_path):
    found = {name: record["instructions"]
             for name, record in results("a15", "scheduler.c", tmp_path).items()}
    value = {name: count["value"] for name, count in found.items()}
    switches = found["tick"]["samples"]
    hooks = 300  # a bound on the instructions that one preemption leaves with its task
    assert {count["status"] for count in found.values()} == {"ok"} and switches >= 80
    assert 0 < value["short"] - 2_000_000 < hooks * switches / 2
    assert 0 < value["long"] - 6_000_000 < hooks * switches
    assert 2_000_000 < value["own"] < value["short"] and value["all"] > 4_000_000
    assert 5000 < found["device"]["min"] <= found["device"]["max"] < 5000 + hooks
    assert value["total"] == sum(value[name]
                                 for name in ("short", "long", "tick", "device", "(other)"))


@pytest.mark.parametrize("board", COUNTING)
def test_the_examples_run(board, tmp_path):
    def output(name):
        return firmware.emulate(board, firmware.build(board, tmp_path / name, f"examples/{name}.c"))

    # 1000 steps of a load, an add, a store and the loop's own two or three instructions.
    row = re.search(r"region work.*\n.*\n +instructions +(\d+) +\1 +\1 +1\n",
                    output("first_region"))
    assert 4000 <= int(row[1]) <= 7100
    assert "budget 5000, overruns 3\n" in output("control_loop")


@pytest.mark.parametrize("board", ["m4", "m55"])
def test_qemu_has_no_cortex_m_counters_and_the_example_says_so_field_case_4(board, tmp_path):
    elf = firmware.build(board, tmp_path / "first.elf", "examples/first_region.c")
    rows = re.findall(r"^  \S+ +(\S+)", firmware.emulate(board, elf), re.M)
    assert rows == ["unavailable:"] * 4
