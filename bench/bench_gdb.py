"""200 calls measured by stat --function, beside a GDB script that does the same on QEMU."""
import statistics
import tempfile
import time
from pathlib import Path

from peers import Figures, cannot_run
from support import run
from support.gdb import Qemu, measure as measure_function

TARGETS = {"function_vs_gdb": 0.33}
CALLS = 200
ROUNDS = 5

# The stub cannot write the PMU, so the script too sets it up by running instructions. It reads the
# counter the cheapest way, and leaves the PMU running rather than putting it back.
SCRIPT = """
set confirm off
target remote {socket}
define write_pmu
  set *(unsigned *)$at = $arg0
  set $r0 = $arg1
  set $pc = $at
  stepi
end
set $at = $pc
set $word = *(unsigned *)$at
set $kept = $r0
write_pmu 0xee090fbc 0
write_pmu 0xee090f3d 8
write_pmu 0xee090f3c 1
write_pmu 0xee090f1c 1
set *(unsigned *)$at = $word
set $r0 = $kept
set $pc = $at
set $sum = 0
set $calls = 0
break *work
while $calls < {calls}
  continue
  set $before = $PMEVCNTR0
  tbreak *$lr
  continue
  set $sum = $sum + $PMEVCNTR0 - $before
  set $calls = $calls + 1
end
printf "sum %u\\n", $sum
detach
"""


def time_pmukit() -> float:
    with Qemu("r5") as qemu:
        started = time.perf_counter()
        count = measure_function(qemu, "work", calls=CALLS)["instructions"]
        seconds = time.perf_counter() - started
    assert count["value"] == CALLS * 2001, count
    return seconds


def time_gdb() -> float:
    with Qemu("r5") as qemu, tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "calls.gdb")
        script.write_text(SCRIPT.format(socket=qemu.socket, calls=CALLS))
        started = time.perf_counter()
        output = run("gdb-multiarch", "-nx", "-batch", "-x", script, qemu.elf).stdout
        seconds = time.perf_counter() - started
    assert f"sum {CALLS * 2001}\n" in output, output[-1000:]
    return seconds


def measure() -> Figures:
    if no_gdb := cannot_run("GDB", time_gdb):
        ours = statistics.median(time_pmukit() for _ in range(ROUNDS))
        return {"function_vs_gdb": no_gdb, "function_ms": 1000 * ours, "function_gdb_ms": no_gdb}
    pairs = [(time_pmukit(), time_gdb()) for _ in range(ROUNDS)]
    ours, theirs = (statistics.median(times) for times in zip(*pairs))
    return {"function_vs_gdb": ours / theirs, "function_ms": 1000 * ours,
            "function_gdb_ms": 1000 * theirs}
