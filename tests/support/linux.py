"""Helpers for the tests of Linux's perf events, among them a machine that is made up."""
import errno
import json
import os
import time
from dataclasses import dataclass

import pytest

from support import BUILD, counts, records, run

PROGRAMS = BUILD / "tests" / "linux"
WORKLOAD = PROGRAMS / "linux_workload"
SECOND = 10**9
ANY = -1


def only_record(done):
    [record] = records(done.stdout + done.stderr)
    return record


def values(record):
    return {event: count["value"] for event, count in counts(record).items()}


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


def needs_perf(whole_cpus=False):
    """A mark that skips where this machine's own kernel will not count for the tests."""
    scope = ["-a"] if whole_cpus else []
    done = run("perf", "stat", "-x,", *scope, "-e", "page-faults:k", "true", status=None)
    return pytest.mark.skipif(done.returncode != 0 or "<not" in done.stderr,
                              reason="this kernel offers this user no such perf events")


@dataclass
class Rule:
    """What the made-up kernel does with an open that matches the first three fields."""
    type: int = ANY
    cpu: int = ANY
    filtered: int = ANY
    error: int = 0
    value: int = 1000
    enabled: int = 3600 * SECOND  # Longer than any test, or a CPU would seem to have stopped.
    running: int = 3600 * SECOND


class Machine:
    """A tree of /sys and /proc, with a scripted kernel: see tests/linux/fake_kernel.c."""

    def __init__(self, root, online="0-7"):
        self.root = root
        self.env = {**os.environ, "PMUKIT_SYSROOT": str(root), "FAKE_KERNEL": str(root)}
        self.write("sys/devices/system/cpu/online", online)
        self.write("proc/sys/kernel/perf_event_paranoid", 2)
        self.unit("software", 1)
        self.rules(Rule())

    def write(self, path, text):
        path = self.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name(".draft").write_text(f"{text}\n")
        path.with_name(".draft").replace(path)

    def unit(self, name, number, formats=None, events=None, **files):
        folder = f"sys/bus/event_source/devices/{name}"
        files.update({f"format/{key}": text for key, text in (formats or {}).items()})
        files.update({f"events/{key}": text for key, text in (events or {}).items()})
        for file, text in {"type": number, **files}.items():
            self.write(f"{folder}/{file}", text)

    def dmc620(self, address, number, **files):
        """As Linux 6.1's driver shows one."""
        self.unit(f"arm_dmc620_{address}", number,
                  {"mask": "config:0-44", "match": "config1:0-44", "invert": "config2:0",
                   "incr": "config2:1-2", "event": "config2:3-8", "clkdiv2": "config2:9"},
                  {"clkdiv2_rdwr": "event=0x12,clkdiv2=0x1", "clk_request": "event=0x1,clkdiv2=0x0",
                   "clk_cycle_count": "event=0x0,clkdiv2=0x0",
                   "clkdiv2_highigh_qos_depth": "event=0xd,clkdiv2=0x1"}, **files)

    def arm_cores(self, *parts):
        self.write("proc/cpuinfo", "\n".join(
            f"processor\t: {cpu}\nCPU implementer\t: 0x41\nCPU architecture: 8\n"
            f"CPU part\t: {part:#x}\n" for cpu, part in enumerate(parts)))

    def no_core_unit(self):
        self.rules(Rule(type=1), Rule(error=errno.ENOENT))

    def rules(self, *rules):
        self.write("rules", "\n".join(" ".join(map(str, vars(rule).values())) for rule in rules))

    def command(self, *arguments):
        (self.root / "opened").write_text("")
        return [PROGRAMS / "linux_fake_pmukit", "stat", *arguments]

    def stat(self, *arguments, status=0):
        return run(*self.command(*arguments), env=self.env, status=status)

    def counts(self, *arguments, status=0):
        return counts(only_record(self.stat("--format", "json", *arguments, status=status)))

    def opened(self):
        """The opens that succeeded."""
        lines = (self.root / "opened").read_text().splitlines()
        return [each for each in map(json.loads, lines) if each["descriptor"] >= 0]
