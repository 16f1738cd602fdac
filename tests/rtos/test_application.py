"""The manual's FreeRTOS application and MON's port, on the project's own scheduler under QEMU. An
instruction takes 1.6 cycles there."""
import re
import shutil

import pytest

from support import PMUKIT, ROOT, counts, firmware, pmukit, records, run
from support.gdb import Qemu

KERNEL = "tests/rtos/kernel/kernel.c"
INCLUDES = f"-I{ROOT}/examples/freertos -I{ROOT}/tests/rtos/kernel"
TIME = "6,sleep=off"
BUILDS = {"full": "m0", "lean": firmware.lean("m0", 1)}


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("version", [10, 11])
def test_the_application_has_its_known_shares_load_and_overruns(version, build, tmp_path):
    elf = firmware.build(BUILDS[build], tmp_path / "app.elf", "examples/freertos/main.c", KERNEL,
                         "tests/rtos/report_and_exit.c",
                         flags=f"{INCLUDES} -DKERNEL_VERSION={version} "
                               "-Wl,--wrap=vTaskStartScheduler")
    found = {record.get("name", record["scope"]): record
             for record in records(firmware.emulate("m0", elf, icount=TIME))}
    cycles = {name: counts(found[name])["cycles"]
              for name in ("total", "step", "control", "logger", "IDLE", "sensor")}
    assert {count["status"] for count in cycles.values()} == {"ok"}
    assert cycles["total"]["value"] == pytest.approx(2.05 * 25e6, rel=0.01)
    assert cycles["step"]["min"] == pytest.approx(3000 * 3.2, abs=60)
    assert cycles["step"]["samples"] == pytest.approx(820, abs=5) == cycles["sensor"]["samples"]
    assert 1 <= cycles["control"]["value"] / (828 * 3060 * 3.2) < 1.35  # with the hooks
    assert cycles["step"]["overruns"] == 8
    busy = 100 - 100 * cycles["IDLE"]["value"] / cycles["total"]["value"]
    assert 20 < busy < 50
    if build == "full":
        assert found["load"]["chip"] == found["total"]["chip"] == "cortex-m0"
        assert found["load"]["load"]["mean"] == pytest.approx(busy, abs=1.5)
    if version == 11:
        assert counts(found["kernel"])["cycles"]["samples"] == pytest.approx(2050, abs=20)


@pytest.mark.parametrize("build", BUILDS)
def test_a_probe_reads_the_application_field_case_36(build, tmp_path):
    elf = firmware.build(BUILDS[build], tmp_path / "app.elf", "examples/freertos/main.c", KERNEL,
                         flags=INCLUDES)
    with Qemu("m0", elf=elf, running=True, icount=TIME) as machine:
        for _ in range(2):  # the second shows that the idle task's stack was enough
            shown = records(pmukit("stat", "--target", machine.target, "--elf", elf, "--format",
                                   "json", "--timeout", "60s").stdout)
            assert {"step", "control", "sensor", "IDLE"} <= {each.get("name") for each in shown}


def test_the_pages_commands_show_its_table(tmp_path):
    page = (ROOT / "docs/rtos.md").read_text()
    commands, shown = re.search(r"```sh\n(.*?)```.*?```\n(.*?)```", page, re.S).groups()
    shutil.copytree(ROOT / "examples", tmp_path / "examples",
                    ignore=shutil.ignore_patterns("build"))
    for name in ("pmukit.mk", "src", "include"):
        (tmp_path / name).symlink_to(ROOT / name)
    # The last value that make is given for a variable is the one in force.
    ours = (f"LIBS= 'CFLAGS=-Os -ffreestanding' KERNEL_SOURCES={ROOT / KERNEL} "
            f"'KERNEL_INCLUDES=-I{ROOT}/tests -I{ROOT}/tests/rtos/kernel -I..'")
    script = ("set -e\nunset MAKEFLAGS MAKELEVEL\ntrap 'kill $! || true' EXIT\n"
              f'make() {{ command make "$@" {ours}; }}\n'
              "sleep() { until [ -S build/gdb.sock ]; do command sleep 0.05; done; }\n"
              f'pmukit() {{ {PMUKIT} "$@" --duration 1s --timeout 60s; }}\n{commands}')
    printed = run("timeout", 300, "bash", "-c", script, cwd=tmp_path / "examples/freertos",
                  timeout=320).stdout

    def accounts(text):
        return sorted(re.findall(r"^  (\w+ \S+) +cycles .* [\d.]+%$", text, re.M))
    assert shown.splitlines()[0] in printed and len(accounts(shown)) == 6
    assert accounts(printed) == accounts(shown)


def test_mons_tasks_timer_and_load_field_case_64(tmp_path):
    elf = firmware.build("m0", tmp_path / "mon.elf", "tests/rtos/mon_tasks.c", KERNEL,
                         firmware.library("m0", target="pmukit-mon"),
                         flags=f"{INCLUDES} -I{ROOT}/include/compat/mon -DconfigUSE_IDLE_HOOK=0")
    firmware.emulate("m0", elf, icount=TIME)
