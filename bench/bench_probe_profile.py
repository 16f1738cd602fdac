"""What a sample costs a probe: halting beside a resident GDB, and the PC sample register."""
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from peers import Figures, cannot_run
from support import firmware, openocd
from support.gdb import Qemu
from support.profiles import profile, stacks_of
from support.running_chip import RunningChip, workload

TARGETS = {"profile_halting_vs_gdb": 0.33, "profile_pcsr_scans": 5}
ROUNDS = 5


def count_samples(target: str, elf: Path, seconds: int, *more: str) -> int:
    stacks = stacks_of(profile("folded", "--target", target, "--elf", elf, "--duration",
                               f"{seconds}s", *more).stdout)
    assert not any("[" in stack for stack in stacks), stacks
    return sum(stacks.values())


def time_pmukit(elf: Path) -> float:
    with Qemu("r5", elf=elf, icount=None) as qemu:
        return 1 / count_samples(qemu.target, elf, 1, "-F", "1MHz")


def time_gdb(elf: Path) -> float:
    """It is timed from its second sample on. Like pmukit, it halts the core again at once."""
    with Qemu("r5", elf=elf, icount=None) as qemu, subprocess.Popen(
            ["timeout", "60", "gdb-multiarch", "-nx", "-q", "--interpreter=mi", str(elf)],
            text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL) as gdb:
        def ask(command: str, answer: str) -> str:
            assert gdb.stdin and gdb.stdout
            print(command, file=gdb.stdin, flush=True)
            said = ""
            while not (line := gdb.stdout.readline()).startswith(answer):
                assert line and not line.startswith("^error"), said + line
                said += line
            return said

        def sample() -> None:
            ask("-exec-continue", "*running")
            ask("-exec-interrupt", "*stopped")
            assert "#0" in ask("bt", "^done"), "no stack"

        ask("-gdb-set mi-async on", "^done")
        ask(f"-target-select remote {qemu.socket}", "^connected")
        sample()
        started, samples = time.perf_counter(), 0
        while (seconds := time.perf_counter() - started) < 1:
            sample()
            samples += 1
        ask("-gdb-exit", "^exit")
    return seconds / samples


def measure_halting(elf: Path) -> Figures:
    if no_gdb := cannot_run("GDB", lambda: time_gdb(elf)):
        ours = statistics.median(time_pmukit(elf) for _ in range(ROUNDS))
        return {"profile_halting_vs_gdb": no_gdb, "profile_halting_us": 1e6 * ours,
                "profile_halting_gdb_us": no_gdb}
    pairs = [(time_pmukit(elf), time_gdb(elf)) for _ in range(ROUNDS)]
    ours, theirs = (statistics.median(times) for times in zip(*pairs))
    return {"profile_halting_vs_gdb": ours / theirs, "profile_halting_us": 1e6 * ours,
            "profile_halting_gdb_us": 1e6 * theirs}


def scans_for_a_sample() -> float:
    """All of a run's scans, those for attaching and OpenOCD's own polls too."""
    chip = RunningChip(workload(), hz=100_000)
    with openocd.running(chip) as server:
        before = chip.scans
        samples = count_samples(server.target, chip.elf, 10)
        return float((chip.scans - before) / samples)


def measure() -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        elf = firmware.build("r5", Path(folder, "fw.elf"), "tests/firmware/stacks.c",
                             flags="-DFOREVER -DNO_TRAPS", with_library=False)
        return {**measure_halting(elf), "profile_pcsr_scans": scans_for_a_sample()}
