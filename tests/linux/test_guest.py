"""stat and the library on a real kernel with a PMU: the arm64 guest."""
import re

import pytest

from support import counts, guest, records
from support.linux import only_record, values

STAT = "pmukit stat --format json"
BOTH = "instructions:u,cycles:u"
TWELVE = ",".join(["instructions:u"] * 12)
SEVEN = ",".join(["instructions:u"] * 7)
FOUR = ",".join(["instructions:u"] * 4)
MIXED = "task-clock,context-switches,page-faults,instructions"
ACCESS = {"by_call": 0, "direct": 1}


def at_level(level, script):
    return f"echo {level} > /proc/sys/kernel/perf_event_paranoid; {guest.unprivileged(script)}"


def with_access(setting, script):
    return f"echo {setting} > /proc/sys/kernel/perf_user_access; {script}"


LIBRARY = {"loops": f"scenes loops {BOTH}", "one": "scenes loops instructions:u",
           "codes": "scenes codes -", "first": "first_region", "costs": "linux_costs",
           "threads": f"scenes threads {BOTH}", "stranger": "scenes stranger instructions:u",
           "forks": f"scenes forks {BOTH}"}

CHECKS = {
    "short": f"{STAT} -r 3 -e {BOTH} workload spin 1000001",
    "long": f"{STAT} -r 3 -e {BOTH} workload spin 9000001",
    "names": f"{STAT} -e r8:u,INST_RETIRED:u,armv8_pmuv3/event=8/u,l1d-misses,r3,r999 true",
    "modes": f"{STAT} -e {{instructions,instructions:u,instructions:k}} workload spin 1000",
    "shared": f"{STAT} -e {TWELVE} workload spin 50000000",
    "starved": f"{STAT} -e {TWELVE} workload spin 1",
    "oversized": f"{STAT} -e '{{{SEVEN}}}' true",
    "oversized_on_cpus": f"{STAT} -a -e '{{{SEVEN}}}' true",
    # A group, or the workload could have its turn between the starts of the two.
    "attached": f"workload spin 9000000000 & {STAT} -e '{{{BOTH}}}' -p $! --duration 20ms; kill $!",
    "tracepoint": "mount -t tracefs nodev /sys/kernel/tracing; "
                  f"{STAT} -e syscalls:sys_enter_write dd if=/dev/zero of=/dev/null count=77 "
                  "status=none",
    "level_2": at_level(2, f"{STAT} -e {MIXED},cycles:k sleep 0.01"),
    "level_2_columns": at_level(2, f"pmukit stat -x, -e {MIXED} true"),
    "level_2_cpus": at_level(2, f"{STAT} -e cycles -a"),
    "level_2_other": at_level(2, f"{STAT} -e cycles -p 1"),
    "level_2_library": at_level(2, f"scenes pages {MIXED}; scenes table {MIXED}"),
    "set_user_id": "cp /bin/workload /tmp; chmod u+s /tmp/workload; "
                   + at_level(2, f"{STAT} -e instructions /tmp/workload spin 1000"),
    "own_user_id": f"{STAT} -e instructions /tmp/workload spin 1000",
    "level_3": at_level(3, f"{STAT} -e {MIXED} true"),
    "level_4": at_level(4, f"{STAT} -e {MIXED} true"),
    "too_many": f"scenes loops {SEVEN}",
    "two_sets": f"scenes two-sets {FOUR}",
    **{f"{name}_{way}": with_access(setting, script)
       for way, setting in ACCESS.items() for name, script in LIBRARY.items()},
}


@pytest.fixture(scope="module")
def files():
    return [guest.command(), guest.program("tests/linux/workload.c"),
            guest.program("tests/linux/scenes.c"), guest.program("bench/linux_costs.c"),
            guest.program("examples/first_region.c", "examples/boards/host.c")]


@pytest.fixture(scope="module")
def done(files):
    """Cycles are twice the instructions, which tells the two apart."""
    return guest.boot(CHECKS, files, shift=1)


def counted(result, status=0):
    assert result.status == status, result
    return counts(only_record(result))


def regions(result):
    assert result.status == 0, result
    return {record["name"]: counts(record) for record in records(result.stdout)}


def test_a_loops_instructions_are_exact(done):
    short, long = counted(done["short"]), counted(done["long"])
    for event, per_round in (("instructions:u", 2), ("cycles:u", 4)):
        assert short[event]["min"] == short[event]["max"]
        assert long[event]["value"] - short[event]["value"] == 3 * 8_000_000 * per_round
    assert only_record(done["short"])["chip"] == "cortex-a53"


def test_what_qemu_accepts_and_never_counts_is_not_ok_field_case_28(done):
    raw, named, by_terms, portable, common, made_up = counted(done["names"]).values()
    assert raw["value"] == named["value"] == by_terms["value"] > 0
    assert portable["status"] == common["status"] == "unavailable"
    assert (made_up["value"], made_up["status"]) == (0, "suspect")


def test_modes_add_up(done):
    every, user, kernel = (count["value"] for count in counted(done["modes"]).values())
    assert every == user + kernel and user > 2000 and kernel > 0


def test_real_multiplexing_field_case_20(done):
    shared = only_record(done["shared"])["counts"]
    assert len(shared) == 12
    for count in shared:
        assert count["status"] == "estimated" and 0.35 < count["coverage"] < 0.65
        assert count["value"] == pytest.approx(100_000_000, rel=0.03)
    starved = only_record(done["starved"])["counts"]
    assert any("never got a counter" in count.get("reason", "") for count in starved)


@pytest.mark.parametrize("check", ["oversized", "oversized_on_cpus"])
def test_an_oversized_group_says_so(done, check):
    *fitting, last = only_record(done[check])["counts"]
    assert [count["status"] for count in fitting] == ["ok"] * 6
    assert "split the group" in last["reason"]


def test_a_running_process_and_a_tracepoint(done):
    attached = values(only_record(done["attached"]))
    assert attached["cycles:u"] == pytest.approx(2 * attached["instructions:u"], rel=0.01)
    assert attached["instructions:u"] > 1_000_000
    assert counted(done["tracepoint"])["syscalls:sys_enter_write"]["value"] == 77


def test_paranoia_2_counts_user_mode_and_says_so_field_case_18(done):
    for seen in (counted(done["level_2"]), regions(done["level_2_library"])["total"]):
        assert seen["instructions"]["id"] == "instructions:u" and seen["instructions"]["value"] > 0
        assert seen["page-faults"]["id"] == "page-faults:u"
        assert "id" not in seen["task-clock"] and seen["task-clock"]["value"] > 0
        assert seen["context-switches"]["value"] is None
        assert "perf_event_paranoid" in seen["context-switches"]["reason"]
    assert counted(done["level_2"])["cycles:k"]["value"] is None
    assert done["level_2"].stderr.count("only user mode") == 1
    assert "  instructions:u " in done["level_2_library"].stdout
    assert [row.split(",")[2] for row in done["level_2_columns"].stderr.splitlines()] == [
        "task-clock", "context-switches", "page-faults:u", "instructions:u"]


def test_paranoia_2_forbids_cpus_and_other_users_field_case_18(done):
    assert "perf_event_paranoid=0" in counted(done["level_2_cpus"], 3)["cycles"]["reason"]
    assert "another user's" in counted(done["level_2_other"], 3)["cycles"]["reason"]


def test_a_set_user_id_command_is_not_an_ok_zero(done):
    assert "set-user-ID" in counted(done["set_user_id"], 3)["instructions"]["reason"]
    assert counted(done["own_user_id"])["instructions"]["value"] > 2000


@pytest.mark.parametrize("level", [3, 4])
def test_higher_paranoia_gives_the_level_and_the_remedy_field_case_18(done, level):
    result = done[f"level_{level}"]
    if result.status == 0 and level == 3:  # Ubuntu's kernel forbids all only from 4 up.
        assert counted(result)["instructions"]["id"] == "instructions:u"
        return
    for count in counted(result, 3).values():
        assert f"paranoid is {level}" in count["reason"] and "sysctl" in count["reason"]


@pytest.mark.parametrize("way", ACCESS)
@pytest.mark.parametrize("check", ["loops", "one"])
def test_regions_are_exact(done, check, way):
    seen = regions(done[f"{check}_{way}"])
    for name, exact in (("empty", 0), ("loop", 2_000_000), ("inner", 2000), ("outer", 2000)):
        count = seen[name]["instructions:u"]
        assert (count["status"], count["samples"]) == ("ok", 20)
        assert count["min"] == count["max"] == exact, name
        if check == "loops":
            assert seen[name]["cycles:u"]["value"] == 2 * count["value"]


@pytest.mark.parametrize("way", ACCESS)
def test_constants_and_the_first_example(done, way):
    instructions, cycles, misses = regions(done[f"codes_{way}"])["spin"].values()
    assert 2000 <= instructions["value"] <= 2002 and cycles["value"] == 2 * instructions["value"]
    assert (instructions["event"], misses["status"]) == ("instructions:u", "unavailable")
    first = done[f"first_{way}"]
    assert first.status == 0 and re.search(r"region work.*\n +cycles +\d+", first.stdout)


def test_user_space_reads_are_used_when_allowed_field_case_22(done):
    direct, by_call = (float(done[f"costs_{way}"].stdout.split()[0])
                       for way in ("direct", "by_call"))
    assert direct * 10 < by_call


@pytest.mark.parametrize("way", ACCESS)
def test_threads_and_forks_field_case_22(done, way):
    threads = [counts(each)["instructions:u"] for each in records(done[f"threads_{way}"].stdout)]
    assert {count["status"] for count in threads} == {"ok"}
    lowest = [count["min"] for count in threads[1::2]]
    assert len(lowest) == 16 and len({b - a for a, b in zip(lowest, lowest[1:])}) == 1
    own, other = map(int, re.findall(r"peek 0 (\d+)", done[f"stranger_{way}"].stdout))
    assert 0 < own < other < own + 100_000
    assert done[f"forks_{way}"].status == 0
    assert [counts(record)["cycles:u"]["status"] for record in records(done[f"forks_{way}"].stdout)
            ] == ["suspect"] * 2 + ["ok"] * 4


def test_a_set_is_never_multiplexed(done):
    assert done["too_many"].status == 1 and "do not fit" in done["too_many"].stdout
    assert "another owner" in done["two_sets"].stdout
    assert regions(done["two_sets"])["first"]["instructions:u"]["status"] == "ok"


def test_a_real_cpu_goes_offline_field_case_24(files):
    switch = "/sys/devices/system/cpu/cpu1/online"
    work = "taskset 2 workload pages 5000"
    gone = guest.boot({
        "back": f"{STAT} -a -e faults sh -c '{work}; echo 0 >{switch}; echo 1 >{switch}; sleep 1'",
        "gone": f"{STAT} -a -e faults sh -c '{work}; echo 0 > {switch}'"}, files, cpus=2)
    assert len(gone) == 2
    for result in gone.values():
        count = counted(result)["faults"]
        assert count["status"] == "suspect" and "CPU 1 went offline" in count["reason"]
        assert count["value"] > 5000
