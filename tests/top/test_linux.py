"""pmukit top on Linux: its screen in tmux, plain tables, saved views and the snippet."""
import json
import os
import re
import signal
import subprocess
import sys

import pytest

from support import PMUKIT, ROOT, pmukit, run
from support.linux import wait_for
from support.tmux import Terminal

VIEW = ROOT / "tests" / "data" / "views" / "version1.json"
COLOUR = r"\x1b\[[0-9;]*(38;5;|3[0-7]m)"
FAULTS = "page-faults:u,minor-faults:u"

# Touches as many new pages as each line of its input says, after a rehearsal that warms it up.
TOUCHER = """
import mmap, sys
area = mmap.mmap(-1, 1 << 27)
area.madvise(mmap.MADV_NOHUGEPAGE)
page = 0
for line in sys.stdin:
    for _ in range(int(line)):
        area[page * mmap.PAGESIZE] = 1
        page += 1
    print(flush=True)
"""


class Toucher(subprocess.Popen):
    def touch(self, pages):
        print(pages, file=self.stdin, flush=True)
        self.stdout.readline()


@pytest.fixture
def process():
    with Toucher([sys.executable, "-c", TOUCHER], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                 text=True) as toucher:
        for _ in range(20):
            toucher.touch(20)
        yield toucher


def top(folder, process, *arguments, events=FAULTS, **options):
    return Terminal(folder, "top", "-p", process.pid, *(["-e", events] if events else []),
                    *arguments, **options)


def test_totals_ratio_pause_refresh_and_reset(tmp_path, process):
    with top(tmp_path, process, "-I", "1h") as terminal:
        terminal.wait(f"pmukit top  linux, process {process.pid} +every 3600s", "0 reads")
        terminal.press("p", "Down", "t")
        terminal.wait("paused", "Ratio to", r"the cycle counter +no counter counts cycles")
        terminal.press("End", "Enter")
        process.touch(1000)
        terminal.press("r")
        terminal.wait("connected, read ok  1 read$", r"1 page-faults:u +1,0\d\d +[\d.]+ k?/s +▇$",
                      r"2 minor-faults:u +1,0\d\d .* 1\.000 /#1 ")
        terminal.press("z")
        terminal.wait(r"page-faults:u +- +- *$")
        process.touch(300)
        terminal.press("r")
        terminal.wait(r"page-faults:u +30\d ")
        terminal.quit()


def test_a_counter_or_unit_that_is_off_keeps_its_total(tmp_path, process):
    with top(tmp_path, process, "-I", "50") as terminal:
        terminal.wait("read ok")
        process.touch(100)
        terminal.press("Space")
        terminal.wait(r"page-faults:u +10\d +off")
        process.touch(200)
        terminal.wait(r"page-faults:u +10\d +off", r"minor-faults:u +30\d ")
        terminal.press("u")
        terminal.wait("unit disabled", r"minor-faults:u +30\d +off")
        process.touch(5000)
        terminal.press("u", "Space")
        terminal.wait("read ok", without=" off ")
        process.touch(400)
        terminal.wait(r"page-faults:u +50\d ", r"minor-faults:u +70\d ")
        terminal.quit()


def test_choosing_events_modes_interval_and_columns(tmp_path, process):
    with top(tmp_path, process, "-I", "50") as terminal:
        terminal.wait("read ok")
        terminal.press("?")
        terminal.wait("Keys", r"q +Quit", r"y +Copy a Python snippet", r"\? h F1 +This help")
        terminal.close_dialog()
        terminal.press("e")
        terminal.type("waited FAULTS")
        terminal.wait("major-faults", without="task-clock")
        terminal.press("Enter")
        terminal.wait(r"1 major-faults", without="Search")
        terminal.press("a")
        terminal.type("page-fualts")
        terminal.press("Enter")
        terminal.wait("did you mean page-faults")
        terminal.press("C-u")
        terminal.type("task-clock")
        terminal.press("Enter")
        terminal.wait("> 3 task-clock")
        terminal.press("m")
        terminal.wait(r"\[-\] User +a clock runs in all modes")
        terminal.close_dialog()
        terminal.press("c")
        terminal.wait(r"\[-\] Divider +the kernel sets the cycle counter up")
        terminal.close_dialog()
        terminal.press("d", "i")
        terminal.type("5ms")
        terminal.press("Enter")
        terminal.wait("a time from 10ms to 1h", without="task-clock")
        terminal.press("C-u")
        terminal.type("0.125s")
        terminal.press("Enter", "f", "Down", "Space")
        terminal.wait("every 125ms", r"\[ \] total", "RATE", without="TOTAL")
        terminal.quit()


@pytest.mark.parametrize("kind", ["screen-256color", "xterm-256color"])
def test_the_mouse_selects_scrolls_and_opens_menus(tmp_path, process, kind):
    left, right, wheel_up, wheel_down = 0, 2, 64, 65
    with top(tmp_path, process, "-I", "1h", environment=[f"TERM={kind}"]) as terminal:
        terminal.mouse(left, "minor-faults")
        terminal.wait("> 2 minor-faults")
        terminal.mouse(wheel_up, "minor-faults")
        terminal.wait("> 1 page-faults")
        terminal.mouse(wheel_down, "minor-faults")
        terminal.wait("> 2 minor-faults")
        terminal.mouse(right, "TOTAL")
        terminal.mouse(left, r"\[x\] total")
        terminal.wait(r"\[ \] total", without="TOTAL")
        terminal.mouse(left, "pmukit top")
        terminal.wait(without="Esc closes")
        terminal.mouse(right, "page-faults")
        terminal.wait("Menu", "Copy a Python snippet +y")
        terminal.mouse(left, "Delete the counter")
        terminal.wait("> 1 minor-faults", without="page-faults|Menu")
        terminal.quit()


@pytest.mark.parametrize("kind", ["screen-256color", "xterm-256color"])
def test_mouse_reports_that_arrive_together_all_count_in_order(tmp_path, process, kind):
    """As a tap on a touchpad or a slow SSH link brings them."""
    left, middle, right, wheel_up = 0, 1, 2, 64
    with top(tmp_path, process, "-I", "1h", events=FAULTS + ",major-faults:u",
             environment=[f"TERM={kind}"]) as terminal:
        first, second, third = (terminal.mouse_reports(left, f"{name}-faults")
                                for name in ("page", "minor", "major"))
        for reports, selected in [
                (second, 2), (third + third, 3), (second + first, 1),
                (third + terminal.mouse_reports(wheel_up, "page-faults"), 2),
                (terminal.mouse_reports(middle, "page-faults") + third, 3),
                (first * 8 + second, 2)]:
            terminal.send_at_once(*reports)
            terminal.wait(f"^> {selected} ")
        terminal.send_at_once(*terminal.mouse_reports(right, "page-faults"))
        terminal.wait("Menu")
        terminal.send_at_once(*terminal.mouse_reports(left, "Delete the counter"), "z")
        terminal.wait("> 1 minor-faults", without="page-faults|Menu")
        terminal.quit()


def test_columns_fit_and_follow_a_resize(tmp_path, process):
    with top(tmp_path, process, "-I", "50", size=(200, 50)) as terminal:
        terminal.wait(r"EVENT +UNIT +TOTAL +RATE +MEAN +PEAK +STATUS +HISTORY$", "^.{199}",
                      "┌─ page-faults:u", "┌─ minor-faults:u")
        terminal.resize(40, 10)
        terminal.wait(r"EVENT +TOTAL *(RATE)?$", r"\? help", without="HISTORY")
        for key in "?efitmcCs":
            terminal.press(key)
            terminal.wait("Esc")
            terminal.resize(2, 2)
            terminal.wait(without="Esc")
            terminal.resize(40, 10)
            terminal.wait("Esc")
            terminal.press("Escape")
            terminal.wait(without="Esc")
        terminal.resize(80, 24)
        terminal.wait("HISTORY", "^.{79}")
        terminal.quit()


def test_a_window_that_shrank_and_grew_back_unseen_is_drawn_anew(tmp_path, process):
    with top(tmp_path, process, "-I", "1h") as terminal:
        whole = ("pmukit top", "0 reads", "2 minor-faults", r"\? help")
        terminal.wait(*whole)
        device = terminal.tmux("display", "-p", "#{pane_tty}").strip()
        os.kill(terminal.pid, signal.SIGSTOP)
        for columns, lines in ((2, 2), terminal.size):
            terminal.resize(columns, lines)
            wait_for(lambda: run("stty", "-F", device, "size").stdout == f"{lines} {columns}\n")
        os.kill(terminal.pid, signal.SIGCONT)
        terminal.wait(*whole)


def test_many_counters_scroll(tmp_path, process):
    with top(tmp_path, process, events=",".join(["page-faults:u"] * 40)) as terminal:
        terminal.wait(r"1-\d+ of 40")
        terminal.press("End")
        terminal.wait(">40 page-faults:u", "-40 of 40")
        terminal.quit()


def test_colours_can_be_chosen(tmp_path, process):
    with top(tmp_path, process) as terminal:
        terminal.wait("38;5;31m", colours=True)
        terminal.press("C", "Down", "Down", "Enter")
        terminal.wait("38;5;172m", without="38;5;31m", colours=True)
        terminal.press("C", "End", "Enter")
        terminal.wait("pmukit top", without=COLOUR, colours=True)


def test_no_color_and_an_ascii_locale(tmp_path, process):
    with top(tmp_path, process, "-I", "50", environment=["NO_COLOR=1", "LC_ALL=C"]) as terminal:
        terminal.wait("read ok", "___")
        terminal.press("C")
        screen = terminal.wait("dark.*NO_COLOR is set", colours=True)
        assert screen.isascii() and not re.search(COLOUR, screen)


@pytest.mark.parametrize("how, status", [
    ("C-c", 0), ("C-\\", 0), (signal.SIGTERM, 0), (signal.SIGHUP, 0),
    (signal.SIGUSR1, 128 + signal.SIGUSR1)])
def test_the_terminal_is_restored(tmp_path, process, how, status):
    with top(tmp_path, process) as terminal:
        terminal.wait("pmukit top", without="BEFORE")
        if isinstance(how, str):
            terminal.press(how)
        else:
            os.kill(terminal.pid, how)
        assert terminal.exit_status() == status
        assert terminal.screen().startswith("BEFORE\n")


def test_an_unknown_terminal_is_named(tmp_path, process):
    with top(tmp_path, process, environment=["TERM=no-such"]) as terminal:
        assert terminal.exit_status() == 2
        terminal.wait("the terminal 'no-such' cannot show the live view")


def test_the_last_counts_stay_when_the_process_ends(tmp_path, process):
    with top(tmp_path, process, "-I", "50") as terminal:
        terminal.wait("read ok")
        process.touch(2000)
        process.kill()
        process.wait()
        terminal.wait("the processes have ended", r"page-faults:u +2,0\d\d ")
        terminal.quit()


def test_what_a_process_does_between_a_reading_and_its_end_is_counted(process):
    stop_after_reading = ["strace", "-D", "-P", "anon_inode:[perf_event]", "-e", "trace=read",
                          "-e", "inject=read:signal=SIGSTOP:when=1"]
    command = [PMUKIT, "top", "-p", str(process.pid), "-e", "page-faults:u", "-I", "10"]
    # LeakSanitizer cannot work under a tracer.
    with subprocess.Popen(stop_after_reading + command, stdout=subprocess.PIPE, text=True,
                          stderr=subprocess.PIPE,
                          env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}) as watcher:
        try:
            assert any("stopped by SIGSTOP" in line for line in watcher.stderr)
            process.touch(2000)
            process.kill()
            process.wait()
            watcher.send_signal(signal.SIGCONT)
            last = watcher.communicate(timeout=60)[0].split("\n\n")[-2]
        finally:
            watcher.kill()
    assert "the processes have ended" in last and re.search(r"software +2,0\d\d ", last)


def test_a_view_is_loaded_and_saved_unchanged(tmp_path, process):
    (tmp_path / "notes.txt").write_text("precious")
    with top(tmp_path, process) as terminal:
        terminal.wait("pmukit top")
        terminal.press("l", "Enter")
        terminal.wait("cannot read pmukit-view.json")
        terminal.type(str(VIEW))
        terminal.press("Enter")
        terminal.wait("Loaded", "every 50ms", r"3 major-faults:u +- +off")
        terminal.press("s")
        terminal.type("notes.txt")
        terminal.press("Enter")
        terminal.wait("notes.txt is not a view")
        terminal.press("C-u", "Enter")
        terminal.wait("Saved")
        terminal.quit()
    assert (tmp_path / "notes.txt").read_text() == "precious"
    assert json.loads((tmp_path / "pmukit-view.json").read_text()) == json.loads(VIEW.read_text())


def test_the_manual_shows_that_view():
    assert VIEW.read_text() in (ROOT / "docs" / "top.md").read_text()


def shape(table):
    """A plain table without its time, and with one space between words."""
    return [" ".join(line.split()) for line in table.splitlines()[1:]]


def show_view(path, process, **options):
    return pmukit("top", "-p", process.pid, "-n", 1, "--view", path, **options)


@pytest.mark.parametrize("respell", [
    lambda text: text.encode(),
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: re.sub(r": 1\b", ": 1.0", text).encode("utf-16"),
    lambda text: ("\ufeff" + text).encode("utf-16-be"),
    lambda text: ("// mine\n" + text.replace('"cycles"}', '"Cycles"},')).encode()])
def test_a_version_1_view_opens_as_editors_save_it(tmp_path, process, respell):
    (tmp_path / "view.json").write_bytes(respell(VIEW.read_text()))
    lines = [line.replace("faults:u", "faults")  # as they show for an unprivileged user
             for line in shape(show_view(tmp_path / "view.json", process).stdout)]
    assert lines[:5] == ["# EVENT TOTAL RATE MEAN RATIO STATUS",
                         "1 page-faults 0 0 /s 0 /s ok",
                         "2 minor-faults 0 0 /s 0 /s - /#1 ok",
                         "3 major-faults - off - off",
                         "share -"]


@pytest.mark.parametrize("old, new, message", [
    ('view": 1', 'view": 2', "a view of format 2, and this pmukit reads up to 1"),
    ('view": 1', 'view": 1.5', "takes the format's number, 1, not 1.5"),
    ('"pmukit_view"', '"pmukit"', "not a saved view"),
    ('"theme":', '"theme"', "view.json:6: not JSON"),
    ("]\n}", "]", "the text ends too soon"),
    ('"enabled": false', '"enable": false', 'counter 3: no setting "enable"; did you mean enabled'),
    ('"enabled": false', '"enabled": "no"', 'counter 3: "enabled" takes true or false, not "no"'),
    ('"ratio": 1', '"ratio": 4', "counter 2: \"ratio\" takes .* from 1 to 3, not 4"),
    ('"50ms"', '"soon"', "a time from 10ms to 1h"),
    ('"peak"', '"speed"', "no column 'speed': write unit, total"),
    ('"major-faults:u"', '"a,b"', "counter 3: 'a,b' is a list")])
def test_a_broken_view_gets_one_line(tmp_path, process, old, new, message):
    (tmp_path / "view.json").write_text(VIEW.read_text().replace(old, new))
    done = show_view(tmp_path / "view.json", process, status=2)
    assert re.search(message, done.stderr) and done.stderr.count("\n") == 1 and not done.stdout


def test_the_snippet_reads_the_same_counters(tmp_path, process):
    (tmp_path / "pmukit_top.py").write_text("precious")
    with top(tmp_path, process, "-I", "50") as terminal:
        terminal.wait("read ok")
        terminal.press("Space", "y")
        terminal.wait("clipboard and written to pmukit_top_2.py")
        snippet = tmp_path / "pmukit_top_2.py"
        assert terminal.tmux("show-buffer") == snippet.read_text()
    assert (tmp_path / "pmukit_top.py").read_text() == "precious"
    # -S leaves it the standard library only.
    with subprocess.Popen(["timeout", "60", sys.executable, "-I", "-S", snippet], cwd="/",
                          stdout=subprocess.PIPE, text=True) as reader:
        lines = [reader.stdout.readline()]
        process.touch(700)
        process.kill()
        process.wait()
        lines += reader.stdout.readlines()
    assert reader.returncode == 0
    rows = [line.split() for line in lines]
    assert {(row[1], row[3]) for row in rows} == {("minor-faults:u", "ok")}
    assert 700 <= sum(int(row[2]) for row in rows) < 710


def test_the_snippet_gives_totals_and_ratios(tmp_path, process):
    counters = [{"event": "major-faults:u", "enabled": False}, {"event": "page-faults:u"},
                {"event": "task-clock", "ratio": 2}, {"event": "minor-faults:u", "ratio": 1}]
    (tmp_path / "view.json").write_text(json.dumps({"pmukit_view": 1, "counters": counters}))
    with Terminal(tmp_path, "top", "-p", process.pid, "--view", "view.json", "-I", 50) as terminal:
        terminal.wait("read ok")
        terminal.press("y")
        terminal.wait("written to pmukit_top.py")
    program = ("import json, pmukit_top\nfor window in pmukit_top.windows():\n"
               "    print(json.dumps(window['counters']), flush=True)")
    with subprocess.Popen(["timeout", "60", sys.executable, "-B", "-c", program], cwd=tmp_path,
                          stdout=subprocess.PIPE, text=True) as reader:
        windows = [json.loads(reader.stdout.readline())]
        for pages in (300, 400):
            expected = windows[-1][0]["total"] + pages
            process.touch(pages)
            while windows[-1][0]["total"] < expected:
                windows.append(json.loads(reader.stdout.readline()))
        process.kill()
        process.wait()
        reader.stdout.read()
    faults, _, minor = windows[-1]
    assert 700 <= faults["total"] == sum(window[0]["value"] for window in windows) < 710
    assert (faults["total_status"], faults["ratio"], minor["ratio"]) == ("ok", None, None)
    assert faults["peak"] == max(window[0]["rate"] for window in windows) > faults["mean"]
    for below, above, _ in windows:
        assert above["ratio"] == (above["value"] / below["value"] if below["value"] else None)
    assert windows[-1][1]["ratio_to"] == "page-faults:u"


def test_plain_tables_without_a_terminal(process):
    done = pmukit("top", "-p", process.pid, "-e", FAULTS, "-I", 20, "-n", 3)
    tables = done.stdout.split("\n\n")[:-1]
    assert len(tables) == 3 and "\x1b" not in done.stdout and not done.stderr
    assert re.match(rf"linux, process {process.pid} at [\d.]+ s: connected, read ok; 3 reads\n",
                    tables[2])
    assert shape(tables[2])[1] == "1 page-faults:u software 0 0 /s 0 /s 0 /s ok"


def test_plain_tables_end_quietly_with_their_reader(process):
    done = run("bash", "-o", "pipefail", "-c", f"{PMUKIT} top -p {process.pid} -I 10 | head -n 1")
    assert done.stdout.count("\n") == 1 and not done.stderr


def test_a_mapped_unit_that_never_counts_is_no_zero_field_case_4(tmp_path):
    (tmp_path / "memory").write_bytes(bytes(8192))
    unit = ["--target", f"mem:{tmp_path}/memory", "--pmu", "dmc620@0x1000"]
    table = pmukit("top", *unit, "-e", "clk_cycle_count", "-n", 1, "-I", 10, status=3).stdout
    assert shape(table)[1].endswith("- unavailable - - unavailable") and "never moved" in table


@pytest.mark.parametrize("arguments, status, message", [
    (["-e", "cylces"], 2, "did you mean cycles"),
    (["-e", "sched:*"], 2, "is a pattern: name each event"),
    (["-e", ",".join(["cs"] * 65)], 2, "at most 64 counters"),
    (["-e", "cs,,cs"], 2, "not an event list"),
    (["-I", "0"], 2, "from 10ms to 1h"),
    (["--theme", "pink"], 2, "write dark, light, amber or none"),
    (["--view", "/"], 2, "cannot read /"),
    (["sleep"], 2, "top runs no command"),
    (["-e", "task-clock:u", "--duration", "1ms"], 3, "nothing could be counted")])
def test_bad_calls(process, arguments, status, message):
    done = pmukit("top", "-p", process.pid, *arguments, status=status)
    assert message in done.stderr and done.stderr.count("\n") == 1
