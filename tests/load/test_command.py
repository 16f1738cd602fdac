"""Load and the watchdog: the command on the host, the kernel in the guest, firmware on QEMU."""
import csv
import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import sys
import termios

import pytest

from support import PMUKIT, counts, firmware, guest, pmukit, records


def test_a_cpu_that_is_kept_busy_reads_nearly_full():
    cpu = min(os.sched_getaffinity(0))
    spin = f"import os; os.sched_setaffinity(0, {{{cpu}}}); print(flush=True)\nwhile True: pass"
    with subprocess.Popen([sys.executable, "-c", spin], stdout=subprocess.PIPE) as spinner:
        try:
            spinner.stdout.readline()
            shown = records(pmukit("load", "-A", "-I", 200, "--duration", "600ms",
                                   "--format", "json").stdout)
        finally:
            spinner.kill()
    assert {each["scope"] for each in shown} == {"load"}
    assert len({each.get("cpu") for each in shown}) == 1 + os.sysconf("SC_NPROCESSORS_ONLN")
    assert 1 <= len([each for each in shown if "cpu" not in each]) <= 3
    assert [each for each in shown if each.get("cpu") == cpu][-1]["load"]["mean"] > 90
    for load in (each["load"] for each in shown):
        assert 0 <= load["min"] <= min(load["last"], load["mean"])
        assert max(load["last"], load["mean"]) <= load["max"] <= 100


def test_chosen_cpus_come_without_the_total():
    cpu = max(os.sched_getaffinity(0))
    shown = pmukit("load", "-C", cpu, "--duration", "100ms", "--format", "json").stdout
    assert [each["cpu"] for each in records(shown)] == [cpu]


def test_text_csv_and_a_saved_file(tmp_path):
    assert "load %" in pmukit("load", "--duration=100ms").stdout
    table = pmukit("load", "--duration", "100ms", "--format", "csv").stdout.splitlines()
    assert [row["metric"] for row in csv.DictReader(table)] == ["", "load"]
    saved = tmp_path / "load.json"
    assert not pmukit("load", "--duration", "100ms", "--format", "json", "-o", saved).stdout
    assert "load" in pmukit("report", saved).stdout


@pytest.mark.parametrize("arguments, status, said", [
    ("-I 99", 2, "-I 100ms or more"),
    ("--duration 50ms", 2, "--duration 100ms or more"),
    ("-I 2s --duration 1s", 2, "shorten -I"),
    ("-C 0,8000", 2, "-C 8000: the CPU is offline"),
    ("-C first", 2, "such as 0-3,8"),
    ("--format xml", 2, "json"),
    ("sleep", 2, "pmukit stat"),
    ("--duration 100ms -o /dev/full", 3, "/dev/full"),
])
def test_bad_input_gets_one_line(arguments, status, said):
    complaint = pmukit("load", *arguments.split(), status=status).stderr
    assert said in complaint and complaint.count("\n") == 1


def test_a_pause_makes_it_suspect_and_ctrl_c_ends_it():
    with subprocess.Popen([PMUKIT, "load", "-I", "100", "--format", "json"],
                          stdout=subprocess.PIPE, text=True) as running:
        try:
            running.stdout.readline()
            running.send_signal(signal.SIGSTOP)
            pmukit("load", "--duration", "400ms")
            running.send_signal(signal.SIGCONT)
            later = (counts(records(running.stdout.readline())[0])["busy-time"] for _ in range(600))
            assert "late" in next(each for each in later if each["status"] == "suspect")["reason"]
        finally:
            running.send_signal(signal.SIGINT)
        running.stdout.read()  # A closed pipe would fail a line that is on its way.
    assert running.returncode == 0


@pytest.mark.parametrize("rows, columns, locale, bars",
                         [(24, 80, "C.UTF-8", "▁▂▃▄▅▆▇█"), (9, 50, "C", "_.:#")])
def test_the_live_graph_fits_its_terminal(rows, columns, locale, bars):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
    drawn = b""
    with subprocess.Popen([PMUKIT, "load", "--duration", "200ms"], stdout=theirs,
                          env={**os.environ, "TERM": "xterm", "LC_ALL": locale}) as running:
        os.close(theirs)
        with pytest.raises(OSError):
            while True:
                drawn += os.read(ours, 4096)
    os.close(ours)
    assert running.returncode == 0 and drawn.endswith(b"\x1b[?7h")
    empty, up, frame = re.split(r"\x1b\[(\d+)A", drawn.decode())
    assert int(up) == empty.count("\n")
    lines = re.sub(r"\x1b\[[?\d]*\w", "", frame).splitlines()
    assert len(lines) < rows and max(len(line) for line in lines if "|" in line) <= columns
    assert re.search(rf"\| +[{bars}]\|\r\n +0% +-60 s +now", "\r\n".join(lines))
    assert any(re.fullmatch(r" +all( +[\d.]+%){4}( \?)?", line) for line in lines)


@pytest.mark.parametrize("board", ["rv32", "rv64"])
def test_firmware_asleep_in_wfi_field_case_16(board, tmp_path):
    elf = firmware.build(board, tmp_path / "load.elf", "examples/load_riscv.c")
    shown = firmware.emulate(board, elf, icount="4,sleep=off")
    assert shown.count("load is above 25%") == 1
    assert re.search(r"cycles +\d", shown)  # From the collection's callback.
    assert re.search(r"load: last 30\.\d\d%", shown)
    load, = [each for each in records(shown) if each["scope"] == "load"]
    assert load["load"]["last"] == pytest.approx(30, abs=0.3)
    assert 29.9 < load["load"]["min"] < load["load"]["max"] < 31.5  # One window printed a report.
    assert load["elapsed_ns"] == pytest.approx(500e6, rel=0.01)
    assert counts(load)["busy-time"]["status"] == "ok"
    assert counts(load)["busy-time"]["value"] == pytest.approx(150e6, rel=0.03)
    (tmp_path / "uart.log").write_text(shown)
    assert re.search(r"load %.*\n.* 30\.\d", pmukit("report", tmp_path / "uart.log").stdout)


@pytest.fixture(scope="module")
def in_guest():
    watch = "pmukit load --format json"
    return guest.boot({
        "idle then busy": f"{watch} -I 500 --duration 2s & sleep 1; timeout 1 yes >/dev/null; wait",
        "text": "pmukit load --duration=100ms",
        "fed": "feed_watchdog /dev/watchdog0 1500 1500 && sleep 5",
        "taken": "feed_watchdog /dev/watchdog0 0 400 & sleep 1; "
                 "feed_watchdog /dev/watchdog0 0 0; wait",
        "denied": guest.unprivileged("feed_watchdog /dev/watchdog0 0 0"),
        "too long": "feed_watchdog /dev/watchdog0 4000000000 0; sleep 70",
        "no /proc": f"umount /proc; {watch}; status=$?; mount -t proc proc /proc; exit $status",
        "no way out": "rmmod softdog; insmod /modules/softdog.ko* nowayout=1; "
                      "feed_watchdog /dev/watchdog0 60000 0",
        "starved": "feed_watchdog /dev/watchdog0 1000 1500",
    }, files=[guest.command(), guest.program("examples/feed_watchdog.c")],
        modules=("watchdog", "softdog"), shift=4)


def test_the_guest_idle_then_busy(in_guest):
    loads = [each["load"] for each in records(in_guest["idle then busy"].stdout)]
    assert [load["last"] < 40 for load in loads] == [True, True, False, False]
    # The kernel charges a whole tick of 10 ms to whatever it finds running, such as pmukit itself.
    assert loads[1]["last"] < 5 and loads[3]["last"] == loads[3]["max"] == 100
    assert loads[3]["mean"] == pytest.approx(sum(load["last"] for load in loads) / 4, abs=0.01)
    assert in_guest["no /proc"].status == 3 and "mount /proc" in in_guest["no /proc"].stderr


def test_text_has_the_time_and_four_figures(in_guest):
    """A busy host can make the reading late, which adds a count and its reason."""
    assert re.search(r"load %.*\n *[\d.]+( +[\d.]+){4}\n", in_guest["text"].stdout)


def test_softdog_fed_survives_and_starved_resets(in_guest):
    assert in_guest["fed"] == guest.Result(0, "armed for 2000 ms\n", "")
    assert in_guest["starved"].status is None
    assert re.search("armed for 1000 ms.*softdog: Initiating system reboot",
                     in_guest["starved"].stdout, re.DOTALL)


@pytest.mark.parametrize("check, said", [
    ("taken", "open already"), ("denied", "run as root"),
    ("too long", "does not take that timeout"), ("no way out", "cannot be stopped")])
def test_softdog_refusals_name_their_cause(in_guest, check, said):
    assert in_guest[check].status is not None and said in in_guest[check].stderr
