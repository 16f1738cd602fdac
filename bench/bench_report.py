"""pmukit report beside jq, and its memory on a long log."""
import os
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

from peers import Figures, cannot_run
from support import PMUKIT, run

TARGETS = {"report_vs_jq": 0.7, "report_rss_kib": 16384}

ROUNDS = 3
JQ_ROWS = (". as $r | .counts[] | [$r.scope, $r.name, $r.chip, .event, .status, .value, .samples, "
           ".min, .max] | @csv")


def lines(count: int) -> Iterator[bytes]:
    """Records of ten names, each with three counts, from which two metrics follow."""
    for number in range(count):
        counts = ",".join(
            f'{{"event":"{event}","pmu":"core","status":"ok","value":{mean * 10 + number % 797},'
            f'"samples":10,"min":{mean - 12},"max":{mean + 100}}}'
            for event, mean in (("cycles", 30000), ("instructions", 20000), ("l1d-misses", 150)))
        yield (f'{{"pmukit":1,"scope":"region","name":"region{number % 10}","chip":"cortex-r5",'
               f'"counts":[{counts}]}}\n').encode()


def cpu_seconds(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([str(word) for word in command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, check=True)
    assert not done.stderr, done.stderr  # records that are skipped would flatter the time
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def peak_kib(block: bytes, repeats: int) -> int:
    """From /proc, since a child's ru_maxrss starts at that of the Python that forked it."""
    with subprocess.Popen([PMUKIT, "report", "--format", "csv", "-"], stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL) as child:
        assert child.stdin is not None
        for _ in range(repeats):
            child.stdin.write(block)
        child.stdin.flush()
        status = Path(f"/proc/{child.pid}/status").read_text()
    assert child.returncode == os.EX_OK
    return int(status.split("VmHWM:")[1].split()[0])


def measure() -> Figures:
    no_jq = cannot_run("jq", lambda: run("jq", "-n", "1"))
    block = b"".join(lines(200_000))
    with tempfile.NamedTemporaryFile() as log:
        log.write(block)
        log.flush()
        rounds = [(cpu_seconds(PMUKIT, "report", "--each", "--format", "csv", log.name),
                   0 if no_jq else cpu_seconds("jq", "-r", JQ_ROWS, log.name))
                  for _ in range(ROUNDS)]
    ours, theirs = map(min, zip(*rounds))
    return {"report_vs_jq": no_jq or ours / theirs, "report_seconds": ours,
            "jq_seconds": no_jq or theirs, "report_rss_kib": peak_kib(block, 10)}
