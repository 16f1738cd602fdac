"""What stat asks of the kernel, and makes of its answers, on machines that are made up."""
import errno
import os
import time

import pytest

from support import counts, pmukit, records, run
from support.linux import (PROGRAMS, SECOND, Machine, Rule, needs_perf, only_record, values)

HARDWARE, CACHE, RAW = 0, 3, 4
MS = SECOND // 1000
X86_FORMATS = {"event": "config:0-7,32-35", "umask": "config:8-15", "edge": "config:18",
               "offcore_rsp": "config1:0-63"}


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.fixture
def plain(machine):
    machine.unit("cpu", RAW, X86_FORMATS,
                 {"mem-loads": "event=0xcd,umask=0x1", "by-core": "event=1,umask=?"})
    return machine


@pytest.fixture
def hybrid(machine):
    machine.unit("cpu_core", 20, X86_FORMATS, {"slots": "event=0,umask=4"}, cpus="0-3")
    machine.unit("cpu_atom", 21, X86_FORMATS, cpus="4-7")
    return machine


@pytest.fixture
def altra(machine):
    machine.arm_cores(*[0xD0C] * 8)
    machine.unit("armv8_pmuv3_0", 8, {"event": "config:0-15", "long": "config1:0"},
                 {"cpu_cycles": "event=0x0011", "inst_retired": "event=0x0008",
                  "l1d_cache_refill": "event=0x0003"}, cpus="0-7")
    machine.dmc620("10008c000", 30)
    machine.dmc620("10008c400", 31)
    return machine


def encodings(machine, *arguments):
    machine.stat(*arguments, "true")
    return [(each["type"], *each["config"]) for each in machine.opened()]


@pytest.mark.parametrize("event,expected", [
    ("cycles", (HARDWARE, 0, 0, 0)),
    ("Branch_Misses", (HARDWARE, 5, 0, 0)),
    ("l1d-misses", (CACHE, 0x10000, 0, 0)),
    ("LLC-store-misses", (CACHE, 0x10102, 0, 0)),
    ("node-prefetches", (CACHE, 0x206, 0, 0)),
    ("L1-dcache-misses", (CACHE, 0x10000, 0, 0)),
    ("LLC-misses", (CACHE, 0x10002, 0, 0)),
    ("LLC-miss-write", (CACHE, 0x10102, 0, 0)),
    ("Data-TLB", (CACHE, 3, 0, 0)),
    ("l1-i-speculative-read-refs", (CACHE, 0x201, 0, 0)),
    ("mem:0x1000", (5, 0, 0x1000, 4)),
    ("mem:4096/2:w:u", (5, 0, 0x1000, 2)),
    ("mem:0x10/8:rw/name=mine/", (5, 0, 0x10, 8)),
    ("mem-loads/umask=2,name=mine/", (RAW, 0x2CD, 0, 0)),
    ("r1a8", (RAW, 0x1A8, 0, 0)),
    ("mem_loads", (RAW, 0x1CD, 0, 0)),
    ("cpu/mem-loads,umask=2/", (RAW, 0x2CD, 0, 0)),
    ("cpu/event=0x28f,umask=3,edge/", (RAW, 0x20004038F, 0, 0)),
    ("cpu/edge,event=1,offcore_rsp=0xffffffffffffffff/", (RAW, 0x40001, 2**64 - 1, 0)),
    ("core/config=7,config2=9/", (RAW, 7, 0, 9)),
    ("cpu/by-core,umask=5/", (RAW, 0x501, 0, 0)),
])
def test_encodings(plain, event, expected):
    assert encodings(plain, "-e", event) == [expected]


@pytest.mark.parametrize("event,words", [
    ("cpu/event=0x1000/", "0x1000 does not fit in event"),
    ("cpu/umask=x/", "takes a number"),
    ("cpu/event=1,umsk=1/", "no term 'umsk'; it takes config, edge, event, offcore_rsp, umask"),
    ("cpu/by-core/", "needs a parameter"),
    ("cpu/mem-lods/", "did you mean mem-loads"),
    ("cycles,edge=1", "generic event cannot take"),
])
def test_refusals(plain, event, words):
    assert words in plain.stat("-e", event, "true", status=2).stderr


def test_modes_and_labels(plain):
    seen = plain.counts("-e", "cycles,cycles:u,cycles:k,cycles:uh,cpu/event=1,name=mine/", "true")
    assert [each["excludes"] for each in plain.opened()] == ["", "kh", "uh", "k", ""]
    assert "mine" in seen


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="libpfm4 has only its host's tables")
def test_model_specific_names(plain):
    plain.env["LIBPFM_FORCE_PMU"] = "skl"
    # Intel's architectural events: LLC misses are 0x2E with unit mask 0x41.
    for name in ("LONGEST_LAT_CACHE.MISS", "longest_lat_cache:miss:u"):
        [(kind, config, *_)] = encodings(plain, "-e", name)
        assert (kind, config & 0xFFFF) == (RAW, 0x412E)
    assert "libpfm4 says" in plain.stat("-e", "longest_lat_cache.mis", "true", status=2).stderr
    assert "LONGEST_LAT_CACHE.MISS" in plain.stat("-e", "longst_lat_cache.miss", "true",
                                                  status=2).stderr


def test_no_core_unit_field_case_19(machine):
    machine.no_core_unit()
    assert machine.stat("true").stderr.count("virtual machine") == 1
    seen = machine.counts("true")
    assert seen["page-faults"]["value"] == 1000
    assert seen["cycles"]["value"] is None and "device tree" in seen["cycles"]["reason"]


@pytest.mark.parametrize("error", [errno.EINVAL, errno.EOPNOTSUPP])
def test_a_rejected_filter_is_not_dropped_field_case_19(plain, error):
    plain.rules(Rule(filtered=1, error=error), Rule())
    seen = plain.counts("-e", "cycles:u,cycles", "true")
    assert seen["cycles:u"]["value"] is None and "cannot filter" in seen["cycles:u"]["reason"]
    assert seen["cycles"]["value"] == 1000


@pytest.mark.parametrize("error,words", [(errno.ENOSYS, "CONFIG_PERF_EVENTS"),
                                         (errno.EPERM, "seccomp"), (errno.EBUSY, "another program"),
                                         (errno.ENODEV, "rejects the event")])
def test_each_refusal_by_the_kernel_has_its_reason(plain, error, words):
    plain.rules(Rule(error=error))
    assert words in plain.counts("-e", "cycles", "true", status=3)["cycles"]["reason"]


@pytest.mark.parametrize("value,enabled,running,expected,status", [
    (1000, 300, 100, 3000, "estimated"),
    (0, 300, 0, None, "unavailable"),
    (2**40, 2**40, 2**39, 2**41, "estimated"),
    (2**62, 8, 1, None, "unavailable"),
    (0, 0, 0, 0, "ok"),  # The task slept throughout.
])
def test_multiplexing_field_case_20(plain, value, enabled, running, expected, status):
    plain.rules(Rule(value=value, enabled=enabled, running=running))
    count = plain.counts("-e", "cycles", "true", status=3 * (expected is None))["cycles"]
    assert (count["value"], count["status"]) == (expected, status)
    if status == "estimated":
        assert count["coverage"] == pytest.approx(running / enabled, abs=1e-4)


def test_columns_tell_never_counted_from_unsupported(plain):
    plain.rules(Rule(type=HARDWARE, value=0, running=0), Rule(type=RAW, error=errno.ENOENT),
                Rule(enabled=400, running=100))
    rows = plain.stat("-x;", "-e", "cycles,r1,faults", "true").stderr.splitlines()
    assert [row.split(";")[:5] for row in rows] == [
        ["<not counted>", "", "cycles", "0", "0.00"], ["<not supported>", "", "r1", "0", "0.00"],
        ["4000", "", "faults", "100", "25.00"]]


def test_a_raw_code_that_reads_zero_is_not_ok(plain):
    plain.rules(Rule(value=0))
    expected = {"r999": "suspect", "cpu/edge,event=0x99/": "suspect",
                "cpu/mem-loads,umask=0x99/": "suspect", "cpu/mem-loads,offcore_rsp=1/": "ok",
                "mem-loads": "ok"}
    seen = plain.counts("-e", ",".join(expected), "true")
    assert {event: count["status"] for event, count in seen.items()} == expected


def test_two_kinds_of_core_field_case_21(hybrid):
    hybrid.rules(Rule(type=20, value=600, enabled=100 * MS, running=60 * MS),
                 Rule(type=21, value=200, enabled=100 * MS, running=40 * MS))
    count = hybrid.counts("-e", "instructions", "true")["instructions"]
    assert (count["value"], count["status"]) == (800, "ok")
    assert {part["pmu"]: part["value"] for part in count["parts"]} == {"cpu_core": 600,
                                                                       "cpu_atom": 200}
    assert {each["config"][0] for each in hybrid.opened()} == {20 << 32 | 1, 21 << 32 | 1}


def test_two_kinds_of_core_are_scaled_only_for_time_on_neither(hybrid):
    hybrid.rules(Rule(type=20, value=600, enabled=100 * MS, running=30 * MS),
                 Rule(type=21, value=200, enabled=100 * MS, running=20 * MS))
    seen = hybrid.counts("-e", "cycles,slots", "true")
    assert (seen["cycles"]["value"], seen["cycles"]["status"]) == (1600, "estimated")
    assert (seen["slots"]["value"], seen["slots"]["status"]) == (600, "suspect")


def test_each_kind_of_core_gets_its_own_cpus_and_groups(hybrid):
    assert values(only_record(hybrid.stat("--format=json", "-a", "-e", "{cycles,instructions}",
                                          "true")))["cycles"] == 8000
    opened = {each["descriptor"]: each for each in hybrid.opened()}
    assert len(opened) == 16 and sum(each["leader"] < 0 for each in opened.values()) == 8
    for each in opened.values():
        assert each["config"][0] >> 32 == (20 if each["cpu"] < 4 else 21)
        assert each["leader"] < 0 or opened[each["leader"]]["cpu"] == each["cpu"]


def test_big_little_gets_each_cores_own_code(machine):
    machine.arm_cores(0xD03, 0xD08)
    for cpu, name in enumerate(("armv8_cortex_a53", "armv8_cortex_a72")):
        machine.unit(name, 8 + cpu, {"event": "config:0-15"}, cpus=cpu)
    assert encodings(machine, "-e", "cycles") == [(8, 0x11, 0, 0), (9, 0x11, 0, 0)]


def test_generic_events_on_big_little_with_no_extended_types(machine):
    machine.env["FAKE_NO_EXTENDED_TYPES"] = "1"
    machine.arm_cores(0xD03, 0xD08)
    for cpu, name in enumerate(("armv8_cortex_a53", "armv8_cortex_a72")):
        machine.unit(name, 8 + cpu, {"event": "config:0-15"},
                     {"l1d_cache_refill": "event=0x0003", "bus_cycles": "event=0x001d"}, cpus=cpu)
    seen = machine.counts("-e", "cache-misses,bus-cycles,LLC-stores", "true")
    assert [(each["type"], each["config"][0]) for each in machine.opened()] == [
        (8, 3), (9, 3), (8, 0x1D), (9, 0x1D)]
    assert [count["value"] for count in seen.values()] == [2000, 2000, None]
    assert "cannot direct a generic one" in seen["LLC-stores"]["reason"]


def test_apples_cores_get_their_own_codes_and_no_guest(machine):
    """As drivers/perf/apple_m1_cpu_pmu.c has it. There, code 8 is a page table walk."""
    machine.env.update(FAKE_NO_EXTENDED_TYPES="1", FAKE_HOST_ONLY="1")
    machine.write("proc/cpuinfo", "\n".join(
        f"processor\t: {cpu}\nCPU implementer\t: 0x61\nCPU architecture: 8\nCPU part\t: {part}\n"
        for cpu, part in enumerate(("0x022", "0x023"))))
    for cpu, name in enumerate(("apple_icestorm_pmu", "apple_firestorm_pmu")):
        machine.unit(name, 8 + cpu, {"event": "config:0-7"},
                     {"cycles": "event=0x0002", "instructions": "event=0x008c"}, cpus=cpu)
    seen = machine.counts("-e", "cycles,instructions:u,l1d-misses,cycles:G", "true")
    assert {(each["type"], each["config"][0]) for each in machine.opened()} == {
        (8, 2), (9, 2), (8, 0x8C), (9, 0x8C)}
    assert [count["status"] for count in seen.values()] == ["ok"] * 2 + ["unavailable"] * 2
    assert "no event" in machine.stat("-e", "INST_RETIRED", "true", status=2).stderr
    assert "drop --chip" in machine.stat("--chip", "cortex-a53", "true", status=2).stderr


def test_an_arm11_gets_the_kernels_generic_events(machine):
    """A Raspberry Pi Zero. In perf_event_v6.c, Armv7's code for branches is write buffer drains."""
    machine.write("proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 7\n"
                                  "CPU part\t: 0xb76\n")
    machine.unit("armv6_1176", 8, cpus=0)
    assert encodings(machine, "-e", "instructions,branches,l1d-misses") == [
        (HARDWARE, 1, 0, 0), (HARDWARE, 4, 0, 0), (CACHE, 0x10000, 0, 0)]
    assert "no event" in machine.stat("-e", "INST_RETIRED", "true", status=2).stderr
    assert "drop --chip" in machine.stat("--chip", "arm", "true", status=2).stderr


@pytest.mark.parametrize("option,expected", [
    ("--per-core", {"S0-D0-C0": 2, "S0-D0-C10": 2, "S1-D0-C0": 2, "S1-D1-C0": 2}),
    ("--per-die", {"S0-D0": 4, "S1-D0": 2, "S1-D1": 2}),
    ("--per-socket", {"S0": 4, "S1": 4}),
    ("--per-node", {"N0": 7, "N3": 1}),
])
def test_cpus_are_summed_by_their_topology(plain, option, expected):
    for cpu, place in enumerate([(0, 0, 0), (1, 0, 0), (0, 0, 10), (1, 1, 0)] * 2):
        for file, number in zip(("physical_package_id", "die_id", "core_id"), place):
            plain.write(f"sys/devices/system/cpu/cpu{cpu}/topology/{file}", number)
    plain.write("sys/devices/system/cpu/cpu5/node3", "")
    rows = plain.stat("-x,", "-a", option, "-r2", "-e", "cycles", "true").stderr.splitlines()
    assert [row.split(",")[:3] for row in rows] == [
        [label, str(cpus), str(1000 * cpus)] for label, cpus in expected.items()]


def test_a_shared_unit_shows_on_its_own_cpu_alone(altra):
    seen = records(altra.stat("--format=json", "-C", "0-1", "-A", "-e", "cycles,clk_request",
                              "true").stderr)
    assert [(each["cpu"], values(each)) for each in seen] == [
        (0, {"cycles": 1000, "clk_request": 2000}), (1, {"cycles": 1000})]


def test_cpus_with_a_gap_and_one_going_offline_field_case_24(tmp_path):
    machine = Machine(tmp_path, online="0-11,16-27")
    online = tmp_path / "sys/devices/system/cpu/online"
    assert machine.counts("-a", "-e", "cs", "true")["cs"]["status"] == "ok"
    count = machine.counts("-a", "-e", "cs", "sh", "-c", f"echo 0-11,17-27 > {online}")["cs"]
    assert [each["cpu"] for each in machine.opened()] == [*range(12), *range(16, 28)]
    assert (count["value"], count["status"]) == (24000, "suspect")
    assert "CPU 16 went offline" in count["reason"]
    count = machine.counts("-a", "-e", "cs", "sh", "-c", f"echo 0-12,17-27 > {online}")["cs"]
    assert "CPU 12 came online" in count["reason"]


@pytest.mark.parametrize("files,cpu", [({}, 0), ({"cpumask": 5}, 5)])
@pytest.mark.parametrize("scope", [("-a",), ("-C", "2-3"), ()])
def test_a_memory_controller_counts_once_field_case_25(machine, files, cpu, scope):
    machine.dmc620("10008c000", 30, **files)
    assert machine.counts(*scope, "-e", "clkdiv2_rdwr", "true")["clkdiv2_rdwr"]["value"] == 1000
    assert [(each["task"], each["cpu"]) for each in machine.opened()] == [(-1, cpu)]


def test_an_unknown_unit_with_no_cpumask_counts_once_field_case_25(machine):
    machine.unit("ddr0", 40, {"event": "config:0-7"})
    machine.rules(Rule(cpu=0), Rule(cpu=1), Rule(error=errno.EINVAL))
    assert machine.counts("-a", "-e", "ddr0/event=1/", "true")["ddr0/event=1/"]["value"] == 1000


def test_a_memory_controller_is_refused_for_a_task_field_case_25(altra):
    done = altra.stat("-e", "clkdiv2_rdwr", "-p", os.getpid(), status=2)
    assert "cannot tell processes apart" in done.stderr
    done = run(PROGRAMS / "linux_fake_scenes", "pages", "clkdiv2_rdwr", env=altra.env, status=1)
    assert "serves the whole machine" in done.stdout


@needs_perf(whole_cpus=True)
def test_a_unit_on_the_real_kernel_counts_once_with_its_scale_field_case_25(machine):
    # Type 1, config 0 is the kernel's CPU clock, which on a whole CPU follows the time.
    machine.unit("power", 1, {"event": "config:0-7"},
                 {"energy": "event=0", "energy.scale": "2.5e-1", "energy.unit": "Joules"},
                 cpumask=min(os.sched_getaffinity(0)))
    began = time.monotonic_ns()
    record = only_record(pmukit("stat", "--format=json", "-a", "-e", "power/energy/",
                                "--duration=200ms", env=machine.env))
    passed = time.monotonic_ns() - began
    count = counts(record)["power/energy/"]
    assert (count["scale"], count["unit"], count["status"]) == (0.25, "Joules", "ok")
    assert record["elapsed_ns"] * 0.99 <= count["value"] <= passed * 1.01


@pytest.mark.parametrize("event,config", [
    ("clkdiv2_rdwr", (0, 0, 1 << 9 | 0x12 << 3)),
    ("clk_request", (0, 0, 1 << 3)),
    ("DMC620_CD2_clkdiv2_rdwr,mask=0xff,match=0x10,inv,inc=2", (0xFF, 0x10, 0x290 | 2 << 1 | 1)),
    ("dmc620/clkdiv2_rdwr,count=1/", (0, 0, 0x292)),
    ("arm_dmc620/event=0x12,clkdiv2=1,invert=1/", (0, 0, 0x291)),
    ("clkdiv2_highhigh_qos_depth", (0, 0, 1 << 9 | 0x0D << 3)),
])
def test_the_catalogues_names_reach_every_controller(altra, event, config):
    altra.rules(Rule(type=30, value=1000), Rule(type=31, value=234))
    count = altra.counts("-e", event, "true")[event]
    assert [(each["type"], *each["config"]) for each in altra.opened()] == [(30, *config),
                                                                            (31, *config)]
    assert count["value"] == 1234 and [part["value"] for part in count["parts"]] == [1000, 234]


def test_one_controller_and_a_mask_wider_than_the_kernels(altra):
    assert encodings(altra, "-e", "arm_dmc620_10008c400/clk_request/") == [(31, 0, 0, 8)]
    assert "does not fit in mask" in altra.stat("-e", f"clkdiv2_rdwr,mask={1 << 45}", "true",
                                                status=2).stderr


def test_a_controller_that_fails_makes_the_sum_suspect(altra):
    altra.rules(Rule(type=30), Rule(error=errno.EBUSY))
    count = altra.counts("-e", "clk_request", "true")["clk_request"]
    assert (count["value"], count["status"]) == (1000, "suspect")


def test_bandwidth_beside_the_commands_own_events(altra):
    done = altra.stat("--format=json", "-M", "bandwidth", "-I", "20", "--", "sleep", "0.1")
    assert done.stderr.count("whole machine") == 1 and records(done.stderr)
    for record in records(done.stderr):
        assert values(record)["instructions"] == 1000 and values(record)["clkdiv2_rdwr"] == 2000
        [bandwidth] = [each for each in record["metrics"] if each["name"] == "bandwidth"]
        assert bandwidth["value"] == pytest.approx(64 * 2000e9 / record["elapsed_ns"], rel=1e-4)
    assert {each["task"] > 0 for each in altra.opened() if each["type"] < 30} == {True}


def test_a_missing_driver_is_named(plain):
    count = plain.counts("-M", "bandwidth", "true")["clkdiv2_rdwr"]
    assert "arm_dmc620" in count["reason"] and "--pmu" in count["reason"]


def test_a_mapped_unit_counts_beside_the_kernels_events(plain):
    # A file for /dev/mem, where the command moves the first counter: its value is at 0xA10 + 0x20.
    plain.write("dev/mem", "")
    (plain.root / "dev/mem").write_bytes(bytes(0x2000))
    poke = (f"printf '\\350\\3' | dd of={plain.root}/dev/mem bs=1 seek={0x1A30} conv=notrunc "
            "status=none")
    seen = plain.counts("--pmu", "dmc620@0x1000", "-e", "cs,clkdiv2_rdwr,cycles", "sh", "-c", poke)
    assert [(event, count["value"]) for event, count in seen.items()] == [
        ("cs", 1000), ("clkdiv2_rdwr", 1000), ("cycles", 1000)]
    assert len(plain.opened()) == 2
    said = plain.stat("--pmu", "dmc620@0x1000", "-e", "r12", "true", status=2).stderr
    assert "core/r12/ for that event of the CPU" in said
    assert "dmc620_0/r12/ for code 18 of the DMC-620 (clkdiv2_rdwr" in said


def test_a_code_that_the_core_lacks_does_not_fall_to_a_mapped_unit_field_case_29(altra):
    altra.write("dev/mem", "")
    (altra.root / "dev/mem").write_bytes(bytes(0x2000))
    said = altra.stat("--pmu", "dmc620@0x1000", "-e", "r12,inc=0", "true", status=2).stderr
    assert "core/r12,inc=0/ for code 18 of the Neoverse N1 (BR_PRED" in said
    assert "dmc620_0/r12,inc=0/" in said


def test_ids_are_canonical_and_keep_the_qualifiers(altra):
    ids = {"instructions,long=1": "instructions,long=1", "INST_RETIRED:u": "instructions:u",
           "r3": "l1d-misses", "r70": "LD_SPEC", "cpu-cycles,long=0x1": "cycles,long=1",
           "DMC620_CD2_clkdiv2_rdwr": "clkdiv2_rdwr", "rfff": "rfff",
           "arm_dmc620_10008c400/clk_request/": "arm_dmc620_10008c400/clk_request/"}
    seen = altra.counts("-e", ",".join(ids), "true")
    assert {event: count.get("id", event) for event, count in seen.items()} == ids


def test_the_most_events_are_counted_and_read_back(plain, tmp_path):
    saved = tmp_path / "saved"
    plain.stat("-e", ",".join(["duration_time"] * 4096), "--format=json", "-o", saved, "true")
    assert pmukit("report", "--format=csv", saved).stdout.count("duration_time") == 4096
    too_many = ",".join(["r1"] * 4097)
    assert "4,096 events" in plain.stat("-e", too_many, "true", status=2).stderr
    assert plain.opened() == []
    assert "4,096 events" in pmukit("encode", "--chip=cortex-r5", "-e", too_many, status=2).stderr


def test_arm_names_and_what_the_kernel_does_not_list(altra):
    assert encodings(altra, "-e", "l1d-misses,L1D_CACHE_REFILL,ld_spec,cpu_cycles,long=1") == [
        (8, 3, 0, 0), (8, 3, 0, 0), (8, 0x70, 0, 0), (HARDWARE, 0, 1, 0)]
    absent = ("l1i-misses", "cpu/event=0x27,long/", "cpu/long,event=0x27/")
    record = only_record(altra.stat("--format=json", "-e", ",".join(absent) + ",cs", "true"))
    assert record["chip"] == "neoverse-n1"
    for event in absent:
        assert "does not implement" in counts(record)[event].get("reason", ""), event
    assert "is no p1013" in altra.stat("--chip", "p1013", "-e", "l1i-misses", "true",
                                       status=2).stderr


@pytest.mark.parametrize("chip", [("--chip", "p1013"), ()])
def test_the_p1013s_codes(machine, chip):
    machine.unit("cpu", RAW)
    if not chip:
        machine.write("proc/cpuinfo", "processor\t: 0\ncpu\t\t: e500v2\n"
                                      "revision\t: 5.1 (pvr 8021 1051)")
    assert [each[:2] for each in encodings(
        machine, *chip, "-e", "instructions,l1i-misses,l1d-misses,Com:60,core/event=60/")] == [
            (RAW, 2), (RAW, 0x3C), (RAW, 0x29), (RAW, 0x3C), (RAW, 0x3C)]


def test_the_p1013s_other_unit_field_case_29(machine):
    machine.unit("cpu", RAW)
    for bare in ("Ref:2", "r2"):
        said = machine.stat("--chip", "p1013", "-e", bare, "true", status=2).stderr
        assert f"core/{bare}/ for code 2 of the e500v2 core (instructions" in said
        assert f"device/{bare}/ for code 2 of the device monitor" in said
    assert encodings(machine, "--chip", "p1013", "-e", "core/r2/") == [(RAW, 2, 0, 0)]
    seen = machine.counts("--chip", "p1013", "-e", "device/Ref:2/", "true", status=3)
    assert "--pmu" in seen["device/Ref:2/"]["reason"]


def test_a_sets_time_off_the_counters_is_suspect_and_never_scaled(plain):
    plain.rules(Rule(enabled=300, running=100))
    total, region = records(run(PROGRAMS / "linux_fake_scenes", "pages", "cycles",
                                env=plain.env).stdout)
    for count in (counts(total)["cycles"], counts(region)["cycles"]):
        assert count["status"] == "suspect" and "off the counters" in count["reason"]
    assert counts(region)["cycles"]["samples"] == 20
