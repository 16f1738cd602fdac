"""stat on this machine's own kernel, beside perf stat."""
import csv
import os
import pty
import re
import resource
import shlex
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import PMUKIT, ROOT, counts, pmukit, records, run
from support.linux import WORKLOAD, needs_perf, only_record, values, wait_for

pytestmark = needs_perf()
needs_cpus = needs_perf(whole_cpus=True)
JSON = ("--format", "json")
NO_EVENT = "software/config=0x7fff/"
START_UP = 3000  # Page faults that starting a program may take.


def stat(*arguments, **options):
    return only_record(pmukit("stat", *JSON, *arguments, **options))


@contextmanager
def started(*command, **options):
    with subprocess.Popen([str(word) for word in command], text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process):
    output, errors = process.communicate(timeout=120)
    return process.returncode, records(output + errors), errors


def test_page_faults_agree_with_perf_and_with_the_pages_touched():
    command = (WORKLOAD, "pages", 20000)
    ours = values(stat("-e", "page-faults", *command))["page-faults"]
    theirs = int(run("perf", "stat", "-x,", "-e", "page-faults", *command).stderr.split(",")[0])
    assert 20000 < ours < 20000 + START_UP
    assert abs(ours - theirs) < 100


def test_threads_and_children_are_counted():
    script = f"{WORKLOAD} threads 10 1000; {WORKLOAD} pages 10000"
    assert 20000 < values(stat("-e", "faults", "sh", "-c", script))["faults"] < 20000 + 3 * START_UP


@pytest.mark.parametrize("command", ["stat", "profile"])
def test_children_that_are_left_out_are_told_of(command):
    def told(pids):
        return pmukit(command, "-e", "faults", "-p", pids, "--duration", "10ms", status=None).stderr

    with started("sh", "-c", "sh -c 'echo $$; read line'; :") as server:
        worker = int(server.stdout.readline())
        assert f"here 1: add them, as in -p {server.pid},$(pgrep" in told(server.pid)
        assert "children" not in told(f"{server.pid},{worker}")


def test_user_and_kernel_mode_add_up_in_a_group():
    seen = values(stat("-e", "{faults,faults:u,faults:k}", WORKLOAD, "pages", 5000))
    assert seen["faults"] == seen["faults:u"] + seen["faults:k"]
    assert seen["faults:u"] > 5000 > seen["faults:k"]


def test_a_groups_modes_show_in_the_id():
    seen = counts(stat("-e", "{Faults,software/config=2/}:u", "true"))
    assert [count["id"] for count in seen.values()] == ["page-faults:u", "page-faults:u"]


def test_an_unsupported_member_or_leader_leaves_its_group_counting():
    for events in (f"{{{NO_EVENT},faults}}", f"{{faults,{NO_EVENT}}}"):
        seen = counts(stat("-e", events, "true"))
        assert seen["faults"]["value"] > 0
        assert seen[NO_EVENT]["value"] is None and "no such event" in seen[NO_EVENT]["reason"]


@pytest.mark.parametrize("event", ["task-clock:u", "cpu-clock:k", "cs:u", "software/config=1/u"])
def test_a_filter_that_the_kernel_would_get_wrong_is_unavailable(event):
    count = counts(stat("-e", event, "true", status=3))[event]
    assert count["status"] == "unavailable" and "drop the filter" in count["reason"]


def test_repeats_give_the_mean(tmp_path):
    (tmp_path / "sizes").write_text("4000\n8000\n24000\n")
    script = f'read n < sizes; sed -i 1d sizes; exec {WORKLOAD} pages "$n"'
    count = counts(stat("-r3", "-e", "faults", "sh", "-c", script, cwd=tmp_path))["faults"]
    assert count["samples"] == 3
    for key, pages in (("min", 4000), ("max", 24000)):
        assert pages < count[key] < pages + START_UP
    assert 12000 < count["value"] / 3 < 12000 + START_UP


@pytest.mark.parametrize("script,status", [("exit 0", 0), ("exit 42", 42), ("kill -SEGV $$", 139),
                                           ("kill -KILL $$", 137)])
def test_the_commands_status_is_passed_on_with_its_counts(script, status):
    assert values(stat("-e", "faults", "sh", "-c", script, status=status))["faults"] > 0


def test_a_failure_is_never_lost():
    script = f"for i in $(seq 100); do {PMUKIT} stat -e cs false 2>/dev/null && exit 9; done; true"
    run("taskset", "-c", min(os.sched_getaffinity(0)), "sh", "-c", script, timeout=600)
    pmukit("stat", "false", status=1,
           preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))


def test_an_earlier_runs_failure_is_kept(tmp_path):
    done = pmukit("stat", "-r3", "sh", "-c", "test -e ran || { touch ran; exit 7; }", status=7,
                  cwd=tmp_path)
    assert "run 1 ended with status 7" in done.stderr


def test_a_command_that_cannot_run_is_named_and_has_no_counts(tmp_path):
    (tmp_path / "plain").touch()
    for command, status in (("no-such-command", 127), (tmp_path / "plain", 126)):
        done = pmukit("stat", command, status=status)
        assert f"cannot run '{command}'" in done.stderr and done.stderr.count("\n") == 1


def test_counting_nothing_fails_but_the_commands_status_outranks_that():
    pmukit("stat", "-e", NO_EVENT, "true", status=3)
    pmukit("stat", "-e", NO_EVENT, "false", status=1)
    pmukit("stat", "-e", NO_EVENT, "-p", os.getpid(), status=3)


@pytest.mark.parametrize("style", [(), ("-x,",), ("-I", "1")])
def test_results_that_cannot_be_written_fail(style):
    done = pmukit("stat", *style, "-o", "/dev/full", "sleep", "0.02", status=3)
    assert "No space left" in done.stderr


def test_bad_input_runs_nothing_and_keeps_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    pmukit("stat", "-e", "nosuch", "-o", "out", "touch", "ran", status=2, cwd=tmp_path)
    assert os.listdir(tmp_path) == ["out"] and (tmp_path / "out").read_text() == "old"


def test_the_command_inherits_nothing_of_ours(tmp_path):
    script = "ls /proc/self/fd; ulimit -n; grep 'Sig[BI]' /proc/self/status; cat"

    def set_up():
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 1000))
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    alone = run("sh", "-c", script, preexec_fn=set_up).stdout
    under = pmukit("stat", "-r2", "-o", tmp_path / "out", "sh", "-c", script, preexec_fn=set_up)
    assert under.stdout == alone * 2


@pytest.mark.parametrize("arguments,words", [
    ("-e cycels true", "did you mean cycles"),
    ("-e contextswitches true", "did you mean context-switches"),
    ("-e cycles:p true", "the modifiers are u, k, h, H, G, D and W"),
    ("-e {cs,faults}:uS true", "the modifiers are u, k, h, H, G, D and W; drop the S"),
    ("-e software/config=2/pp true", "drop the p"),
    ("-c true", "counts are always scaled"),
    ("-e mem:counter true", "a breakpoint is mem:ADDRESS"),
    ("-e mem:0x1000:rx true", "a breakpoint is mem:ADDRESS"),
    ("-e faults/freq=99/ true", "drop 'freq'"),
    ("-e faults/name/ true", "drop 'name'"),
    ("-e software/config=?/ true", "takes a number"),
    ("-A true", "add -a or -C"),
    ("-G x -p 1", "add -a or -C"),
    ("-a -A --per-core true", "give one"),
    ("--per-thread true", "give -p, -t or -a"),
    ("-t 1 -p 1", "one or the other"),
    ("-t 2147483647", "no thread 2147483647"),
    ("-a -e cs -G no/such true", "no cgroup 'no/such'"),
    ("-D -1 true", "add --control"),
    ("-D soon true", "-D takes milliseconds"),
    ("--control ctl true", "takes fifo:PATH"),
    ("--control fifo:/dev/null true", "mkfifo"),
    ("--control fd:9 true", "not open for reading"),
    ("--interval-count 2 true", "needs -I"),
    ("--all-user -e cs:k true", "other modes than --all-user"),
    ("--all-user --all-kernel true", "drop both"),
    ("--log-fd 2 -o x true", "one or the other"),
    ("-j -x, true", "format of its own"),
    ("-B -x, true", "drop one"),
    ("--timeout soon true", "takes a time"),
    ("--target mem:x --timeout 5", "takes a time with its unit"),
    ("--target mem:x -d", "for --target linux"),
    ("-ag true", "put the events in braces"),
    ("-e cs,,faults true", "not an event list"),
    ("-e {cs true", "not an event list"),
    ("-e '' true", "-e is empty"),
    ("-e cs,edge=1 true", "takes no qualifiers"),
    ("-e nosuch/event=1/ true", "no unit 'nosuch'; it has"),
    ("-e software/nosuch=1/ true", "has no term 'nosuch'"),
    ("-M nosuch true", "nosuch"),
    ("--chip nosuch true", "no chip 'nosuch'"),
    ("", "nothing to count"),
    ("-C 8000 true", "CPU 8000 is not online"),
    ("-C 1- true", "-C takes a list"),
    ("-p 12x", "-p takes process ids"),
    ("-t 12x", "-t takes thread ids"),
    ("-p 2147483647", "no process 2147483647"),
    ("-p 1 -a", "one or the other"),
    ("-r 2 -I 100 true", "one or the other"),
    ("-r 2 -a", "something to repeat"),
    ("-I 10us true", "1ms or more"),
    ("-x, --format json true", "format of its own"),
    ("--calls 3 true", "needs --function"),
    ("--function f", "add --target"),
    ("--halt true", "for a debugger"),
    ("--target mem:x -a", "for --target linux"),
])
def test_a_wrong_call_gets_one_line(arguments, words):
    done = pmukit("stat", *shlex.split(arguments), status=2)
    assert words in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("repeats", ["1", "5"])
def test_a_signal_to_pmukit_alone_ends_the_command_and_all_runs(number, repeats):
    with started(PMUKIT, "stat", *JSON, "-r", repeats, "-e", "faults", "sh", "-c",
                 "echo ready; exec sleep 600",
                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        process.stdout.readline()
        process.send_signal(number)
        status, [record], _ = finish(process)
    assert status == 128 + number and values(record)["faults"] > 0


def test_a_command_that_ignores_the_signal_is_killed_by_a_second_one():
    with started(PMUKIT, "stat", *JSON, "sh", "-c",
                 "trap '' TERM; echo ready; exec sleep 600") as process:
        process.stdout.readline()
        process.terminate()
        assert "interrupt again" in process.stderr.readline()
        process.terminate()
        status, [_], _ = finish(process)
    assert status == 128 + signal.SIGKILL


def test_a_duration_ends_the_command_and_a_timeout_fails_it():
    assert stat("--duration", "50ms", "sleep", "600")["elapsed_ns"] >= 50e6
    done = pmukit("stat", *JSON, "--timeout", "50ms", "sleep", "600", status=143)
    assert "--timeout" in done.stderr and only_record(done)


def test_intervals_add_up_and_follow_each_other():
    script = f"{WORKLOAD} pages 10000; sleep 0.2; {WORKLOAD} pages 10000"
    series = records(pmukit("stat", *JSON, "-I", "20", "-e", "faults", "sh", "-c", script).stderr)
    assert len(series) > 1 and {record["scope"] for record in series} == {"interval"}
    assert {counts(record)["faults"]["status"] for record in series} == {"ok"}  # also asleep
    assert 20000 < sum(values(record)["faults"] for record in series) < 20000 + 3 * START_UP
    assert sum(record["elapsed_ns"] for record in series) == series[-1]["time_ns"]


def test_times_of_a_command():
    record = stat("-e", "duration_time,user_time,system_time,task-clock", WORKLOAD, "spin",
                  100_000_000)
    seen = values(record)
    assert seen["user_time"] + seen["system_time"] > 0
    assert seen["duration_time"] >= seen["task-clock"] > 0
    attached = counts(stat("-e", "user_time,cs", "-p", os.getpid(), "--duration", "1ms"))
    assert attached["user_time"]["status"] == "unavailable"


def test_attaching_counts_a_thousand_threads_once_and_ends_with_the_process():
    with started(WORKLOAD, "threads", 1000, 20) as work:
        work.stdout.readline()
        thread = max(os.listdir(f"/proc/{work.pid}/task"))
        with started(PMUKIT, "stat", *JSON, "-I", "50", "-e", "{faults,cs}", "-p",
                     f"{work.pid},{thread}") as process:
            first = records(process.stdout.readline())
            work.stdin.close()
            series = first + records(process.stdout.read())
            assert process.wait() == 0
    assert {counts(record)["faults"]["status"] for record in series} == {"ok"}
    assert 20_000 <= sum(values(record)["faults"] for record in series) < 40_000


def test_without_a_command_a_signal_ends_with_what_was_counted():
    with started(PMUKIT, "stat", *JSON, "-e", "faults", "-p", os.getpid()) as process:
        wait_for(lambda: "perf_event" in run("ls", "-l", f"/proc/{process.pid}/fd",
                                             status=None).stdout)
        process.terminate()
        status, [record], _ = finish(process)
    assert status == 0 and record["scope"] == "process"


def test_two_thousand_events_with_a_low_limit_on_descriptors():
    events = ",".join(["faults"] * 2000)
    record = stat("-e", events, "true",
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 4096)))
    assert len(record["counts"]) == 2000
    assert len({count["value"] for count in record["counts"]} - {0, None}) == 1
    done = pmukit("stat", "-e", events, "true", status=3,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100)))
    assert "the limit is 100" in done.stderr


@needs_cpus
def test_whole_cpus_see_other_processes():
    cpu = min(os.sched_getaffinity(0))
    for scope in (["-a"], ["-C", cpu]):
        record = stat(*scope, "-e", "faults", "--build", "v7", "taskset", "-c", cpu, WORKLOAD,
                      "pages", 10000)
        assert (record["scope"], record["build"]) == ("system", "v7")
        assert counts(record)["faults"]["status"] == "ok" and values(record)["faults"] > 10000


def test_tracepoints_count_exactly():
    def inside(*command, **options):
        return run("unshare", "-m", "sh", "-c",
                   '{ mountpoint -q "$0" || mount -t tracefs nodev "$0"; } && exec "$@"',
                   "/sys/kernel/tracing", *command, **options)

    if inside("ls", "/sys/kernel/tracing/events/sched/sched_process_exec", status=None).returncode:
        pytest.skip("this kernel has no tracefs that this user can mount")
    done = inside(PMUKIT, "stat", *JSON, "-e", "SCHED:sched-process-exec,sched:sched_process_f*",
                  "sh", "-c", "/bin/true; /bin/true; exit")
    seen = values(only_record(done))
    assert (seen["SCHED:sched-process-exec"], seen["sched:sched_process_fork"]) == (3, 2)
    assert "did you mean sched:sched_switch" in inside(
        PMUKIT, "stat", "-e", "sched:sched_swich", "true", status=2).stderr


def test_text_has_what_a_first_look_needs():
    shown = pmukit("stat", "-e", "task-clock,faults", WORKLOAD, "pages", 5000).stderr
    assert re.search(r"task-clock .* [\d.]+ CPUs used\n +faults +5,\d{3} .* per CPU second", shown)
    assert re.search(r"elapsed, [\d.]+ .?s user, [\d.]+ .?s system", shown)
    assert re.search(r"faults +5\d{3} ",
                     pmukit("stat", "--no-big-num", WORKLOAD, "pages", 5000).stderr)


def test_a_period_is_said_to_have_no_effect_and_capital_modes_work():
    done = pmukit("stat", *JSON, "-r2", "-e", "faults/period=1000/,faults:U,faults:K", "true")
    assert done.stderr.count("period= says how often to sample") == 1
    seen = values(only_record(done))
    assert seen["faults/period=1000/"] == seen["faults:U"] + seen["faults:K"] > 0


def test_each_thread_gets_a_record_with_its_own_count():
    with started(WORKLOAD, "threads", 3, 1000) as work:
        assert work.stdout.readline() == "ready\n"
        threads = sorted(int(task.name) for task in Path(f"/proc/{work.pid}/task").iterdir())
        with started(PMUKIT, "stat", *JSON, "--per-thread", "-e", "faults", "-p", work.pid, "sh",
                     "-c", "echo counting; read over") as counting:
            assert counting.stdout.readline() == "counting\n"
            work.communicate()
            seen = finish(counting)[1]
    assert [each["name"] for each in seen] == [f"{work.pid}: linux_workload-{n}" for n in threads]
    assert sorted(1000 <= values(each)["faults"] < 1100 for each in seen) == [False] + [True] * 3


@needs_cpus
def test_every_running_thread_can_be_counted():
    seen = records(pmukit("stat", *JSON, "-a", "--per-thread", "-e", "task-clock", "true").stderr)
    assert any(": pmukit-" in each["name"] for each in seen)
    assert all(values(each)["task-clock"] > 0 for each in seen)


def test_what_was_never_enabled_is_not_counted(tmp_path):
    os.mkfifo(tmp_path / "ctl")
    for options in (("-D", "1h"), ("-D", -1, "--control", f"fifo:{tmp_path}/ctl")):
        count = counts(stat(*options, "-e", "faults", "true", status=3))["faults"]
        assert count["value"] is None and "not enabled" in count["reason"]


def test_an_exec_does_not_enable_and_an_unknown_command_fails(tmp_path):
    for name in ("ctl", "ack"):
        os.mkfifo(tmp_path / name)
    script = f"echo $0 >ctl; read ack <ack; {WORKLOAD} pages 5000"
    options = ("--control", "fifo:ctl,ack", "-e", "faults", "sh", "-c", script)
    assert values(stat(*options, "disable", cwd=tmp_path))["faults"] < START_UP
    assert "not 'enable cs'" in pmukit("stat", *options, "enable cs", cwd=tmp_path, status=2).stderr


def test_a_failing_hook_fails_the_run():
    before = pmukit("stat", *JSON, "--pre", "exit 7", "echo", "ran", status=3)
    assert "--pre ended with status 7" in before.stderr and not before.stdout
    after = pmukit("stat", *JSON, "-r3", "-e", "faults", "--post", "false", "true", status=3)
    assert counts(only_record(after))["faults"].get("samples", 1) == 1


def test_appended_csv_has_one_header(tmp_path):
    for _ in range(2):
        pmukit("stat", "--format", "csv", "-e", "cs", "--append", "-o", tmp_path / "out", "true")
    assert [row["event"] for row in csv.DictReader((tmp_path / "out").open())] == ["cs", "cs"]


def shape(line):
    """A row with its numbers and its derived rate taken out."""
    fields = line.split(",")[:-1]
    return [re.sub(r"\d+", "9", field.strip()) for field in fields]


@pytest.mark.parametrize("options", [(), ("-r", "2"), ("-I", "60000")])
def test_columns_have_perfs_shape(options, tmp_path):
    # perf writes no interval for a command that has ended before it first looks.
    arguments = ("stat", "-x,", *options, "-o", tmp_path / "out", "-e", "task-clock,faults",
                 "sleep", "0.3")
    shapes = []
    for tool in (PMUKIT, "perf"):
        run(tool, *arguments)
        started_on, blank, *rows = (tmp_path / "out").read_text().splitlines()
        assert started_on.startswith("# started on ") and not blank
        shapes.append([shape(row) for row in rows])
    assert shapes[0] == shapes[1] and len(shapes[0]) == 2


def test_columns_give_the_reason_without_an_extra_field():
    done = pmukit("stat", "-x,", "-e", "faults,cs:u", "-M", "twice=2*faults", "true")
    counted, absent, metric = (row.split(",") for row in done.stderr.splitlines())
    assert len(counted) == len(absent) == len(metric) == 7
    assert absent[0] == "<not supported>" and absent[4] == "0.00" and "kernel mode" in absent[6]
    assert (float(metric[5]), metric[6]) == (2 * int(counted[0]), "twice")


def test_a_comma_locale_and_a_comma_in_a_name_field_case_23(tmp_path):
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE", timeout=600)
    env = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    assert run("/usr/bin/printf", "%.1f", "1", env=env).stdout == "1,0"
    event = "software/config=2,config1=0/"
    arguments = ("-e", f"task-clock,{event}", "-M", "half=0.5*task-clock/task-clock", "true")
    clock, faults, _ = csv.reader(pmukit("stat", "-x,", *arguments, env=env).stderr.splitlines())
    assert len(clock) == len(faults) == 7 and float(clock[0]) > 0 and faults[2] == event
    table = csv.DictReader(pmukit("stat", "--format=csv", *arguments, env=env).stderr.splitlines())
    assert event in [row["event"] for row in table]
    assert stat(*arguments, env=env)["metrics"][0]["value"] == pytest.approx(0.5)


def test_a_terminal_shows_progress_and_its_ctrl_c_ends_the_count():
    child, terminal = pty.fork()
    if child == 0:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.execv(PMUKIT, ["pmukit", "stat", "--timeout=60s", "-e", "cs", "-p", str(os.getppid())])
    shown = b""
    while b"Ctrl-C ends it" not in shown:
        shown += os.read(terminal, 4096)
    os.write(terminal, b"\x03")
    while b"elapsed" not in shown:
        shown += os.read(terminal, 4096)
    assert os.waitpid(child, 0)[1] == 0
    os.close(terminal)


def test_libpfm_is_loaded_only_for_a_name_that_needs_it():
    def loads(event):
        return "libpfm" in pmukit("stat", "-e", event, "true", status=None,
                                  env={**os.environ, "LD_DEBUG": "files"}).stderr

    assert loads("perf::PERF_COUNT_SW_PAGE_FAULTS") and not loads("faults,cycles,r11")


@needs_cpus
def test_the_manuals_examples_run(tmp_path):
    (tmp_path / "some.file").write_text("text\n")
    (tmp_path / "app").symlink_to("/bin/true")
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("linux.md", "perf.md"))
    lines = re.findall(r"^(?:pmukit stat|mkfifo) .*", manual, re.MULTILINE)
    assert len(lines) >= 5
    env = {**os.environ, "PATH": f"{Path(PMUKIT).parent}:{os.environ['PATH']}",
           "PID": str(os.getpid())}
    for line in lines:
        run("sh", "-c", line, cwd=tmp_path, env=env)


def test_a_quoted_column_has_no_control_characters(tmp_path):
    program = tmp_path / 'a,"\033[2J'
    program.symlink_to("/bin/sleep")
    with subprocess.Popen([program, "60"]) as sleeper:
        try:
            shown = pmukit("stat", "-x,", "--per-thread", "-p", sleeper.pid, "-e", "task-clock",
                           "--duration", "10ms", status=None).stdout
        finally:
            sleeper.kill()
    assert next(csv.reader([shown]))[0] == f'a,"?[2J-{sleeper.pid}'
