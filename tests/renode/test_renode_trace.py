"""Planted overruns on Renode's Cortex-M4, which counts cycles alone."""
import re

import pytest

from support import pmukit, renode
from support.openocd import wait_for
from support.traces import assert_slices_add_up, causes

PLANTED = ["its own work took longer, mostly in region filter",
           "it was preempted by interrupt uart", "its own work took longer"]


def build(folder, flags=""):
    return renode.build("m4", folder / "fw.elf", "tests/firmware/late_passes_m4.c", flags=flags)


def log_of(elf):
    with renode.Renode("m4", elf) as machine:
        return machine.run_to_exit()


def test_each_planted_cause_is_named(tmp_path):
    text = pmukit("report", "-", input=log_of(build(tmp_path))).stdout
    assert causes(text) == PLANTED and "does not count instructions" in text


def test_slices_add_up_to_the_accounts_across_a_wrap(tmp_path):
    log = log_of(build(tmp_path, "-DBUDGET=0"))
    assert int(re.match(r"cycles (\w+)", log)[1], 16) == pytest.approx(3_600_000, rel=0.2)
    assert_slices_add_up(log, ["loop", "filter", "tick", "uart"], but=["(other)"])


def test_a_probe_reads_the_frozen_ring_and_then_streams(tmp_path):
    elf = build(tmp_path, "-DPASSES=0")
    with renode.Renode("m4", elf) as machine:
        machine.run_for(0.1)
        command = ["trace", "--target", machine.gdb_server(), "--elf", elf]
        machine.monitor("start")
        assert causes(pmukit(*command, "--until-overrun").stdout) == PLANTED[:1]
        named = set()

        def stream():
            named.update(causes(pmukit(*command, "--duration", "3s").stdout))
            return named >= set(PLANTED)
        wait_for(stream, "each cause to be named", 180)
