"""profile on Linux beside perf, and its memory with many samples and with many functions."""
import os
import re
import resource
import tempfile
from pathlib import Path
from statistics import median

from peers import Figures, cannot_run
from support import PMUKIT, ROOT, run
from support.profiles import WORKLOAD

TARGETS = {"profile_vs_perf": 0.25}

RUNS = 7
ONE_SECOND = (WORKLOAD, "time", 1000, 1_000_000, ",", "spent")
FUNCTIONS = 200_000
CALLER = """extern void (*const __start_calls[])(void), (*const __stop_calls[])(void);
int main(void)
{
    for (int round = 0; round < 500; round++)
        for (void (*const *each)(void) = __start_calls; each != __stop_calls; each++)
            (*each)();
}
"""


def own_cpu_ms(folder: Path, *commands: tuple[object, ...]) -> float:
    """Of the commands and all that they start, less what the workload says that it took."""
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1000 * (usage.ru_utime + usage.ru_stime)

    before = spent()
    done = [run(*command, cwd=folder, env={**os.environ, "HOME": str(folder)})
            for command in commands]
    assert "three_tenths" in done[-1].stdout + done[-1].stderr, done[-1]
    return spent() - before - int(done[0].stdout) / 1e6


def beside_perf(folder: Path) -> Figures:
    """Both sample at 4 kHz. perf does least without stacks, so the ratio is to that."""
    def ours() -> float:
        return own_cpu_ms(folder, (PMUKIT, "profile", "--", *ONE_SECOND))

    def perf(*options: str) -> float:
        return own_cpu_ms(folder, ("perf", "record", *options, "-o", "data", *ONE_SECOND),
                          ("perf", "report", "--stdio", "-i", "data"))

    no_perf = cannot_run("perf", perf)
    rounds = [[ours()] * 3 if no_perf else [ours(), perf(), perf("-g")] for _ in range(RUNS)]
    own, plain, with_stacks = (median(taken) for taken in zip(*rounds))
    return {"profile_vs_perf": no_perf or own / plain, "profile_cpu_ms": own,
            "profile_perf_cpu_ms": no_perf or plain,
            "profile_perf_stacks_cpu_ms": no_perf or with_stacks}


def peak_kib(launch: Path, fewest: int, *arguments: object) -> int:
    """Checks that at least that many samples reached the table, the lost ones apart."""
    done = run(launch, PMUKIT, "profile", "--format", "folded", *arguments, timeout=900)
    counts = re.findall(r"^(?!\[lost\]|pmukit: ).* (\d+)$", done.stderr, re.M)
    assert sum(map(int, counts)) >= fewest, done.stderr[-2000:]
    return int(done.stdout.split()[1])


def many_functions(folder: Path) -> Path:
    """In files of a thousand, with debug information. Each is called as often as the others."""
    files = [folder / f"many_{number}.s" for number in range(FUNCTIONS // 1000)]
    for file in files:
        names = [f"{file.stem}_{number}" for number in range(1000)]
        code = "".join(f".type {name}, %function\n{name}: nop\nret\n.size {name}, . - {name}\n"
                       for name in names)
        table = "".join(f".quad {name}\n" for name in names)
        file.write_text(f'.text\n{code}.section calls, "a"\n{table}.section .note.GNU-stack, ""\n')
    (folder / "caller.c").write_text(CALLER)
    run("cc", "-O2", "-g", "-no-pie", "caller.c", *files, "-o", "many", cwd=folder)
    return folder / "many"


def memory(folder: Path) -> Figures:
    launch = folder / "launch"
    run("cc", "-O2", "-D_GNU_SOURCE", ROOT / "bench/linux_launch.c", "-o", launch)
    faults = ("-e", "page-faults", "--", WORKLOAD, "faults")
    program = many_functions(folder)
    run("strip", "--strip-debug", program, "-o", folder / "no_lines")
    return {"profile_rss_kib_1e5_samples": peak_kib(launch, 10**5, *faults, 105, 1000),
            "profile_rss_kib_1e7_samples": peak_kib(launch, 10**7, *faults, 10_500, 1000),
            "profile_rss_kib_2e5_functions": peak_kib(launch, 500, program),
            "profile_rss_kib_2e5_no_lines": peak_kib(launch, 500, folder / "no_lines")}


def measure() -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        return {**beside_perf(Path(folder)), **memory(Path(folder))}
