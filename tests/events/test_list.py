"""pmukit list, the tables behind it, and the advice on events that are refused."""
import json
import re

import pytest

from support import SHARED, counts, pmukit, records
from support.gdb import Qemu

ARM_DATA = SHARED / "data" / "arm-pmu"
ARM_CORES = [f"cortex-{core}" for core in "r4 r5 r7 r8 r52 a7 a9 a53 a55 a72".split()] + [
    "neoverse-n1"]
needs_data = pytest.mark.skipif(not ARM_DATA.is_dir(), reason="Arm's PMU files are not at hand")


def listed(*arguments, kind="event"):
    lines = pmukit("list", "--format", "json", *arguments).stdout.splitlines()
    return [entry for entry in map(json.loads, lines) if entry["type"] == kind]


def refusal(chip, events):
    error = pmukit("encode", "--chip", chip, "-e", events, status=2).stderr
    assert error.count("\n") == 1
    return error


@pytest.mark.parametrize("chip, words, best", [
    ("p1013", "instructions executed", ("instructions", "core", 2)),
    ("p1013", "How many instructions were executed?", ("instructions", "core", 2)),
    ("p1013", "l1 cache reloads", ("l1i-misses", "core", 60)),
    ("p1013", "L1 data cache misses", ("l1d-misses", "core", 41)),
    ("p1013", "icache refill", ("l1i-misses", "core", 60)),
    ("p1013", "Com:60", ("l1i-misses", "core", 60)),
    ("p1013", "0x3c", ("l1i-misses", "core", 60)),
    ("p1013", "L1-icache-load-misses", ("l1i-misses", "core", 60)),
    ("p1013", "C2:59", ("device/C2:59/", "device", 123)),
    ("mpc8540", "C2:59", ("l2_instruction_misses", "device", 123)),
    ("cortex-r5", "mispredicted branches", ("branch-misses", "core", 0x10)),
    ("cortex-r5", "instruction retired", ("instructions", "core", 8)),
    ("cortex-r5", "dcache writeback", ("L1D_CACHE_WB", "core", 0x42)),
    ("cortex-r7", "itcm ecc", ("ITCM_ECC", "core", 0x63)),
    ("cortex-m4", "sleep", ("SLEEPCNT", "core", 3)),
])
def test_the_best_match_comes_first(chip, words, best):
    first = listed("--chip", chip, words)[0]
    assert (first["name"], first["pmu"], first["code"]) == best


def test_a_chip_among_the_words_is_the_chip():
    assert listed("reloads", "P1013") == listed("--chip", "p1013", "reloads")


def test_a_number_of_two_units_shows_both_field_case_29():
    assert [(each["pmu"], each["code"]) for each in listed("--chip", "p1013", "Ref:2")] == [
        ("core", 2), ("device", 2)]
    for typed in ("Ref:2", "r2"):
        error = refusal("p1013", typed)
        assert f"core/{typed}/" in error and f"device/{typed}/" in error
        assert "Instructions executed" in error and "device monitor" in error


def test_counters_and_qualifiers_are_those_that_can_be_used():
    by_name = {each["name"]: each for each in listed("--chip", "cortex-r5")}
    assert by_name["cycles"]["counters"] == [0, 1, 2, 31]
    assert by_name["instructions"]["counters"] == [0, 1, 2]
    assert (by_name["cycles"]["qualifiers"], by_name["cycles"]["modes"]) == (["divider"], [])
    cycles = listed("--chip", "cortex-r52", "cycles")[0]
    assert (cycles["qualifiers"], cycles["modes"]) == (["chain", "divider", "long"], list("ukh"))
    assert listed("--chip", "e500", "Com:76")[0]["counters"] == [0, 1]


def test_only_metrics_that_the_chip_can_feed_are_listed():
    names = {each["name"] for each in listed("--chip", "cortex-r5", kind="metric")}
    assert "ipc" in names and "l2-mpki" not in names
    assert "bandwidth" in pmukit("list", "--pmu", "dmc620@0x1000", "traffic").stdout


def test_every_chip_lists_described_events_with_unique_names():
    chips = pmukit("list", "--chips", "--format", "names").stdout.split()
    assert {"p1013", "cortex-m85", "riscv", *ARM_CORES} <= set(chips)
    for chip in chips:
        events = listed("--chip", chip)
        names = [(each["pmu"], re.sub("[_.]", "-", name.lower()))
                 for each in events for name in [each["name"], *each["also"]]]
        assert events and len(names) == len(set(names)), chip
        assert all(each.get("description") for each in events), chip


def test_bare_names_are_what_the_options_take():
    events = pmukit("list", "--chip", "cortex-r5", "--format", "names").stdout.split()
    assert {"cycles", "CPU_CYCLES"} <= set(events) and "ipc" not in events
    metrics = pmukit("list", "--chip", "cortex-r5", "--metrics", "--format", "names").stdout.split()
    assert "ipc" in metrics and metrics.count("cache") == 1 and "cycles" not in metrics


def test_a_target_lists_what_its_registers_admit():
    with Qemu("a53") as machine:
        before = machine.snapshot()
        found = {each["name"]: each for each in listed("--target", machine.target)}
        assert machine.snapshot() == before
    # QEMU's PMCEID0 has only three events.
    assert {name for name, each in found.items() if each["code"] < 0x40} == {
        "cycles", "instructions", "SW_INCR"}
    assert found["cycles"]["counters"] == [0, 1, 2, 3, 4, 5, 31]


def test_a_detected_chip_has_the_names_of_an_events_file(tmp_path):
    path = tmp_path / "my.events"
    path.write_text("pmukit-events 1\nchip qemu-riscv\nevent mine = 0x10019 # Mine\n")
    with Qemu("rv32") as machine:
        found = listed("--target", machine.target, "--events-file", path, "mine")
    assert found[0]["name"] == "mine" and found[0]["counters"] == list(range(3, 19))


def test_a_unit_without_portable_events_has_defaults(tmp_path):
    path = tmp_path / "registers"
    path.write_bytes(bytes(0x2000))
    done = pmukit("stat", "--target", f"mem:{path}", "--pmu", "dmc620@0x1000", "--duration", "1ms",
                  "--format", "json", status=None)
    assert list(counts(records(done.stdout)[0])) == ["clkdiv2_cycle_count", "clkdiv2_rdwr"]


def test_no_match_is_said():
    done = pmukit("list", "--chip", "p1013", "warp", "drive", status=2)
    assert done.stdout == "" and "nothing on p1013 matches 'warp drive'" in done.stderr
    assert "did you mean p1013" in pmukit("list", "--chip", "p1031", status=2).stderr


def test_what_is_listed_for_linux_can_be_counted():
    names = [each["name"] for each in listed("page", "faults") if each["pmu"] == "software"]
    assert names[0] == "page-faults"
    pmukit("stat", "-e", ",".join(names), "--", "true")


def test_a_portable_event_on_the_wrong_unit_points_to_the_right_one_field_case_7():
    error = refusal("p1013", "device/instructions/")
    assert "unit core, as code 2 (Ref:2)" in error and "write core/instructions/" in error
    assert listed("--chip", "p1013", "C2:0")[0]["code"] == 64


@pytest.mark.parametrize("chip, events, colliding, runs", [
    ("ppc750", "cycles,l1i-misses,l1d-misses,itlb-misses", "l1i-misses + itlb-misses", 2),
    ("cortex-r5", "cycles,r1,r3,r4,r6,r7,r8,r9", "r1 + r3 + r4 + r6", 3),
    ("cortex-r52", "{r1,r3,r4,r6,r7}:u", None, 2),
    ("ppc750", "cycles:u,instructions:k,l1d-misses:u", "cycles:u + instructions:k", 2),
    ("iop310", "branch,pc_change,bcu_full,pecr1,mode=1,pecr2,mode=2",
     "branch + pc_change + bcu_full", 2),
])
def test_a_collision_names_its_events_and_a_split_that_works(chip, events, colliding, runs):
    error = refusal(chip, events)
    assert colliding is None or error.startswith(f"pmukit: {colliding}: ")
    lists = re.findall(r"-e (\S+)", error)
    assert len(lists) == runs
    for each in lists:
        pmukit("encode", "--chip", chip, "-e", each)
    joined = ",".join(lists)
    assert joined.count(",") == events.count(",") and (colliding or joined.count(":u") == 5)


@pytest.mark.parametrize("chip, events, advice", [
    ("cortex-r52", "cycles,devider=1", "no qualifier 'devider'; it takes counter, chain, divider"),
    ("cortex-r52", "{instructions,cycles,x=1,r3}", "no qualifier 'x'"),
    ("cortex-r52", "cycles,divider", "write divider=1"),
    ("cortex-r52", "instructions,divider=1", "do not go with this event"),
    ("cortex-r5", "instructions,counter=5", "counter= takes 0-2"),
    ("e500", "Com:76,threshold=64", "threshold= takes a number from 0 to 63"),
    ("cortex-r5", "instrucions", "did you mean instructions"),
    ("cortex-r5", "core/counter=1/", "names no event"),
])
def test_a_bad_event_gets_its_remedy(chip, events, advice):
    assert advice in refusal(chip, events)


@needs_data
@pytest.mark.parametrize("chip", ARM_CORES)
def test_arm_tables_agree_with_arms_files(chip):
    theirs = {event["code"]: event.get("name")
              for event in json.loads((ARM_DATA / f"{chip}.json").read_text())["events"]
              if "code" in event and event["description"] != "Reserved"}
    # Their faults: cycles left out, an event that the A9 lacks, and other events' names.
    theirs.setdefault(0x11, "CPU_CYCLES")
    if chip == "cortex-a9":
        del theirs[0x08]
    if chip in ("cortex-r7", "cortex-r8"):
        theirs = {code: name if code < 0x40 else None for code, name in theirs.items()}
    theirs.pop(0x1E, None)  # CHAIN is a qualifier
    ours = {each["code"]: [each["name"], *each["also"]] for each in listed("--chip", chip)}
    assert sorted(ours) == sorted(theirs)
    assert [name for code, name in theirs.items() if name and name not in ours[code]] == []


@needs_data
def test_common_names_agree_with_the_architecture():
    events = json.loads((ARM_DATA / "common_armv8.json").read_text())["events"]
    theirs = {event["code"]: event["name"] for event in events if event["code"] < 0x40}
    del theirs[0x1E]
    assert {each["code"]: (each["also"] or [each["name"]])[0]
            for each in listed("--chip", "arm")} == theirs


@pytest.mark.parametrize("chip", ARM_CORES + ["cortex-m55", "cortex-a15", "cortex-r82"])
def test_portable_names_stand_for_the_architectures_events(chip):
    meanings = {"cycles": {"CPU_CYCLES"}, "instructions": {"INST_RETIRED"},
                "branches": {"BR_PRED", "BR_RETIRED"},
                "branch-misses": {"BR_MIS_PRED", "BR_MIS_PRED_RETIRED"},
                "l1i-misses": {"L1I_CACHE_REFILL"}, "l1d-accesses": {"L1D_CACHE"},
                "l1d-misses": {"L1D_CACHE_REFILL"}, "l2-misses": {"L2D_CACHE_REFILL"},
                "itlb-misses": {"L1I_TLB_REFILL"}, "dtlb-misses": {"L1D_TLB_REFILL"}}
    found = {each["name"]: each["also"] for each in listed("--chip", chip)
             if each["name"] in meanings}
    assert all(len(also) == 1 and also[0] in meanings[name] for name, also in found.items())
    assert ("instructions" in found) == (chip != "cortex-a9")


@pytest.mark.parametrize("chip, word, unit", [
    ("p1013", "device", "device"), ("p1013", "qoriq", "device"), ("p1013", "e500", "core"),
    ("p1013", "Core", "core"), ("mpc8540", "device", "device"), ("iop310", "iop310-pmon", "pmon")])
def test_a_unit_is_found_by_its_name_or_kind(chip, word, unit):
    def on_unit(*words):
        return {each["name"] for each in listed("--chip", chip, *words) if each["pmu"] == unit}
    assert on_unit(word) == on_unit() != set()


@pytest.mark.parametrize("chip", ["p1013", "p1022"])
@pytest.mark.parametrize("words", ["L2", "DDR", "l2 misses", "l2-misses", "ddr_reads", "DRAM",
                                   "Reads or writes from core",
                                   "core data accesses to L2 that miss"])
def test_events_without_a_known_code_say_where_to_find_it(chip, words):
    answer = pmukit("list", "--chip", chip, *words.split()).stdout
    assert "on the device monitor" in answer and "Table 25-43" in answer and "Com:" not in answer
    done = pmukit("list", "--chip", chip, "--format", "json", words, status=2)
    assert answer in done.stderr and not done.stdout


def test_the_event_file_that_a_search_suggests_works(tmp_path):
    answer = pmukit("list", "--chip", "p1013", "instructions", "and", "L2").stdout
    assert "Ref:2)" in answer
    example = answer[answer.index("  pmukit-events 1"):]
    example = example.replace("NAME = Ref:K", "ddr_any = Ref:13").replace("NAME = CN:K",
                                                                          "l2_lost = C4:57")
    (tmp_path / "names").write_text(example)
    found = listed("--chip", "p1013", "--events-file", tmp_path / "names", "L2", "or", "DDR")
    assert [(each["name"], each["pmu"], each["code"]) for each in found] == [
        ("l2_lost", "device", 57 + 64), ("ddr_any", "device", 13)]


@pytest.mark.parametrize("where", [["--chip", "cortex-m0"], ["--pmu", "qoriq@0x1000"]])
@pytest.mark.parametrize("form", ["text", "json", "names"])
def test_an_empty_list_says_why(where, form):
    done = pmukit("list", "--metrics", "--format", form, *where)
    assert not done.stdout and "no built-in metric can be worked out" in done.stderr
