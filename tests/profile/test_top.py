"""top --functions, and profile on a terminal."""
import os
import re
import signal
import subprocess

import pytest

from support import PMUKIT, pmukit
from support.linux import needs_perf
from support.profiles import WORKLOAD
from support.tmux import Terminal

pytestmark = needs_perf()
BUSY = (WORKLOAD, "loops", 10**6, 10**6)


@pytest.fixture
def busy():
    with subprocess.Popen(map(str, BUSY)) as process:
        yield process
        process.kill()


def test_the_hottest_functions_are_shown_live(tmp_path, busy):
    with Terminal(tmp_path, "top", "--functions", "-p", busy.pid, "-I", 100) as terminal:
        terminal.wait(r"last \d\.\d s: [\d,]+ samples of", r"function.*\n.*% .* inlined_work")
        terminal.press("b")
        terminal.wait("by line", r"workload\.c:\d+ +inlined_work")
        terminal.press("p")
        terminal.wait("paused")
        terminal.press("z")
        terminal.wait("sampling by Linux perf events", without="inlined_work")
        terminal.press("p")
        terminal.resize(60, 6)
        terminal.wait(r"margin.*\n.*workload\.c", without="paused")
        terminal.press("End")
        terminal.wait(r"margin.*\n +0\.00%")
        busy.kill()
        terminal.wait("the processes have ended")
        terminal.resize(80, 24)
        terminal.press("q")
        assert terminal.exit_status() == 0


def test_without_a_terminal_it_prints_a_table_for_each_update(busy):
    text = pmukit("top", "--functions", "-p", busy.pid, "-I", 150, "-n", 3, "--by", "caller").stdout
    assert len(re.findall(r"^last ", text, re.M)) == 3
    assert re.search(r"inlined_work +six_tenths", text)


def test_what_a_process_ran_after_the_last_update_is_printed_when_it_ends():
    held_back = ["sh", "-c", 'kill -STOP $$; exec "$0" loops 200 1000000', WORKLOAD]
    with subprocess.Popen(held_back) as brief:
        os.waitpid(brief.pid, os.WUNTRACED)
        with subprocess.Popen([PMUKIT, "top", "--functions", "-p", str(brief.pid), "-I", "1s"],
                              stdout=subprocess.PIPE, text=True) as watcher:
            first = watcher.stdout.readline()
            brief.send_signal(signal.SIGCONT)
            rest = watcher.stdout.read()
    assert " 0 samples" in first and "inlined_work" in rest and watcher.returncode == 0


@pytest.mark.parametrize("arguments", ["-F 100", "--by line", "--functions -M ipc"])
def test_options_of_the_other_view_are_refused(arguments):
    assert "--functions" in pmukit("top", *arguments.split(), status=2).stderr


def test_progress_shows_and_ctrl_c_gives_what_there_is(tmp_path):
    with Terminal(tmp_path, "profile", "--rows", 3, *BUSY, size=(120, 24)) as terminal:
        terminal.wait(r"profiling: \d+ s, [1-9][\d,]+ samples; Ctrl-C")
        terminal.press("C-c")
        terminal.wait("inlined_work", without="profiling:")
        assert terminal.exit_status() == 130


def test_a_binary_format_is_kept_off_a_terminal(tmp_path):
    with Terminal(tmp_path, "profile", "--format", "pprof", "true") as terminal:
        terminal.wait("add -o FILE")
        assert terminal.exit_status() == 2
