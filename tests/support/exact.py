"""Exact profiles on QEMU, and QEMU's own log of what it ran."""
import csv
import io
import re
from collections import Counter
from dataclasses import replace
from functools import cache

from support import firmware, pmukit, run

BOARDS = {
    **{name: firmware.BOARDS[name] for name in ("a15", "a53", "m0", "m4", "m55", "rv32", "rv64")},
    "a15-thumb": replace(firmware.BOARDS["a15"], flags="-mcpu=cortex-a15 -mthumb"),
    "rv32e": replace(firmware.BOARDS["rv32"], flags="-march=rv32em -misa-spec=2.2 -mabi=ilp32e"),
}
REPEATABLE = "0,sleep=off"  # for -icount: the clock then owes nothing to the host's


def profile(elf, command, *options, status=0, **more):
    """Runs pmukit profile, with the profile on standard output after whatever QEMU printed."""
    return pmukit("profile", "--target", "qemu", "--elf", elf, "-o", "-", *options, "--", *command,
                  status=status, **more)


def unfolded(text):
    """Instructions by stack, such as "main;work"."""
    return Counter({stack: int(count) for stack, count in re.findall(r"(?m)^(\S.*) (\d+)$", text)})


def stacks(elf, command, *options):
    return unfolded(profile(elf, command, "--format", "folded", *options).stdout)


def rows(elf, command, by="function"):
    text = profile(elf, command, "--format", "csv", "--by", by).stdout
    return list(csv.DictReader(io.StringIO(text)))


@cache
def release():
    return tuple(map(int, re.search(r"(\d+)\.(\d+)", run("qemu-system-arm", "--version").stdout)
                     .groups()))


def single_step():
    """The options with which QEMU makes a block of each instruction."""
    return ["-singlestep"] if release() < (8, 1) else ["-accel", "tcg,one-insn-per-tb=on"]


def logged(command, log):
    """Instructions by address, according to QEMU with no plugin. It logs each as it is about to
    run, and says so when it then does not."""
    run(*command, *single_step(), "-d", "exec,nochain", "-D", log)
    ran = Counter()
    for line in log.read_text().splitlines():
        if line.startswith("Trace"):
            ran[int(line.split("/")[1], 16)] += 1
        elif found := re.match(r"Stopped execution.*\[(\w+)\]|cpu_io_recompile.* (\w+)$", line):
            ran[int(found[1] or found[2], 16)] -= 1
    return +ran
