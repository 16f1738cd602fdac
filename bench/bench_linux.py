"""stat beside perf stat, and the library beside PAPI and in the arm64 guest."""
import json
import os
import tempfile
from pathlib import Path
from statistics import median

from peers import Figures, cannot_run
from support import BUILD, PMUKIT, ROOT, guest, run

TARGETS = {"stat_vs_perf": 0.25, "stat_rss_kib": 4000, "guest_read_instructions": 70,
           "guest_region_instructions": 250, "host_region_vs_papi": 0.6}

EVENTS = "task-clock,page-faults,context-switches,cpu-migrations"
RUNS = 101


def compile_for_host(name: str, folder: Path, *libraries: object) -> Path:
    run("cc", "-O2", "-D_GNU_SOURCE", f"-I{ROOT / 'include'}", ROOT / "bench" / f"{name}.c",
        *libraries, "-o", folder / name)
    return folder / name


def whole_process(folder: Path) -> Figures:
    """The two take turns with no pause, so the kernel's perf machinery is warm for both."""
    launch = compile_for_host("linux_launch", folder)

    def time_and_size(tool: object) -> list[int]:
        done = run(launch, tool, "stat", "-e", EVENTS, "--", "true")
        assert "page-faults" in done.stderr, done.stderr
        return [int(word) for word in done.stdout.split()]

    no_perf = cannot_run("perf", lambda: (run("perf", "--version"), time_and_size("perf")))
    tools = [PMUKIT] if no_perf else [PMUKIT, "perf"]
    rounds = [[time_and_size(tool) for tool in tools] for _ in range(RUNS)]
    medians = [[median(figure) for figure in zip(*taken)] for taken in zip(*rounds)]
    (ours_ns, ours_kib), (perf_ns, perf_kib) = medians[0], medians[-1]
    return {"stat_vs_perf": no_perf or ours_ns / perf_ns, "stat_ms": ours_ns / 1e6,
            "stat_perf_ms": no_perf or perf_ns / 1e6, "stat_rss_kib": ours_kib,
            "stat_perf_rss_kib": no_perf or perf_kib}


def time_regions(folder: Path, with_papi: bool) -> list[float]:
    """Nanoseconds for pmukit, two bare reads and, if asked for, PAPI."""
    papi = ["-DWITH_PAPI", "-lpapi"] if with_papi else []
    program = compile_for_host("linux_regions", folder, BUILD / "libpmukit.a", *papi, "-ldl",
                               "-pthread")
    names = [f"perf::{name.upper()}" for name in EVENTS.split(",")]
    done = run(program, env={**os.environ, "PAPI_EVENTS": ",".join(names),
                             "PAPI_OUTPUT_DIRECTORY": str(folder)})
    if with_papi:
        # PAPI drops an event that it cannot count without a word.
        logs = [json.loads(path.read_text()) for path in folder.glob("papi_hl_output/*")]
        assert logs and set(names) <= set(logs[0]["event_definitions"]), "it dropped an event"
    return [float(word) for word in done.stdout.split()]


def host_regions(folder: Path) -> Figures:
    times: list[float] = []
    no_papi = cannot_run("PAPI", lambda: times.extend(time_regions(folder, with_papi=True)))
    times = times or time_regions(folder, with_papi=False)
    return {"host_region_vs_papi": no_papi or times[0] / times[2], "host_region_ns": times[0],
            "host_region_papi_ns": no_papi or times[2], "host_region_two_reads_ns": times[1]}


def in_guest() -> dict[str, float]:
    done = guest.boot({"by_call": "linux_costs",
                       "direct": "echo 1 > /proc/sys/kernel/perf_user_access; linux_costs"},
                      files=[guest.program("bench/linux_costs.c")])
    assert all(result.status == 0 for result in done.values()), done
    read, region = map(float, done["direct"].stdout.split())
    read_by_call, region_by_call = map(float, done["by_call"].stdout.split())
    return {"guest_read_instructions": read, "guest_region_instructions": region,
            "guest_read_by_call_instructions": read_by_call,
            "guest_region_by_call_instructions": region_by_call}


def measure() -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        return {**whole_process(Path(folder)), **host_regions(Path(folder)), **in_guest()}
