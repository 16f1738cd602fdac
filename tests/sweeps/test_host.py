"""Profiles and traces that need no probe, as each allocation fails in turn: the command gives its
usual output, or fails and says why."""
import re
import subprocess

import pytest

from support import PMUKIT, firmware
from support.linux import needs_perf
from support.profiles import SHARES, WORKLOAD, stacks_of
from support.releases import RELEASES
from support.sweeps import assert_refused, attempts


def assert_same_or_refused(command, tries, essence=lambda text: text):
    usual, *others = attempts([PMUKIT, *command], tries=tries)
    assert usual.returncode == ("--fail-above" in command) and essence(usual.stdout), usual.stderr
    for done in others:
        if done.returncode != usual.returncode or essence(done.stdout) != essence(usual.stdout):
            assert_refused(done)
            assert done.stdout == "" or usual.stdout.startswith(done.stdout), done.args[0]


@pytest.mark.parametrize("words", [
    "report @exact.jsonl @exact.jsonl @trace.jsonl",
    "report --format html @exact.jsonl @trace.jsonl",
    "report --format json @exact.jsonl @trace.jsonl", "report --format csv --by line @exact.jsonl",
    "report --format folded @exact.jsonl", "report --format pprof @exact.jsonl",
    "report --format chrome @trace.jsonl", "report --elf @firmware.elf @firmware.log",
    "diff --fail-above instructions@fir=5 --format html @exact.jsonl @exact.jsonl",
    "diff @sampled.jsonl @sampled.jsonl",
    "diff --fail-above cycles@filter=5 @trace.jsonl @trace.jsonl"])
def test_report_and_diff(words):
    command = [re.sub("^@", f"{RELEASES['1.1']}/", word) for word in words.split()]
    assert_same_or_refused(command, 25)


def test_an_exact_profile(tmp_path):
    elf = firmware.build("m4", tmp_path / "fw.elf", "tests/qemu/inlining.c", with_library=False)
    assert_same_or_refused(["profile", "--target", "qemu", "--elf", elf, "--format", "folded",
                            "--by", "line", "-o", "-", "--", *firmware.qemu_command("m4", elf)], 10)


@needs_perf()
def test_a_profile_by_the_kernel():
    def known_work(text):
        return {stack: samples for stack, samples in stacks_of(text).items()
                if SHARES.keys() & stack.split(";") and samples >= 100}
    assert_same_or_refused(["profile", "-e", "page-faults", "--format", "folded", "-o", "-", "--",
                            WORKLOAD, "faults", 5, 100], 25, known_work)


@needs_perf()
def test_top_with_functions():
    with subprocess.Popen([WORKLOAD, "loops", "1000000", "1000000"]) as busy:
        try:
            assert_same_or_refused(["top", "--functions", "-p", busy.pid, "-I", 20, "-n", 1], 15,
                                   lambda text: text != "")
        finally:
            busy.kill()
