"""perf's pmu-events files in --events-file. The events and their codes here are made up."""
import json

import pytest

from support import pmukit, run
from support.linux import PROGRAMS, Machine

RAW = 4
X86_FORMATS = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18",
               "inv": "config:23", "cmask": "config:24-31", "offcore_rsp": "config1:0-63"}


def write(path, entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(entries, indent=2))
    return path


@pytest.fixture
def core(tmp_path):
    """A core's folder, laid out as under tools/perf/pmu-events/arch."""
    folder = tmp_path / "riscv" / "acme" / "roadrunner"
    write(tmp_path / "riscv" / "sbi.json",
          [{"EventName": "FW_TRAP", "ConfigCode": "0x8000000000000004"},
           {"EventName": "FW_UNUSED", "ConfigCode": "0x8000000000000005"}])
    write(folder / "firmware.json", [{"ArchStdEvent": "FW_TRAP"}])
    write(folder / "memory.json",
          [{"EventName": "DCACHE_BUSY", "EventCode": "0x0402", "BriefDescription": "Anvil drops"},
           {"EventName": "ITLB_MISS", "EventCode": "0x802"},
           {"EventName": "WIDE", "EventCode": "0x100000001"},
           {"EventName": "CYCLES", "EventCode": "0x165"},
           {"MetricName": "ratio", "MetricExpr": "d_ratio(DCACHE_BUSY, CYCLES)"}])
    write(folder / "metricgroups.json", {"ratio": "A group"})
    return folder


@pytest.fixture
def hart(tmp_path):
    machine = Machine(tmp_path / "machine")
    machine.unit("cpu", RAW, {"event": "config:0-47", "firmware": "config:63"})
    return machine


def configs(machine, file, events):
    seen = machine.counts("--events-file", file, "-e", events, "true")
    return list(seen), [(each["type"], *each["config"][:2]) for each in machine.opened()]


def test_a_folder_names_the_kernels_events(hart, core):
    assert configs(hart, core, "dcache_busy:u,cpu/WIDE/,fw_trap/name=traps/,itlb_miss,cycles") == (
        ["dcache_busy:u", "cpu/WIDE/", "traps", "itlb_miss", "cycles"],
        [(RAW, 0x402, 0), (RAW, 0x100000001, 0), (RAW, 2**63 + 4, 0), (RAW, 0x802, 0), (0, 0, 0)])
    for event, words in (("FW_UNUSED", "no event"), ("dcache_bussy", "did you mean DCACHE_BUSY")):
        assert words in hart.stat("--events-file", core, "-e", event, "true", status=2).stderr


def test_its_events_are_listed(hart, core):
    assert "DCACHE_BUSY" in run(PROGRAMS / "linux_fake_pmukit", "list", "--events-file", core,
                                "anvil", env=hart.env).stdout


def test_a_file_names_a_probed_harts_events(core, tmp_path):
    (tmp_path / "own").write_text("pmukit-events 1\nchip mine = riscv\ncounters 2\n")
    shown = pmukit("encode", "--events-file", core / "memory.json", "--events-file",
                   tmp_path / "own", "--chip", "mine", "-e", "DCACHE_BUSY").stdout
    assert "mhpmevent3 = 0x00000402" in shown


def test_the_fields_of_x86_files(tmp_path):
    machine = Machine(tmp_path / "machine")
    machine.unit("cpu", RAW, X86_FORMATS)
    for number in (0, 1):
        machine.unit(f"uncore_imc_{number}", 20 + number, X86_FORMATS, cpumask=0)
    file = write(tmp_path / "events.json", [
        {"EventName": "A.B", "EventCode": "0x0E", "UMask": "0x01", "CounterMask": "10",
         "Invert": "1", "EdgeDetect": "0", "SampleAfterValue": "2000003"},
        {"EventName": "FAR", "EventCode": "0xB7, 0xBB", "UMask": "0x1", "MSRIndex": "0x1a6,0x1a7",
         "MSRValue": "0x10001"},
        {"EventName": "INST_RETIRED.ANY", "UMask": "0x1"},
        {"EventName": "CPU_CLK_UNHALTED.REF"},
        {"EventName": "UNC_READS", "EventCode": "0x4", "UMask": "0x3", "Unit": "iMC"}])
    events = "a.b,far,inst_retired.any,unc_reads,uncore_imc_1/unc_reads/"
    assert configs(machine, file, events)[1] == [
        (RAW, 0x0A80010E, 0), (RAW, 0x1B7, 0x10001), (RAW, 0xC0, 0), (20, 0x304, 0), (21, 0x304, 0),
        (21, 0x304, 0)]
    assert configs(machine, file, "cpu_clk_unhalted.ref")[1] == [(RAW, 0x300, 0)]


def test_an_interconnects_event_id_is_its_code(tmp_path):
    machine = Machine(tmp_path / "machine")
    machine.unit("arm_cmn_0", 20, {"type": "config:0-15", "eventid": "config:16-26"}, cpumask=0)
    file = write(tmp_path / "events.json", [
        {"EventName": "hops", "EventidCode": "0x21", "NodeType": "0x6", "Unit": "arm_cmn"}])
    assert configs(machine, file, "hops")[1] == [(20, 0x210006, 0)]


@pytest.mark.parametrize("unit, names, other", [
    ("imx8_ddr", ["imx8_ddr0", "imx8_ddr1"], "imx8_ddrc0"),
    ("hisi_sccl,l3c", ["hisi_sccl1_l3c0", "hisi_sccl3_l3c12"], "hisi_sccl1_hha2"),
    ("UMCPMC", ["amd_umc_0", "amd_umc_1"], "amd_df"),
    ("cbox_1", ["uncore_cbox_1"], "uncore_cbox_10"),
])
def test_a_files_unit_finds_the_kernels_instances(tmp_path, unit, names, other):
    machine = Machine(tmp_path / "machine")
    for number, name in enumerate([*names, other], 20):
        machine.unit(name, number, {"event": "config:0-7"}, cpumask=0)
    file = write(tmp_path / "events.json", [{"EventName": "fills", "EventCode": "7", "Unit": unit}])
    assert configs(machine, file, "fills")[1] == [(20 + n, 7, 0) for n in range(len(names))]
    assert configs(machine, file, f"{names[0]}/fills/")[1] == [(20, 7, 0)]
    total = machine.counts("--events-file", file, "-e", "fills", "true")["fills"]
    assert len(names) == 1 or total["pmu"] not in names


def test_one_cores_file_is_not_counted_on_another_kind(tmp_path):
    machine = Machine(tmp_path / "machine")
    machine.arm_cores(0xD03, 0xD08)
    for cpu, name in enumerate(("armv8_cortex_a53", "armv8_cortex_a72")):
        machine.unit(name, 8 + cpu, {"event": "config:0-15"}, cpus=cpu)
    file = write(tmp_path / "events.json", [{"EventName": "ANVILS", "EventCode": "0xC2"},
                                            {"EventName": "INST_RETIRED", "EventCode": "8"}])
    said = machine.stat("--events-file", file, "-e", "anvils", "true", status=2).stderr
    assert "write armv8_cortex_a53/ANVILS/ or armv8_cortex_a72/ANVILS/" in said
    assert configs(machine, file, "armv8_cortex_a53/anvils/,inst_retired")[1] == [
        (8, 0xC2, 0), (8, 8, 0), (9, 8, 0)]


def test_two_cores_files_for_one_probed_hart_are_noted(core, tmp_path):
    other = write(tmp_path / "other.json", [{"EventName": "ITLB_MISS", "EventCode": "3"}])
    arguments = ("encode", "--chip", "riscv", "-e", "ITLB_MISS", "--events-file", core)
    assert pmukit(*arguments, "--events-file", core).stderr == ""
    said = pmukit(*arguments, "--events-file", other).stderr
    assert "ITLB_MISS is event=0x3 here, and was event=0x802 before" in said


def test_a_name_with_two_meanings_is_refused(hart, tmp_path):
    file = write(tmp_path / "events.json", [
        {"EventName": "TWICE", "EventCode": "1"}, {"EventName": "TWICE", "EventCode": "2"},
        {"EventName": "BOTH", "EventCode": "1", "Unit": "cpu_core"},
        {"EventName": "BOTH", "EventCode": "1", "Unit": "cpu_atom"}])
    for event, words in (("twice", "is both event=0x1 and event=0x2"),
                         ("both", "write cpu_core/BOTH/ or cpu_atom/BOTH/")):
        assert words in hart.stat("--events-file", file, "-e", event, "true", status=2).stderr


def test_a_folder_that_was_copied_alone_says_what_is_left_out(hart, core):
    (core.parents[1] / "sbi.json").unlink()
    said = hart.stat("--events-file", core, "-e", "dcache_busy", "true").stderr
    assert "1 of its entries are left out" in said


@pytest.mark.parametrize("text,words", [
    ('[{"EventName": "A", "EventCode": "zz"}]', "event A: its EventCode is 'zz'"),
    ('[{"EventName": "A"}]', "event A has no EventCode"),
    ('[{"EventCode": "1"}]', "no EventName"),
    ('[\n{"EventName": "A",\n', "events.json"),
    ("[3]", "entry 1 is not an object"),
    ("[]", "none of perf's events"),
])
def test_a_faulty_file_is_named(tmp_path, text, words):
    (tmp_path / "events.json").write_text(text)
    for path in (tmp_path / "events.json", tmp_path):
        assert words in pmukit("list", "--events-file", path, status=2).stderr


def test_more_than_20000_entries_are_refused(tmp_path):
    entries = [{"EventName": f"E{number}", "ConfigCode": number} for number in range(20_001)]
    write(tmp_path / "a.json", entries[:10_000])
    write(tmp_path / "b.json", entries[10_000:])
    assert "b.json: with this file there are over 20,000" in pmukit(
        "list", "--events-file", tmp_path, status=2).stderr


def test_as_many_can_be_looked_up_in_the_architectures_files(hart, tmp_path):
    write(tmp_path / "arch/all.json",
          [{"EventName": f"E{number}", "ConfigCode": number} for number in range(20_000)])
    file = write(tmp_path / "arch/vendor/core/own.json",
                 [{"ArchStdEvent": f"e{number}"} for number in range(20_000)])
    assert configs(hart, file, "e19999")[1] == [(RAW, 19_999, 0)]


def test_a_file_saved_on_windows_reads_the_same(hart, core):
    text = (core / "memory.json").read_text().replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        (core / "memory.json").write_bytes(text.encode(encoding))
        for path in (core, core / "memory.json"):
            assert configs(hart, path, "dcache_busy")[1] == [(RAW, 0x402, 0)]
