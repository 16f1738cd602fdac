"""stat beside perf stat, and the library beside PAPI and in the arm64 guest."""
import json
import os
import tempfile
from pathlib import Path
from statistics import median

from support import BUILD, PMUKIT, ROOT, guest, run

TARGETS = {"stat_vs_perf": 0.25, "stat_rss_kib": 4000, "guest_read_instructions": 70,
           "guest_region_instructions": 250, "host_region_vs_papi": 0.6}

EVENTS = "task-clock,page-faults,context-switches,cpu-migrations"
RUNS = 101


def compile_for_host(name: str, folder: Path, *libraries: object) -> Path:
    run("cc", "-O2", "-D_GNU_SOURCE", f"-I{ROOT / 'include'}", ROOT / "bench" / f"{name}.c",
        *libraries, "-o", folder / name)
    return folder / name


def whole_process(folder: Path) -> dict[str, float]:
    """The two take turns with no pause, so the kernel's perf machinery is warm for both."""
    launch = compile_for_host("linux_launch", folder)
    samples: dict[object, list[list[int]]] = {PMUKIT: [], "perf": []}
    for _ in range(RUNS):
        for tool, taken in samples.items():
            done = run(launch, tool, "stat", "-e", EVENTS, "--", "true")
            assert "page-faults" in done.stderr
            taken.append([int(word) for word in done.stdout.split()])
    (ours_ns, ours_kib), (perf_ns, perf_kib) = (map(median, zip(*taken))
                                                for taken in samples.values())
    return {"stat_vs_perf": ours_ns / perf_ns, "stat_ms": ours_ns / 1e6,
            "stat_perf_ms": perf_ns / 1e6, "stat_rss_kib": ours_kib, "stat_perf_rss_kib": perf_kib}


def host_regions(folder: Path) -> dict[str, float]:
    program = compile_for_host("linux_regions", folder, BUILD / "libpmukit.a", "-lpapi", "-ldl",
                               "-pthread")
    names = [f"perf::{name.upper()}" for name in EVENTS.split(",")]
    done = run(program, env={**os.environ, "PAPI_EVENTS": ",".join(names),
                             "PAPI_OUTPUT_DIRECTORY": str(folder)})
    # PAPI drops an event that it cannot count without a word.
    written = json.loads(next((folder / "papi_hl_output").iterdir()).read_text())
    assert set(names) <= set(written["event_definitions"])
    ours, papi, reads = map(float, done.stdout.split())
    return {"host_region_vs_papi": ours / papi, "host_region_ns": ours,
            "host_region_papi_ns": papi, "host_region_two_reads_ns": reads}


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


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        return {**whole_process(Path(folder)), **host_regions(Path(folder)), **in_guest()}
