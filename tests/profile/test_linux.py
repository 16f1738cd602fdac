"""pmukit profile on this machine's own kernel."""
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import PMUKIT, ROOT, pmukit, run
from support.linux import needs_perf, wait_for
from support.profiles import (PLUGIN, SHARES, WORKLOAD, all_rows, assert_known_shares, profile,
                              rows_of, stacks_of)

pytestmark = needs_perf()
FAULTS = ("-e", "page-faults")


def faults_of(rows):
    return {name: rows[name]["total_value"] for name in SHARES}


@contextmanager
def waiting(*words, program=WORKLOAD, **options):
    """The workload, held until its standard input is closed."""
    with subprocess.Popen([program, *map(str, words)], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, **options) as process:
        try:
            assert process.stdout.readline() == b"waiting\n"
            yield process
        finally:
            process.kill()


def is_sampling(process):
    with open(f"/proc/{process.pid}/maps") as maps:
        return "[perf_event]" in maps.read() and "poll" in open(f"/proc/{process.pid}/wchan").read()


@contextmanager
def attached(*arguments):
    with subprocess.Popen([PMUKIT, "profile", "--format", "csv", *map(str, arguments)], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            wait_for(lambda: is_sampling(process))
            yield process
        finally:
            process.kill()


def test_the_table_says_how_it_was_taken_and_puts_the_hottest_first():
    done = pmukit("profile", *FAULTS, "--", WORKLOAD, "faults", 20, 100)
    assert done.stdout == ""
    assert re.search(r"^2,\d\d\d samples of page-faults, by Linux perf events$", done.stderr, re.M)
    assert re.search(r"self +margin +total +margin +samples +function +image\n"
                     r" +5\d\.\d\d% +\+-2\.\d\d +5\d\.\d\d% +\+-2\.\d\d +1,200 +inlined_work +"
                     r"profile_workload\n.* 600 +three_tenths .*\n.* 200 +tenth ", done.stderr)


def test_every_page_fault_is_caught_in_its_function():
    rows = rows_of(profile("csv", *FAULTS, WORKLOAD, "faults", 50, 100).stdout)
    assert faults_of(rows) == {"tenth": 500, "three_tenths": 1500, "six_tenths": 3000}
    assert rows["six_tenths"]["self_samples"] == 0 and rows["inlined_work"]["self_samples"] == 3000


@pytest.mark.parametrize("period, rounds, margins", [(10, 2000, 3), (50, 600, 2)])
def test_faults_in_step_with_the_period_keep_their_shares(period, rounds, margins):
    """With the shorter period, each fault is kept or dropped at random."""
    rows = rows_of(profile("csv", *FAULTS, "-c", period, WORKLOAD, "faults", rounds, period).stdout)
    assert_known_shares(rows, margins)
    assert sum(faults_of(rows).values()) == pytest.approx(rounds * period, rel=0.2)


def test_a_period_among_the_terms_is_taken():
    done = profile("folded", "-e", "page-faults/period=100/", WORKLOAD, "faults", 30, 100)
    assert 25 <= sum(stacks_of(done.stdout).values()) <= 35


@pytest.mark.parametrize("place", [(), ("thread",)])
def test_time_in_step_with_the_period_keeps_its_shares(place):
    text = profile("csv", "-e", "cpu-clock", "-F", 2000, WORKLOAD, *place,
                   "time", 1600, 500_000).stdout
    assert_known_shares(rows_of(text))
    assert sum(row["self_value"] for row in all_rows(text)) >= 0.9 * 1600 * 500_000


def test_without_an_event_it_samples_cycles_or_else_the_clock():
    has_cycles = "<not" not in run("perf", "stat", "-x,", "-e", "cycles", "true").stderr
    row = rows_of(profile("csv", WORKLOAD, "loops", 20, 1_000_000).stdout)["inlined_work"]
    assert row["event"] in (("cycles", "cpu-clock") if has_cycles else ("cpu-clock",))


def test_threads_children_and_loaded_libraries_are_followed():
    words = (WORKLOAD, "thread", "faults", 10, 100, ",", "child", "plugin", PLUGIN, "faults", 30,
             100)
    stacks = stacks_of(profile("folded", *FAULTS, "--by", "task", *words).stdout)
    [in_thread] = [stack for stack in stacks if re.match(r"worker;.*;tenth$", stack)]
    [in_plugin] = [stack for stack in stacks if re.search(r";main;.*all_rounds;.*tenth$", stack)]
    assert (stacks[in_thread], stacks[in_plugin]) == (100, 300)
    assert f"tenth,{PLUGIN.name}," in profile("csv", *FAULTS, *words).stdout


def test_functions_that_set_up_no_frame_keep_their_callers():
    """The leaves have none, and nor has the C library's clock_gettime()."""
    words = ("-e", "cpu-clock", WORKLOAD, "loops", 50, 1_000_000, ",", "time", 50, 1_000_000)
    stacks = stacks_of(profile("folded", *words).stdout)
    assert {re.sub(r"(tenths?);.*", r"\1", stack) for stack in stacks if "tenth" in stack} == {
        f"main;perform;all_rounds;one_round;{name}" for name in SHARES}
    assert any(re.search(r"tenths?;(inlined_work;)?cpu_time_ns;.*clock_gettime", stack)
               for stack in stacks)


def test_a_program_without_frame_pointers_has_right_stacks_or_is_told(tmp_path):
    run("cc", "-O2", "-D_GNU_SOURCE", "-fomit-frame-pointer", "-fno-optimize-sibling-calls",
        "-pthread", ROOT / "tests/profile/workload.c", "-o", tmp_path / "app", "-ldl")
    done = profile("folded", "-e", "cpu-clock", tmp_path / "app", "deep", "loops", 50, 1_000_000)
    hot = [stack for stack in stacks_of(done.stdout) if stack.endswith("tenths")]
    assert hot and all(stack.startswith("[stack cut short];") for stack in hot)
    assert "-fno-omit-frame-pointer" in done.stderr


def test_functions_of_one_name_in_two_files_stay_apart(tmp_path):
    for name, pages in (("one", 100), ("other", 300)):
        (tmp_path / f"{name}.c").write_text(
            f"static char pages[{pages} << 16];\n"
            "static void touch(void) { for (unsigned at = 0; at < sizeof pages; at += 1 << 16)"
            f" pages[at] = 1; }}\nvoid {name}(void) {{ touch(); }}\n")
    (tmp_path / "main.c").write_text("void one(void), other(void); int main() { one(); other(); }")
    run("cc", "-g", "main.c", "one.c", "other.c", cwd=tmp_path)
    rows = rows_of(profile("csv", *FAULTS, tmp_path / "a.out").stdout)
    assert rows["touch (one.c)"]["total_samples"] == rows["one"]["total_samples"] > 0
    assert rows["touch (other.c)"]["total_samples"] == rows["other"]["total_samples"] > 0


def test_a_dot_in_a_name_is_kept_unless_it_marks_a_copy(tmp_path):
    symbols = ["dsp.fir", "dsp.Gain.step", "copy.constprop.0", "local.1"]
    (tmp_path / "main.c").write_text("char pages[9 << 16];\n" + "".join(
        f'void f{at}(void) __asm__("{name}");\nvoid f{at}(void) {{ pages[{at + 1} << 16] = 1; }}\n'
        for at, name in enumerate(symbols)) + "int main() { f0(); f1(); f2(); f3(); }")
    run("cc", "main.c", cwd=tmp_path)
    rows = rows_of(profile("csv", *FAULTS, tmp_path / "a.out").stdout)
    assert {"dsp.fir", "dsp.Gain.step", "copy", "local"} <= set(rows)


def test_go_has_whole_names_and_stacks(tmp_path):
    (tmp_path / "main.go").write_text(
        "package main\ntype pages [300 << 16]byte\nvar all pages\n"
        "//go:noinline\nfunc (p *pages) touch() { for i := 0; i < 300; i++ { p[i<<16] = 1 } }\n"
        "//go:noinline\nfunc cold() { all.touch() }\nfunc main() { cold() }\n")
    run("go", "build", "-o", "app", "main.go", cwd=tmp_path)
    stacks = stacks_of(profile("folded", *FAULTS, tmp_path / "app").stdout)
    assert "runtime.goexit;runtime.main;main.main;main.cold;main.(*pages).touch" in stacks


def test_a_library_in_the_place_of_an_unloaded_one_has_its_own_name(tmp_path):
    other = shutil.copy(PLUGIN, tmp_path / "other.so")
    text = profile("csv", *FAULTS, WORKLOAD, "plugin", PLUGIN, "faults", 10, 100, ",",
                   "plugin", other, "faults", 20, 100).stdout
    tenths = [line.split(",") for line in text.splitlines() if line.startswith("tenth,")]
    assert {cells[1]: cells[9] for cells in tenths} == {PLUGIN.name: "100", "other.so": "200"}


def test_the_programs_of_a_script_are_followed_through_exec():
    script = "{0}; {0} & wait; exec {0}".format(f"{WORKLOAD} faults 5 100")
    assert faults_of(rows_of(profile("csv", *FAULTS, "sh", "-c", script).stdout))["tenth"] == 150


def test_a_running_process_is_profiled_until_it_ends(tmp_path):
    program = shutil.copy(WORKLOAD, tmp_path / "deleted")
    with waiting("thread", "wait", "faults", 20, 100, ",", "wait", program=program) as process:
        os.remove(program)
        with attached(*FAULTS, "-p", process.pid, "--by", "function") as profiler:
            process.stdin.write(b"\n")
            process.stdin.flush()
            process.stdout.readline()
            wait_for(lambda: "deleted" in open(f"/proc/{profiler.pid}/maps").read())
            process.kill()
            assert faults_of(rows_of(profiler.communicate()[0]))["three_tenths"] == 600
            assert profiler.returncode == 0


@needs_perf(whole_cpus=True)
@pytest.mark.parametrize("scope", ["all", "own", "other"])
def test_cpus_are_profiled_until_ctrl_c(scope):
    cpus = sorted(os.sched_getaffinity(0))
    if scope == "other" and len(cpus) < 2:
        pytest.skip("this machine has one CPU")
    chosen = {"all": ["-a"], "own": ["-C", cpus[0]], "other": ["-C", cpus[-1]]}[scope]
    name = f"task{os.getpid()}"  # other tests may have a "worker" on these CPUs
    with waiting("wait", "thread", "named", name, "faults", 20, 100, ",", "wait",
                 preexec_fn=lambda: os.sched_setaffinity(0, cpus[:1])) as process:
        with attached("-e", "cpu-clock" if scope == "other" else "page-faults", *chosen,
                      "--by", "task") as profiler:
            process.stdin.write(b"\n")
            process.stdin.flush()
            process.stdout.readline()
            profiler.send_signal(signal.SIGINT)
            rows = rows_of(profiler.communicate()[0], "task")
    assert profiler.returncode == 0
    if scope == "other":
        assert rows and name not in rows
    else:
        lost = rows.get("[lost]", {"self_samples": 0})["self_samples"]
        assert 2000 - lost <= rows[name]["self_samples"] < 2100


def test_kernel_functions_are_named_where_that_is_allowed():
    done = profile("folded", "-e", "context-switches", "sleep", "0.01")
    with open("/proc/kallsyms") as symbols:
        hidden = all(line.startswith("0000000000000000") for line in symbols)
    if hidden:
        assert "[no symbol in kernel]" in done.stdout and "kptr_restrict" in done.stderr
    else:
        assert re.search(r"nanosleep;.*schedule", done.stdout)


def test_a_user_without_privileges_gets_stacks():
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2:
        pytest.skip("this kernel offers such a user no perf events")
    dropped = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    done = run(*dropped, PMUKIT, "profile", "--format", "folded", "-o", "-", *FAULTS, WORKLOAD,
               "faults", 10, 100)
    assert stacks_of(done.stdout)["main;perform;all_rounds;one_round;tenth"] == 100


def test_a_stack_deeper_than_the_kernel_walks_is_marked():
    done = profile("csv", *FAULTS, WORKLOAD, "deep", "faults", 10, 100)
    rows = rows_of(done.stdout)
    assert "perf_event_max_stack" in done.stderr
    assert rows["[stack cut short]"]["total_samples"] >= 1000
    assert 1000 <= rows["descend"]["total_samples"] < 1100


def test_lines_are_those_of_the_source():
    source = (ROOT / "tests/profile/workload.c").read_text().splitlines()
    rows = rows_of(profile("csv", *FAULTS, "--by", "line", WORKLOAD, "faults", 10, 100).stdout)
    assert rows["inlined_work"]["file"].endswith("tests/profile/workload.c")
    assert "the hottest line" in source[int(rows["inlined_work"]["line"]) - 1]


def test_samples_that_find_no_room_are_counted_as_lost():
    cpu = min(os.sched_getaffinity(0))
    script = f"kill -STOP $PPID; taskset -c {cpu} {WORKLOAD} faults 150 1000; kill -CONT $PPID"
    done = profile("csv", *FAULTS, "sh", "-c", script)
    rows = rows_of(done.stdout)
    assert rows["[lost]"]["self_samples"] > 20_000 and re.search("no room|no sample", done.stderr)
    whole = sum(row["self_samples"] for row in all_rows(done.stdout))
    assert whole == pytest.approx(150_200, abs=300)


def test_tasks_shorter_than_a_period_are_counted_as_lost():
    script = f"for n in $(seq 150); do {WORKLOAD} time 1 1000000; done; {WORKLOAD} time 1 60000000"
    done = profile("csv", "-e", "cpu-clock", "-F", 50, "sh", "-c", script)
    assert rows_of(done.stdout)["[lost]"]["self_percent"] > 30
    assert "within one period" in done.stderr


@pytest.mark.parametrize("change, told", [
    ("strip", "is stripped"), ("strip --strip-debug", "-g")])
def test_what_a_program_lacks_is_said(tmp_path, change, told):
    program = shutil.copy(WORKLOAD, tmp_path / "bare")
    run(*change.split(), program)
    done = profile("csv", *FAULTS, program, "faults", 10, 100)
    name = "[no symbol in bare]" if change == "strip" else "six_tenths"
    assert rows_of(done.stdout)[name]["self_samples"] >= 600 and told in done.stderr


def test_a_program_that_is_written_over_gets_no_wrong_names(tmp_path):
    program = shutil.copy(WORKLOAD, tmp_path / "changing")
    done = profile("csv", *FAULTS, "sh", "-c", f"{program} faults 100 100; echo >{program}")
    assert "tenth" not in rows_of(done.stdout)
    assert re.search("written over|deleted or replaced|not an ELF", done.stderr)


@pytest.mark.parametrize("removal", ["", "rm app;"])
def test_a_program_that_is_rebuilt_lends_no_names_to_the_last(tmp_path, removal):
    """pmukit is held, so that it sees only the second, which may have the same inode."""
    for name in ("first", "second"):
        run("cc", "-xc", "-", "-o", tmp_path / name, input=(
            f"char pages[100 << 16]; void {name}(void) {{ for (int at = 0; at < 100; at++) "
            f"pages[at << 16] = 1; }} int main() {{ {name}(); }}"))
    script = (f"kill -STOP $PPID; cp first app; ./app; sleep 0.5; {removal} cp second app; ./app; "
              "kill -CONT $PPID")
    done = profile("csv", *FAULTS, "sh", "-c", script, cwd=tmp_path)
    rows = rows_of(done.stdout)
    assert rows["second"]["self_samples"] <= rows["[no symbol in app]"]["self_samples"]
    assert "deleted or replaced" in done.stderr


def test_a_note_names_a_deleted_program_by_its_own_path(tmp_path):
    program = shutil.copy(WORKLOAD, tmp_path / "deleted")
    run("strip", program)
    with waiting("wait", "faults", 10**9, 100, program=program) as process:
        os.remove(program)
        process.stdin.close()
        done = profile("csv", *FAULTS, "-c", 100, "-p", process.pid, "--duration", "300ms")
    assert f"{program} is stripped" in done.stderr


def test_the_command_keeps_its_output_and_its_status(tmp_path):
    done = pmukit("profile", *FAULTS, "-o", tmp_path / "p", "sh", "-c", "echo hi; exit 7", status=7)
    assert (done.stdout, done.stderr) == ("hi\n", "")
    assert "ended with status 7" in (tmp_path / "p").read_text()
    assert "no such command" in pmukit("profile", "no-such-program", status=127).stderr


def test_a_duration_ends_the_command_and_is_no_failure():
    words = (*FAULTS, WORKLOAD, "faults", 10**9, 100)
    assert "page-faults" in pmukit("profile", "--duration", "200ms", *words).stderr
    assert "--timeout" in pmukit("profile", "--timeout", "200ms", *words, status=143).stderr


def test_no_sample_is_a_failure_that_keeps_the_older_file(tmp_path):
    (tmp_path / "p").write_text("older")
    done = pmukit("profile", *FAULTS, "-c", 10**6, "-o", tmp_path / "p", "true", status=3)
    assert "no sample of page-faults" in done.stderr and (tmp_path / "p").read_text() == "older"


@pytest.mark.parametrize("arguments, told", [
    ("", "nothing to profile"),
    ("-F 100 -c 100 true", "one or the other"),
    ("-e page-faults/period=5/ -c 5 true", "in place of"),
    ("-e page-faults,cpu-clock true", "of one event"),
    ("-e page-fualts true", "page-faults"),
    ("-e duration_time true", "cannot be sampled"),
    ("-e cpu-clock -c 10 true", "nanoseconds"),
    ("-F 1GHz true", "perf_event_max_sample_rate"),
    ("--elf fw.elf true", "--target qemu"),
    ("--by colour true", "function, line, file, task, caller or symbol"),
    ("--way guess true", "--way takes kernel"),
    ("--format xml true", "folded"),
    ("-p 4194305", "no process"),
    ("-p 12x", "-p takes process ids, such as"),
    ("--target gdb:nowhere.sock", "--elf")])
def test_a_wrong_call_is_explained(arguments, told):
    assert told in pmukit("profile", *arguments.split(), status=2).stderr
