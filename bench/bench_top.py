"""What the live view costs at ten updates a second, beside procps's top at the same pace."""
import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios
import time

from peers import Figures, cannot_run
from support import PMUKIT, run

TARGETS = {"top_cpu_percent": 1}
SECONDS = 20


def cpu_percent(command: list[str], columns: int, lines: int) -> float:
    """User and system time over wall time, from start to exit, on a terminal that is drained."""
    reader, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))
    began = time.monotonic()
    process = subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env={
        "PATH": os.environ["PATH"], "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})
    drawn = 0
    while (ended := os.wait4(process.pid, os.WNOHANG))[0] == 0:
        if select.select([reader], [], [], 0.2)[0]:
            drawn += len(os.read(reader, 1 << 16))
        if time.monotonic() - began > SECONDS:
            os.kill(process.pid, signal.SIGTERM)
    elapsed = time.monotonic() - began
    process.returncode = 0  # it has been waited for
    os.close(reader)
    os.close(terminal)
    assert elapsed > SECONDS and drawn > 10 * SECONDS, f"{command} did not keep drawing"
    return 100 * (ended[2].ru_utime + ended[2].ru_stime) / elapsed


def measure() -> Figures:
    # Counting every CPU needs privilege.
    scope = [] if os.geteuid() == 0 else ["-p", str(os.getpid())]
    command = [str(PMUKIT), "top", "-I", "100", *scope]
    no_top = cannot_run("procps's top", lambda: run("top", "-b", "-n", "1"))
    return {"top_cpu_percent": cpu_percent(command, 80, 24),
            "top_cpu_percent_200x50": cpu_percent(command, 200, 50),
            "procps_top_cpu_percent": no_top or cpu_percent(["top", "-d", "0.1"], 80, 24)}
