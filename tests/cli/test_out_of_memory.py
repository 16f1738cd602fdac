"""Each allocation fails in turn: a command then gives its usual output, or fails and says why."""
import json
import os

import pytest

from support import PMUKIT, ROOT
from support.linux import PROGRAMS, Machine, Rule
from support.sweeps import assert_refused, attempts

RECORD = {"pmukit": 1, "scope": "region", "name": "fir", "counts": [
    {"event": "cycles", "status": "ok", "value": 4000, "samples": 2, "min": 1, "max": 3999,
     "pmu": "core", "unit": "u", "scale": 1, "overhead": 0, "dropped": 0,
     "coverage": 1, "p": 0},
    {"event": "instructions", "id": "instructions:u", "pmu": "p" * 80, "status": "ok",
     "value": 3000}]}


@pytest.mark.parametrize("words", [
    "list --chip cortex-m cycles",
    "list --chip p1022 --events-file {root}/examples/board.events l2 fetches",
    "list --events-file {arm} --chip cortex-x9 spin",
    "list --events-file {root}/tests/fuzz/seeds/perf_events --chip riscv stall",
    "encode --chip p1013 -e instructions,C2:59",
    "encode --chip cortex-a53 -e instructions --format c",
    "decode --chip p1013 device.PMLCA2=0x003C0000",
    "report --format csv -M cpi=cycles/[instructions:u] {old} {new}",
    "report --format html {old} {new}",
    "report --format markdown {old} {new}",
    "diff --fail-above 2% {old} {new}",
])
def test_offline_commands(tmp_path, words):
    old, new, arm = tmp_path / "old", tmp_path / "new", tmp_path / "arm"
    arm.write_text(json.dumps({"cpu": "Cortex-X9", "cpuid": "0x41fff", "events": [
        {"code": 192, "name": "SPIN", "description": "Turns of a loop that waits for a lock"}]}))
    old.write_text(json.dumps(RECORD))
    new.write_text(json.dumps(RECORD).replace("4000", "5000"))
    arguments = [word.format(root=ROOT, old=old, new=new, arm=arm) for word in words.split()]
    usual, *others = attempts([PMUKIT, *arguments])
    assert usual.returncode == words.startswith("diff") and usual.stdout
    for done in others:
        if (done.returncode, done.stdout) != (usual.returncode, usual.stdout):
            assert_refused(done)
            assert usual.stdout.startswith(done.stdout)


@pytest.fixture
def machine(tmp_path):
    """Two kinds of core and two controllers, so that missing any part of it changes a count."""
    made = Machine(tmp_path, online="0-1")
    made.arm_cores(0xD03, 0xD08)
    for cpu, name in enumerate(("armv8_cortex_a53", "armv8_cortex_a72")):
        made.unit(name, 8 + cpu, {"event": "config:0-15"}, {"l1d_cache_refill": "event=0x3"},
                  cpus=cpu)
    made.dmc620("10008c000", 30)
    made.dmc620("10008c400", 31)
    made.rules(Rule(type=8, value=600), Rule(type=9, value=200), Rule(type=30, value=30),
               Rule(type=31, value=4), Rule(value=7))
    return made


def test_stat_keeps_its_counts_and_the_commands_status(machine, tmp_path):
    ran = tmp_path / "ran"
    command = machine.command("-x,", "-o/dev/stdout", "-e", "l1d-misses,clk_request,cs",
                              "sh", "-c", f": > {ran}; exit 7")
    for done in attempts(command, machine.env):
        rows = [row for row in done.stdout.splitlines() if row and row[0] != "#"]
        if rows:
            assert [row.split(",")[0] for row in rows] == ["800", "34", "7"]
            assert done.returncode == 7
        else:
            assert_refused(done, 7 if ran.exists() else 3)
        ran.unlink(missing_ok=True)


@pytest.mark.parametrize("words", [
    "stat -p {pid} -e page-faults:u --duration 1ms",
    "top -p {pid} --view {root}/tests/data/views/version1.json -I 10 -n 1",
    "doctor",
])
def test_commands_on_this_machine_do_not_crash(words):
    usual, *others = attempts([PMUKIT, *words.format(root=ROOT, pid=os.getpid()).split()])
    assert usual.returncode in (0, 1) and usual.stdout
    for done in others:
        if done.returncode != usual.returncode:
            assert_refused(done)


def test_a_mapped_unit_is_put_back(tmp_path):
    memory = tmp_path / "memory"
    memory.write_bytes(bytes(0x1000))
    command = [PMUKIT, "stat", "--target", f"mem:{memory}", "--pmu", "dmc620@0x0",
               "--duration", "1ms"]
    for done in attempts(command):
        assert memory.read_bytes() == bytes(0x1000)
        if done.returncode != 0:
            assert_refused(done)


def test_a_uio_device_is_not_taken_for_a_plain_file(tmp_path):
    device, first_map = tmp_path / "uio0", tmp_path / "sys/class/uio/uio0/maps/map0"
    device.write_bytes(bytes(0x10000))
    first_map.mkdir(parents=True)
    (first_map / "addr").write_text("0x100080000\n")
    (first_map / "size").write_text("0x1000\n")
    command = [PMUKIT, "stat", "--target", f"mem:{device}", "--pmu", "dmc620@0x100080000",
               "--duration", "1ms"]
    usual, *others = attempts(command, {**os.environ, "PMUKIT_SYSROOT": str(tmp_path)})
    assert usual.returncode == 0, usual.stderr
    for done in others:
        if done.returncode != 0:
            assert_refused(done)


def test_a_list_of_the_kernels_events_is_whole(machine):
    command = [PROGRAMS / "linux_fake_pmukit", "list", "--format", "names", "refill or clk or llc"]
    # The smallest of libpfm4's tables, on a host that has it.
    usual, *others = attempts(command, {**machine.env, "LIBPFM_FORCE_PMU": "ix86arch"})
    assert "clk_request" in usual.stdout
    for done in others:
        if done.stdout != usual.stdout:
            assert_refused(done)
