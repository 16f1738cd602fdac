"""Figures that need another program, which may be missing or unable to run on this machine."""
import subprocess
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class NotRun:
    """Stands in for a figure, and says why there is none."""
    why: str


Figures = dict[str, float | NotRun]


def cannot_run(peer: str, trial: Callable[[], object]) -> NotRun | None:
    """Tries the peer once, and gives what its rows should say if that fails."""
    try:
        trial()
    except (AssertionError, OSError, subprocess.SubprocessError) as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip()]
        return NotRun(f"{peer} cannot run here: {(lines or [type(error).__name__])[-1][:200]}")
    return None
