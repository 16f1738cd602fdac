"""--events-file, in pmukit's own format and as Arm's JSON."""
import json
import re

import pytest

from support import ROOT, SHARED, counts, pmukit, records

EXAMPLE = ROOT / "examples" / "board.events"
ARM_DATA = SHARED / "data" / "arm-pmu"
HEAD = "pmukit-events 1\n"
NEW_CORE = {"cpuid": "0x41ffe", "cpu": "Test Core", "pmu_architecture": "pmuv3", "counters": 2,
            "events": [{"code": 8, "name": "INST_RETIRED", "description": "Retired. More"},
                       {"code": 0xC0, "description": "Has no name"},
                       {"name": "NO_CODE", "description": "Only on the trace bus"},
                       {"code": 0xC1, "name": "OWN", "description": "Its own"}]}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "my.events"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path
    return save


def events(path, chip, *words):
    lines = pmukit("list", "--events-file", path, "--chip", chip, "--format", "json", *words).stdout
    return {entry["name"]: entry for entry in map(json.loads, lines.splitlines())}


def writes(*arguments):
    return re.findall(r"0x[0-9A-Fa-f]{8}\b", pmukit("encode", *arguments).stdout)


def test_a_name_programs_what_its_code_does():
    for chip, named, raw in [("p1022", "l2_hits,l2_misses", "device/Ref:22/,C2:59"),
                             ("iop310", "internal_idle", "pecr1,mode=5")]:
        assert writes("--chip", chip, "--events-file", EXAMPLE, "-e", named) == writes(
            "--chip", chip, "-e", raw) != []
    assert "l2_hits" not in events(EXAMPLE, "p1013")


def test_names_of_two_modes_collide():
    error = pmukit("encode", "--chip", "iop310", "--events-file", EXAMPLE, "-e",
                   "primary_idle,internal_idle", status=2).stderr
    assert "-e primary_idle and -e internal_idle" in error


def test_a_new_chip_has_its_own_counters_units_and_portable_names():
    found = events(EXAMPLE, "my-soc")
    assert (found["l1d-misses"]["code"], found["l1d-misses"]["counters"]) == (0x102, [3, 4, 5, 6])
    assert found["clkdiv2_rdwr"]["pmu"] == "ddr" and "l1d-mpki" in found
    assert "l1d-misses" not in events(EXAMPLE, "riscv-sscofpmf")


def test_every_command_takes_a_file():
    commands = re.findall(r"^  ([a-z]+)  ", pmukit("--help").stdout, re.M)
    assert len(commands) >= 9
    for command in commands:
        assert pmukit(command, "--help").stdout.count("--events-file FILE  ") == 1
        assert "no-such.events" in pmukit(command, "--events-file", "no-such.events",
                                          status=2).stderr


def test_metrics_reach_stat_and_report(saved, tmp_path):
    path = saved(HEAD + "metric twice = 2 * page-faults\n")
    done = pmukit("stat", "--events-file", path, "-M", "twice", "--format", "json", "--", "true")
    record = records(done.stderr)[0]
    assert record["metrics"][0]["value"] == 2 * list(counts(record).values())[0]["value"] > 0
    log = tmp_path / "log"
    log.write_text(json.dumps({"pmukit": 1, "scope": "duration", "chip": "p1022", "counts": [
        {"event": "l2_hits", "status": "ok", "value": 30},
        {"event": "l2_misses", "status": "ok", "value": 10}]}) + "\n")
    done = pmukit("report", "--events-file", EXAMPLE, "-M", "l2", "--format", "json", log)
    assert records(done.stdout)[0]["metrics"][0]["value"] == 75


@pytest.mark.parametrize("change", [
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r"),
    lambda text: text.encode("utf-16"),
    lambda text: ("\ufeff" + text).encode("utf-16-be"),
    lambda text: text.upper(),
    lambda text: text.replace(" = ", "=").replace(": ", ":").rstrip(),
    lambda text: re.sub(r"(?m)^| (?==)", "\t\u00a0", text),
])
@pytest.mark.parametrize("text, chip", [(EXAMPLE.read_text(), "p1022"),
                                        (json.dumps(NEW_CORE, indent=1), "test-core")],
                         ids=["own", "arm"])
def test_files_saved_otherwise_mean_the_same(saved, change, text, chip):
    def meaning(content):
        return json.dumps(events(saved(content), chip)).lower()
    assert meaning(change(text)) == meaning(text)


@pytest.mark.parametrize("text, line, cause", [
    ("", 1, "empty"),
    ("# A comment\nchip p1022\n", 2, "must start with the line pmukit-events 1"),
    ("pmukit-events 2\n", 1, "format 2"),
    (HEAD + "\nchip p1023\n", 3, "did you mean p10"),
    (HEAD + "chip p1022 = p1013\n", 2, "already"),
    (HEAD + "evnet a = 1\n", 2, "did you mean event"),
    (HEAD + "event a = 1\n", 2, "put a chip or pmu line"),
    (HEAD + "chip p1022\nevent a = 1\n", 3, "has unit core and unit device"),
    (HEAD + "chip p1022\nunit device\nevent a = 123\n", 4, "add counter=N"),
    (HEAD + "chip p1022\nunit device\nevent a = Ref:22 L2 hits\n", 4, "goes after #"),
    (HEAD + "pmu iop310-pmon\nevent a = pecr1\n", 3, "mode"),
    (HEAD + "chip cortex-r5\nevent a = 0x100\n", 3, "out of range"),
    (HEAD + "chip cortex-r5\nevent a = 1,counter=9\n", 3, "out of range"),
    (HEAD + "chip cortex-r5\nevent a = cycles,divider=1\n", 3, "qualifiers and modes"),
    (HEAD + "chip cortex-r5\nevent cycles = 8\n", 3, "already means code 17"),
    (HEAD + "chip cortex-r5\nevent read = 8\nevent READ = 9\n", 4, "already means code 8"),
    (HEAD + "chip cortex-r5\nevent r40 = 8\n", 3, "already means code 64"),
    (HEAD + "chip cortex-r5\nevent a b = 8\n", 3, "is no name"),
    (HEAD + "chip cortex-r5\ncounters 4\n", 3, "RISC-V"),
    (HEAD + "chip cortex-r5\nmetric m = cycles-instructions\n", 3, "spaces around a minus"),
    (HEAD + "metric m = (cycles\n", 2, "not a formula"),
    (HEAD + "metric a = b + 1\nmetric b = a + 1\n", 3, "already an input of a"),
    (HEAD + "#" * 5000, 2, "longer than 4096"),
    (HEAD + "chip\0", 2, "zero byte"),
    ('{\n"events": [\n{"code": 1},\n', 4, "ends too early"),
    ('{"events": [\n{"code": 1}\n{"code": 2}]}', 3, "broken JSON"),
    ('{"refs": [1, 2],\n"events": [\n{"code": 1, "refs": [0, 1]},\n{"code": -4}]}', 4, "code -4"),
    ('{"cpuid": "0x41ffe", "counters": "n/a", "events": []}', 1, "from 0 to 31"),
    ('{"cpu": "x"}', 1, 'no list of "events"'),
    ('{"cpuid": "0x41c24", "events": []}', 1, "no PMU"),
    ('{"cpuid": "0x41ffe", "events": []}', 1, "a new name"),
], ids=lambda value: re.sub(r"\W+", "_", value)[:24] if isinstance(value, str) else None)
def test_a_broken_file_gets_file_line_and_cause(saved, text, line, cause):
    path = saved(text)
    error = pmukit("list", "--chips", "--events-file", path, status=2).stderr
    assert error.startswith(f"pmukit: {path}:{line}: ") and cause in error
    assert error.count("\n") == 1


def test_a_padded_number_is_decimal(saved):
    assert events(saved(HEAD + "chip e500\nevent a = 060 # x\n"), "e500")["a"]["code"] == 60


def test_limits_are_stated(saved, tmp_path):
    many = HEAD + "chip cortex-a53\n" + "".join(f"event e{n} = {n + 256}\n" for n in range(2100))
    for path, cause in [(tmp_path, "none of perf's events"),
                        (saved(many), "more than 2048 events")]:
        assert cause in pmukit("list", "--events-file", path, status=2).stderr
    assert "over 4 MiB" in pmukit("list", "--events-file", saved(b" " * (5 << 20)), status=2).stderr


def test_arm_json_adds_a_core(saved):
    found = events(saved(json.dumps(NEW_CORE)), "test-core")
    assert {name: entry.get("code") for name, entry in found.items()} == {
        "cycles": 0x11, "instructions": 8, "rc0": 0xC0, "OWN": 0xC1, "ipc": None}
    assert (found["OWN"]["counters"], found["instructions"]["description"]) == ([0, 1], "Retired")


@pytest.mark.skipif(not ARM_DATA.is_dir(), reason="Arm's PMU files are not at hand")
def test_arms_own_files_load_without_their_faults():
    for path in ARM_DATA.glob("c*.json"):
        pmukit("list", "--chips", "--events-file", path)
    for chip in ("cortex-r5", "cortex-r7", "cortex-r8", "cortex-r52", "cortex-a7", "cortex-a9"):
        assert pmukit("list", "--chip", chip, "--events-file", ARM_DATA / f"{chip}.json"
                      ).stdout == pmukit("list", "--chip", chip).stdout
    assert events(ARM_DATA / "cortex-r82.json", "cortex-r82")["L1D_CACHE_RD"]["code"] == 0x40
