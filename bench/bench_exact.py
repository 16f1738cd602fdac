"""The CPU time of an exact profile, pmukit's own included, over that of QEMU by itself."""
import resource
import tempfile
from collections.abc import Callable
from pathlib import Path

from peers import Figures
from support import exact, firmware, run

TARGETS = {"profile_exact_slowdown": 2.0}
BOARDS = ("m4", "a15", "a53", "rv64")
ROUNDS = 3


def cpu_seconds(action: Callable[[], object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def slowdown(board: str, *extra: str, flags: str = "", icount: int | None = 0) -> float:
    with tempfile.TemporaryDirectory() as folder:
        elf = firmware.build(board, Path(folder, "fw.elf"), "bench/firmware/mixed_work.c",
                             flags=flags, with_library=False)
        command = firmware.qemu_command(board, elf, *extra, icount=icount)
        pairs = [(cpu_seconds(lambda: exact.profile(elf, command)),
                  cpu_seconds(lambda: run(*command))) for _ in range(ROUNDS)]
    profiled, alone = (min(times) for times in zip(*pairs))
    return profiled / alone


def measure() -> Figures:
    boards = {f"profile_exact_slowdown_{board}": slowdown(board) for board in BOARDS}
    return {"profile_exact_slowdown": max(boards.values()), **boards,
            "profile_exact_slowdown_no_icount": slowdown("m4", icount=None),
            "profile_exact_slowdown_two_cores": slowdown("a53", "-smp", "2"),
            "profile_exact_slowdown_tight_loop": slowdown("m4", flags="-DTIGHT", icount=None)}
