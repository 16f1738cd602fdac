"""Command lines written for perf stat, run with the real perf and with pmukit in its place: on this
machine's kernel, and in the arm64 guest, which has a PMU.

The guest repeats the host's layouts only with PMUKIT_EVERY_LAYOUT=1."""
import json
import os
import re
import shutil

import pytest

from support import PMUKIT, guest, pmukit, run
from support.linux import WORKLOAD, needs_perf

TOOLS = {"perf": "T='perf stat'; TEXT='perf stat'",
         "pmukit": "T='pmukit stat'; TEXT='pmukit stat --format perf'"}
PAGES = "workload pages 2000"
TWO = "-e task-clock,faults"
# Leaves $P with three threads that wait, each to touch 1000 pages at the end of `finish`.
THREADS = ("mkfifo in out; workload threads 3 1000 <in >out & P=$!; exec 7>in; read ready <out; "
           "echo $P >pid; ls /proc/$P/task | sort -n >tids; ")
# Until its exec, $P has the shell's name.
BUSY = "workload spin 900000000000 & P=$!; while grep -qvx workload /proc/$P/comm; do :; done; "

# What they print must have the same words and numbers in the same columns.
LAYOUTS = {
    "text": f"$TEXT {TWO} {PAGES}",
    "text_of_runs": f"$TEXT -r 3 --pre 'echo x >>runs' {TWO} "
                    "sh -c 'workload pages $(wc -l <runs)00'",
    "text_of_nothing": "$TEXT -n sleep 0.01",
    "text_of_null_runs": "$TEXT -n -r 2 true",
    "text_on_a_cpu": f"$TEXT -C 0 {TWO} {PAGES}",
    "text_of_a_process": f"{BUSY}$TEXT -p $P -e task-clock sleep 0.1; kill $P",
    "text_of_a_thread": f"{BUSY}$TEXT -t $P -e task-clock sleep 0.1; kill $P",
    "text_by_thread": f"{BUSY}$TEXT -p $P --per-thread -e task-clock sleep 0.1; kill $P",
    "text_of_intervals": "$TEXT -a -I 100 --interval-count 2 -e cpu-clock",
    "text_to_a_file": f"$TEXT -o file --no-big-num {TWO} {PAGES}; cat file >&2",
    "big_numbers": f"$TEXT -B {TWO} {PAGES}",
    "json": f"$T -j {TWO} {PAGES}",
    "json_of_runs": f"$T -j -r 2 {TWO} {PAGES}",
    "appended": f"for n in 1 2; do $T -x, -o file --append {TWO} {PAGES}; done; cat file >&2",
    "descriptor": f"$T -x, --log-fd 3 {TWO} {PAGES} 3>file 2>/dev/null; cat file >&2",
    **{f"{style}{split}{series}".replace(" ", ""): f"{tool} -a {split} -e cpu-clock,cpu-clock {end}"
       for split in ("-A", "--per-core", "--per-socket", "--per-die", "--per-node")
       for style, tool in (("text", "$TEXT"), ("columns", "$T -x,"), ("json", "$T -j"))
       for series, end in (("", "true"), ("_series", "-I 20 --interval-count 1 sleep 0.2"))
       if not series or split in ("-A", "--per-core")},
}

# They must name the same events, and count about as many.
COUNTS = {
    "modifiers_field_case_60":
        f"$T -x, -e faults:H,faults:G,faults:uH,faults:D,faults:W,{{faults}}:DW {PAGES}",
    "names": f"$T -x, -e faults/name=one/,faults/name=two/u,software/config=2,name=three/ {PAGES}",
    "quoted_name": f"$T '-x;' -e \"faults/name='a,b=c'/\" {PAGES} 2>&1 | tr ',;' '+,' >&2",
    "all_user": f"$T -x, --all-user -e faults {PAGES}",
    "all_kernel": f"$T -x, --all-kernel -e faults {PAGES}",
    "children": f"$T -x, -e faults sh -c '{PAGES}; exit'",
    "no_children": f"$T -x, -i -e faults sh -c '{PAGES}; exit'",
    "hooks": f"$T -x, -r 2 --pre '{PAGES}; printf a' --post 'printf b' -e faults printf c",
    "timeout": "$T -x, --timeout 300 -e faults sleep 100",
    "control": "mkfifo ctl ack; $T -x, -D -1 --control fifo:ctl,ack -e faults workload switch 2000",
    "control_by_descriptors": "mkfifo ctl ack; $T -x, -D -1 --control fd:5,6 -e faults "
                              "workload switch 2000 5<>ctl 6<>ack",
    # These two depend on time, which only the guest keeps whatever else is running.
    "delay": f"$T -x, -D 1000 -e faults sh -c '{PAGES}; sleep 1.5; {PAGES}'",
    "one_thread": f"{THREADS}$T -x, -t $(tail -n 1 tids) -e faults "
                  "sh -c 'echo -n >in; exec 7>&-; cat out' 7>&- & sleep 0.5; exec 7>&-; wait",
}

GUEST_COUNTS = {
    "hardware_modifiers": "$T -x, -e instructions:uH,instructions:uD,r8/name=raw/u,"
                          "inst_retired/name=listed/u,cycles/name=c/u workload spin 100000",
    "weak_group": "$T -x, -e '{" + ",".join(["instructions:u"] * 8) + "}:W' workload spin 30000000",
    "cache_spellings": "$T -x, -e L1-dcache-misses,LLC-misses,dTLB-misses,LLC-miss-read,cs true",
    "breakpoints": "$T -x, -e mem:0x10000000:w,mem:0x10000000:r workload stores 3000",
    "system_calls_field_case_61": "$T -x, -e syscalls:sys_enter_write:u,faults dd if=/dev/zero "
                                  "of=/dev/null count=700 status=none",
    "unprivileged_field_case_61": guest.unprivileged(
        "$T -x, -e syscalls:sys_enter_write dd if=/dev/zero of=/dev/null count=700 status=none"),
    "uprobe_field_case_61": "$T -x, -e mine:entry:u "
                            "sh -c 'for n in $(seq 1 20); do workload; done'",
    "cgroups": "$T -x, -a -e faults,faults -G busy,idle "
               f"sh -c 'echo $$ >/cgroups/busy/cgroup.procs; exec {PAGES}'",
    "one_cgroup": "$T -x, -a -e faults,minor-faults -G busy "
                  f"sh -c 'echo $$ >/cgroups/busy/cgroup.procs; exec {PAGES}'",
}
GUEST_LAYOUTS = {
    "text_with_hardware": "$TEXT -e task-clock,cycles,instructions workload spin 100000",
    "text_of_a_cgroup": "$TEXT -a -e faults -G busy "
                        f"sh -c 'echo $$ >/cgroups/busy/cgroup.procs; exec {PAGES}'",
}
GUEST_SET_UP = ("mount -t tracefs -o gid=65534 nodev /sys/kernel/tracing; "
                "chmod -R a+rX /sys/kernel/tracing/events/syscalls/sys_enter_write; "
                "chmod a+rx /sys/kernel/tracing; echo 2 >/proc/sys/kernel/perf_event_paranoid; "
                "echo p:mine/entry /bin/workload:{entry} >/sys/kernel/tracing/uprobe_events; "
                "mkdir /cgroups; mount -t cgroup2 none /cgroups; "
                "echo +pids >/cgroups/cgroup.subtree_control; mkdir /cgroups/busy /cgroups/idle")
DETAILS = {f"detail{level}": f"$T -x, -{'d' * level} true" for level in (1, 2, 3)}
HOST = pytest.param("host", marks=needs_perf(whole_cpus=True))
EVERY_LAYOUT = bool(os.environ.get("PMUKIT_EVERY_LAYOUT"))
sampled = pytest.mark.parametrize("both", [HOST, "guest"] if EVERY_LAYOUT else [HOST],
                                  indirect=True)
TIMED = ("delay", "one_thread")


def script(tool, text):
    return f"{TOOLS[tool]}; export T LC_ALL=C; cd $(mktemp -d -p .); {text}"


@pytest.fixture(scope="module")
def in_guest():
    workload = guest.program("tests/linux/workload.c")
    # The program is linked at 0x400000, and a uprobe is placed by its offset in the file.
    header = run("readelf", "-h", workload).stdout
    entry = int(re.search(r"Entry point address: *(\S+)", header)[1], 16)
    scripts = {**COUNTS, **GUEST_COUNTS, **GUEST_LAYOUTS,
               **({**LAYOUTS, **DETAILS} if EVERY_LAYOUT else {})}
    checks = {(name, tool): script(tool, text) for name, text in scripts.items() for tool in TOOLS}
    done = guest.boot({"set up": GUEST_SET_UP.format(entry=hex(entry - 0x400000)), **checks},
                      [guest.command(), guest.perf(), workload], shift=1)
    assert done["set up"].status == 0, done["set up"]
    return done


@pytest.fixture
def both(request, tmp_path):
    """Gives what perf and pmukit made of a script."""
    if request.param == "guest":
        done = request.getfixturevalue("in_guest")
        return lambda name, _: [done[name, tool] for tool in TOOLS]
    (tmp_path / "pmukit").symlink_to(PMUKIT)
    shutil.copy(WORKLOAD, tmp_path / "workload")
    env = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}

    def on_host(_, text):
        runs = [run("sh", "-c", script(tool, text), cwd=tmp_path, env=env, status=None)
                for tool in TOOLS]
        return [guest.Result(done.returncode, done.stdout, done.stderr) for done in runs]
    return on_host


def layout(text):
    """Each line's words with their digits taken out, and where each word of a table ends."""
    text = re.sub(r"(?m)^# started on .*", "# started", text).replace('"(null)"', '""')
    # A rate's unit and a mean's decimals depend on the figures, and an error of 0 is left out.
    text = re.sub(r"[KMG]?/sec *", "/sec ", text)
    text = re.sub(r" *\( \+- *[\d.]+% \)| +[\d.]+ \+- [\d.]+", "", text)
    lines = []
    for line in text.splitlines():
        words = re.sub(r"\d+", "9", line).split()
        is_row = " msec " in line or " faults " in line
        lines.append((words, line.find("#") if is_row else 0))
    return lines


def assert_same_layout(theirs, ours):
    assert ours.status == theirs.status == 0, (theirs, ours)
    assert layout(ours.stderr) == layout(theirs.stderr), f"{theirs.stderr}\n{ours.stderr}"
    assert ours.stderr.strip() and not ours.stdout


def rows(result):
    """Each row's event and count, which is None if it has none."""
    fields = [line.split(",") for line in result.stderr.splitlines() if line.count(",") >= 6]
    return [(each[2], float(each[0]) if each[0][0].isdigit() else None) for each in fields]


def assert_same_counts(theirs, ours, slack=40):
    assert (ours.status, ours.stdout) == (theirs.status, theirs.stdout), (theirs, ours)
    assert len(rows(ours)) == len(rows(theirs)) > 0, (theirs, ours)
    for (their_event, their_count), (event, count) in zip(rows(theirs), rows(ours)):
        # perf leaves a tracepoint's :u off its name, or adds the u with no colon.
        assert their_event in (event, event.removesuffix(":u"), event.replace(":u", "u"))
        if their_count is None:
            assert count in (None, 0), (theirs, ours)
        else:
            assert count == pytest.approx(their_count, abs=slack, rel=0.01), (theirs, ours)


@sampled
@pytest.mark.parametrize("name", LAYOUTS)
def test_the_layout_is_perfs(both, name):
    assert_same_layout(*both(name, LAYOUTS[name]))


@pytest.mark.parametrize("both", [HOST, "guest"], indirect=True)
@pytest.mark.parametrize("name", [name for name in COUNTS if name not in TIMED])
def test_the_counts_are_perfs(both, name):
    assert_same_counts(*both(name, COUNTS[name]))


@sampled
@pytest.mark.parametrize("name", DETAILS)
def test_detail_adds_perfs_events(both, name):
    theirs, ours = ([event for event, _ in rows(done)] for done in both(name, DETAILS[name]))
    added = 4 + 6 * (name >= "detail2") + 2 * (name == "detail3")
    assert len(ours) == 8 + added and ours[-added:] == theirs[-added:]


@pytest.mark.parametrize("name", [*GUEST_COUNTS, *TIMED])
def test_the_counts_are_perfs_in_the_guest(in_guest, name):
    assert_same_counts(*(in_guest[name, tool] for tool in TOOLS))


@pytest.mark.parametrize("name", GUEST_LAYOUTS)
def test_the_layout_is_perfs_in_the_guest(in_guest, name):
    assert_same_layout(*(in_guest[name, tool] for tool in TOOLS))


def test_the_guests_counts_are_those_of_the_work_done(in_guest):
    def first(name):
        return rows(in_guest[name, "pmukit"])[0][1]

    for name in ("control", "control_by_descriptors", "delay", "cgroups", "children"):
        assert 2000 <= first(name) < 2300, name
    assert first("no_children") < 100 and first("all_kernel") < 100 and first("hooks") < 100
    assert 1000 <= first("one_thread") < 1100
    assert (first("breakpoints"), in_guest["hooks", "pmukit"].stdout) == (3000, "acbacb")


def test_the_host_modifier_is_not_the_hypervisors_mode_field_case_60(in_guest):
    assert rows(in_guest["modifiers_field_case_60", "pmukit"])[0][1] > 2000


def test_tracepoints_of_user_mode_count_there_field_case_61(in_guest):
    seen = [rows(in_guest[f"{name}_field_case_61", "pmukit"])[0][1]
            for name in ("system_calls", "unprivileged", "uprobe")]
    assert seen == [700, 700, 20]


@needs_perf()
def test_json_lines_parse_and_say_why_an_event_has_no_count():
    done = pmukit("stat", "-j", "-e", "faults,cs:u", "-M", "twice=2*faults", "true")
    counted, absent, metric = map(json.loads, done.stderr.splitlines())
    assert "status" not in counted and absent["counter-value"] == "<not supported>"
    assert "kernel mode" in absent["reason"]
    assert metric == {"metric-value": 2 * float(counted["counter-value"]), "metric-unit": "twice"}


@needs_perf(whole_cpus=True)
@pytest.mark.parametrize("option, row", [("-x,", r"^\d+,,faults,"), ("-j", r'^{"counter-value"')])
def test_format_perf_can_stand_before_any_of_perfs_layouts(option, row):
    arguments = (option, "-a", "-e", "faults", "--timeout", "100")
    for done in run("perf", "stat", *arguments), pmukit("stat", "--format", "perf", *arguments):
        assert done.stdout == "" and re.search(row, done.stderr, re.M)


@needs_perf()
def test_a_clock_that_did_not_count_is_still_in_milliseconds():
    shown = pmukit("stat", "--format", "perf", "-e", "task-clock:u,faults", "true").stderr
    assert "<not supported> msec task-clock:u" in shown


def test_every_option_of_perf_stat_is_taken_or_names_its_equivalent():
    usage = run("perf", "stat", "-h", status=None).stderr
    options = {word for pair in re.findall(r"(?m)^ +(?:(-\w), )?(--[\w-]+)", usage)
               for word in pair if word}
    assert len(options) > 60
    for option in options:
        said = pmukit("stat", "--target", "nosuch", option, status=2).stderr
        assert "has no option" not in said or re.search(f"has no option {option}: .{{12}}", said)
