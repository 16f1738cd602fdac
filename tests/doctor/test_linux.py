"""pmukit doctor on Linux: on trees that stand for other machines, and in a guest."""
import json
import os

import pytest

from support import guest, pmukit
from support.doctor import findings

NODES = "sys/firmware/devicetree/base"
ROOT_CAPABILITIES = "CapEff:\t000001ffffffffff\n"
BOARD = {
    "proc/cpuinfo": "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\n"
                    "CPU part\t: 0xd03\n",
    "proc/self/status": ROOT_CAPABILITIES,
    "proc/sys/kernel/perf_event_paranoid": "2\n",
    "proc/sys/kernel/osrelease": "6.1.0\n",
    f"{NODES}/cpus/cpu@0/compatible": "arm,cortex-a53\0",
    f"{NODES}/soc/pmu@ff000000/compatible": "rockchip,rk3399-pmu\0syscon\0",  # power management
    "dev/mem": "",
}
PMU_NODE = {f"{NODES}/soc/pmu/compatible": "arm,cortex-a53-pmu\0arm,armv8-pmuv3\0"}


def examine(folder, changes, *arguments):
    for name, text in {**BOARD, **changes}.items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
    return pmukit("doctor", *arguments, status=1,
                  env={**os.environ, "PMUKIT_SYSROOT": str(folder)}).stdout


@pytest.mark.parametrize("changes, check, words", [
    ({}, "device-tree", "no node for the cores' PMU"),
    ({**PMU_NODE, f"{NODES}/soc/pmu/status": "disabled\0"}, "device-tree", "node pmu is disabled"),
    (PMU_NODE, "driver", "no kernel driver has taken"),
    ({**PMU_NODE, "boot/config-6.1.0": "CONFIG_PERF_EVENTS=y\n# CONFIG_ARM_PMU is not set\n"
                                       "CONFIG_ARM_PMU_ACPI=y\n"}, "driver", "CONFIG_ARM_PMU"),
    ({"proc/cpuinfo": "flags\t\t: fpu hypervisor sse\n"}, "virtual-machine", "virtual PMU"),
    ({"sys/class/dmi/id/sys_vendor": "VMware, Inc.\n"}, "virtual-machine", "(VMware)")])
def test_why_the_kernel_has_no_core_unit_field_case_19(tmp_path, changes, check, words):
    problems = findings(examine(tmp_path, changes, "--format", "json"), "problem")
    assert list(problems) == [check] and words in problems[check]


@pytest.mark.parametrize("changes, check, words", [
    ({".dockerenv": ""}, "container", "Docker"),
    ({"proc/1/cgroup": "0::/kubepods/burstable/pod1\n"}, "container", "Kubernetes"),
    ({"proc/self/status": "CapEff:\t0\n"}, "paranoid", "is 2: only your own processes"),
    ({"proc/sys/kernel/perf_event_paranoid": None, "boot/config-6.1.0": "CONFIG_SMP=y\n"},
     "kernel", "CONFIG_PERF_EVENTS"),
    ({"sys/bus/platform/devices/ARMHD620:00/uevent": "",
      "sys/bus/platform/devices/ARMHD620:01/driver/uevent": ""}, "driver", "taken 1 DMC-620"),
    ({"dev/mem": None}, "dev-mem", "CONFIG_DEVMEM"),
    ({"proc/self/status": "CapEff:\t0\n"}, "dev-mem", "CAP_SYS_RAWIO"),
    ({"sys/kernel/security/lockdown": "none [integrity] confidentiality\n"}, "dev-mem", "lockdown"),
    ({"boot/config-6.1.0": "CONFIG_IO_STRICT_DEVMEM=y\n"}, "dev-mem", "iomem=relaxed")])
def test_the_surroundings(tmp_path, changes, check, words):
    remarks = ("note", "warning", "problem")
    assert check not in findings(examine(tmp_path / "sound", {}, "--format", "json"), *remarks)
    report = examine(tmp_path / "odd", changes, "--format", "json")
    assert words in findings(report, *remarks)[check]


def test_text_gives_each_finding_with_its_fix(tmp_path):
    lines = examine(tmp_path, {}).splitlines()
    at = lines.index("  problem  the device tree has no node for the cores' PMU")
    assert lines[at + 1].startswith("           fix: add one with the core's compatible string")
    assert lines[0] == "Target: linux, chip cortex-a53"
    assert lines[-1] == "Hardware events cannot count."


def test_this_machine_is_judged_as_stat_finds_it():
    counted = json.loads(pmukit("stat", "-e", "cycles,instructions,page-faults", "--format", "json",
                                "true", status=None).stderr.splitlines()[-1])["counts"]
    can_count = all(count["status"] != "unavailable" for count in counted)
    pmukit("doctor", status=0 if can_count else 1)


def test_a_file_that_is_no_unit(tmp_path):
    (tmp_path / "memory").write_bytes(bytes(8192))
    done = pmukit("doctor", "--target", f"mem:{tmp_path}/memory", "--pmu", "arm-pmu@0x1000",
                  status=2)
    assert "check the address" in done.stderr
    assert (tmp_path / "memory").read_bytes() == bytes(8192)


@pytest.mark.parametrize("arguments", [["x"], ["--format", "csv"], ["--target", "jtag"]])
def test_bad_calls(arguments):
    done = pmukit("doctor", *arguments, status=2)
    assert done.stderr.count("\n") == 1 and not done.stdout


DOCTOR = "pmukit doctor --format json"


def at_level(level, command=DOCTOR):
    return f"echo {level} > /proc/sys/kernel/perf_event_paranoid; {guest.unprivileged(command)}"


@pytest.fixture(scope="module")
def in_guest():
    return guest.boot({"root": DOCTOR, 2: at_level(2), 3: at_level(3),
                       "top": at_level(2, "pmukit top -p $$ -e instructions -n 1 -I 10; true")},
                      files=[guest.command()])


def test_a_guest_with_a_pmu_passes(in_guest):
    passed = findings(in_guest["root"].stdout, "ok")
    assert in_guest["root"].status == 0
    assert "Cortex-A53" in passed["unit"] and "instructions: counted" in passed["self-test"]


def test_paranoia_in_a_guest_field_case_18(in_guest):
    assert (in_guest[2].status, in_guest[3].status) == (0, 1)
    assert "user mode only" in findings(in_guest[2].stdout, "warning")["paranoid"]
    assert list(problems := findings(in_guest[3].stdout, "problem")) == ["paranoid"]
    assert "is 3: all counting is forbidden; run as root, or sysctl" in problems["paranoid"]


def test_top_labels_counts_of_user_mode_only_field_case_18(in_guest):
    assert " instructions:u " in in_guest["top"].stdout
    assert "only user mode is counted" in in_guest["top"].stdout


def test_a_guest_without_instruction_counting():
    done = guest.boot({"root": DOCTOR}, files=[guest.command()], shift=None)["root"]
    assert done.status == 1 and "-icount" in findings(done.stdout, "problem")["icount"]
