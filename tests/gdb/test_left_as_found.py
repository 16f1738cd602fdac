"""Signals, suspension and a second command."""
import ctypes
import os
import queue
import resource
import signal
import socket
from pathlib import Path

import pytest

from support import counts, openocd, pmukit, records
from support.black_magic import BlackMagic
from support.doctor import findings
from support.gdb import Qemu, Relay, complaint, function_command, spread, start_pmukit
from support.openocd import wait_for
from support.running_chip import DWT_CTRL, RunningChip, workload
from support.servers import SLOW, assert_as_found, left_running, stat
from support.sweeps import preloading

HARMLESS = {signal.SIGKILL, signal.SIGSTOP, signal.SIGCHLD, signal.SIGCONT, signal.SIGURG,
            signal.SIGWINCH, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU, signal.SIGPIPE,
            signal.SIGXFSZ}
ENDING = sorted(each for each in set(signal.Signals) - HARMLESS)


def with_default_signals():
    """In a process group of its own, which can be suspended, however the tests were started."""
    os.setpgid(0, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in (*ENDING, signal.SIGTSTP):
        signal.signal(number, signal.SIG_DFL)


def start(*arguments, **options):
    return start_pmukit(*arguments, preexec_fn=with_default_signals, **options)


def test_every_signal_restores_the_target_and_leaves_no_draft_field_case_54(tmp_path):
    started = queue.Queue()  # the relay may get that far before start() has returned
    with Qemu("r5", running=True) as qemu, Relay(qemu) as relay:
        before, saved = qemu.snapshot(), tmp_path / "saved.json"
        for index, number in enumerate(ENDING):
            # At one of pmukit's own instructions, so that the code is patched just then.
            def interrupt(request):
                if request == "s" and relay.requests.count("s") == 5 + index:
                    started.get(timeout=60).send_signal(number)
            relay.requests.clear()
            relay.meddle = interrupt
            process = start(*function_command(relay.target, qemu.elf, "work", "r8", 10**6),
                            "-o", saved)
            started.put(process)
            said = process.communicate(timeout=60)[1]
            is_request = number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
            assert process.returncode in ((0, 3) if is_request else (-number,)), (number, said)
            assert qemu.snapshot() == before, number
            assert list(tmp_path.iterdir()) == [saved]
        qemu.assert_unharmed()


def test_a_crash_restores_the_target_first(tmp_path):
    with Qemu("r5", running=True) as qemu:
        before = qemu.snapshot()
        process = start_pmukit("stat", "--target", qemu.target, "-e", "r8", "--clock-hz", "1kHz",
                               "-o", tmp_path / "saved", preexec_fn=with_default_signals)
        assert "stops the core" in process.stderr.readline()
        # As abort() sends it, to the thread.
        assert ctypes.CDLL(None).tgkill(process.pid, process.pid, signal.SIGABRT) == 0
        assert process.wait(60) != 0
        assert qemu.snapshot() == before and not list(tmp_path.iterdir())


@pytest.mark.parametrize("number", [signal.SIGQUIT, signal.SIGUSR1, signal.SIGRTMIN])
def test_a_command_with_no_target_removes_its_draft_too_field_case_54(tmp_path, number):
    fifo, folder = tmp_path / "input", tmp_path / "output"
    os.mkfifo(fifo)
    folder.mkdir()
    process = start_pmukit("report", fifo, "-o", folder / "report.txt", cwd=tmp_path,
                           preexec_fn=with_default_signals)
    wait_for(lambda: list(folder.iterdir()), "a draft")
    process.send_signal(number)
    assert process.wait(60) == -number and not list(folder.iterdir())


def test_a_signal_that_comes_as_the_draft_is_made_removes_it(tmp_path):
    pmukit("report", "-", "-o", tmp_path / "report.txt", status=-signal.SIGTERM,
           env={**os.environ, **preloading("signal_in_mkstemp"), "RAISE": f"{signal.SIGTERM:d}"})
    assert not list(tmp_path.iterdir())


def is_suspended(process):
    return Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[0] == "T"


@pytest.mark.parametrize("how", [["--function", "work", "--calls", 10**6], ["-I", 1]])
def test_a_suspended_pmukit_holds_no_core(how, tmp_path):
    chip = RunningChip(workload())
    core = chip.cores[0]
    # The intervals could fill a pipe.
    with BlackMagic(chip) as probe, open(tmp_path / "output", "w") as output:
        before = left_running(chip)
        process = start("stat", "--target", probe.gdb_target, "--elf", chip.elf, "-e", "cycles",
                        "--format", "json", *SLOW, *how, stdout=output)
        for _ in range(8):
            halts = core.halts
            wait_for(lambda: core.halts > halts + 8, "measuring")
            process.send_signal(signal.SIGTSTP)
            wait_for(lambda: is_suspended(process), "the suspension")
            wait_for(lambda: not core.halted, "the probe to act on the last request", 10)
            assert core.breakpoints() == []
            process.send_signal(signal.SIGCONT)
        process.terminate()
        process.communicate(timeout=60)
        found = [counts(record)["cycles"] for record in records(Path(output.name).read_text())]
        assert found and {each["status"] for each in found} == {"ok"}
        assert "-I" in how or spread(found[0])[2:] == (2001, 2001)
        assert_as_found(probe, before)


def test_a_second_command_does_not_touch_qemu_field_case_55():
    with Qemu("r5", running=True) as qemu:
        before = qemu.snapshot()
        first = start_pmukit("stat", "--target", qemu.target, "-e", "r8", "-I", 200)
        assert first.stdout.readline()
        line = complaint(pmukit("stat", "--target", qemu.target, "--duration", "10ms", status=3))
        assert f"another pmukit, process {first.pid}" in line
        first.terminate()
        assert first.wait(60) == 0 and qemu.snapshot() == before


@pytest.mark.parametrize("features", ["swbreak+", "multiprocess+"])
def test_giving_up_behind_another_debugger_leaves_the_guest_running_field_case_55(features):
    with Qemu("r5", running=True) as qemu:
        with qemu.debugger() as debugger:
            debugger.ask(f"qSupported:{features}")
        with socket.socket(socket.AF_UNIX) as other:
            other.connect(str(qemu.socket))
            other.sendall(b"$c#63")
            assert "no other debugger" in complaint(
                pmukit("stat", "--target", qemu.target, "--timeout", "2s", status=3))
        with qemu.debugger() as debugger:
            assert debugger.was_running


def test_either_port_of_openocd_refuses_a_second_command_field_case_55():
    chip = RunningChip(workload())
    with openocd.running(chip) as server:
        before = left_running(chip)
        first = start_pmukit("stat", "--target", server.target, *SLOW)
        wait_for(lambda: chip.cores[0].stored(DWT_CTRL) & 1, "counting")
        for target in server.target.replace("127.0.0.1", "localhost"), server.gdb_target:
            assert "another pmukit" in complaint(stat(target, "--duration", "10ms", status=3))
        with openocd.running(RunningChip(workload())) as other:  # whose target has the same name
            stat(other.gdb_target, "--duration", "10ms")
        first.terminate()
        assert first.wait(60) == 0
        assert_as_found(server, before)


@pytest.mark.parametrize("port, words", [("gdb_target", "breakpoints set"), ("target", "--halt")])
def test_doctor_tells_once_what_a_killed_pmukit_may_have_left(port, words):
    chip = RunningChip(workload())
    with openocd.running(chip) as server:
        target = getattr(server, port)

        def warnings():
            return findings(pmukit("doctor", "--target", target, "--format", "json").stdout,
                            "warning")
        process = start_pmukit("stat", "--target", target, *SLOW)
        wait_for(lambda: chip.cores[0].stored(DWT_CTRL) & 1, "counting")
        process.kill()
        process.wait(60)
        stat(target, "--duration", "10ms")
        said = warnings()["left-over"]
        assert "counters running" in said and words in said and "reset the target" in said
        assert warnings() == {}
