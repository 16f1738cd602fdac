"""The stand-ins for probe-rs and the Black Magic Probe, as GDB sees them. pmukit plays no part."""
import contextlib
import os
import select
import socket
import tty

import pytest

from support.black_magic import BlackMagic
from support.gdb import Packets, connect, frame, real_gdb
from support.openocd import wait_for
from support.probe_rs import ProbeRs
from support.running_chip import CYCCNT, DEMCR, DWT_CTRL, TRCENA, RunningChip, workload

CYCLES = f"*(unsigned *){CYCCNT:#x}"
TIME_WORK = ["set mem inaccessible-by-default off", f"set *(unsigned *){DEMCR:#x} |= {TRCENA}",
             f"set *(unsigned *){DWT_CTRL:#x} = 1", "break *work", "continue", "delete",
             f"set $began = {CYCLES}", "stepi", "tbreak *((int)$lr & ~1)", "continue",
             f'printf "took %u\\n", {CYCLES} - $began', "backtrace",
             'printf "sp %u, psr %u\\n", $sp, $xpsr']


def running_chip(**options):
    chip = RunningChip(workload(), **options)
    chip.run(10_000)
    return chip


class Line:
    """A serial port, with as much of a socket's interface as Packets needs."""

    def __init__(self, target):
        self.descriptor = os.open(target.removeprefix("gdb:"), os.O_RDWR | os.O_NOCTTY)
        tty.setraw(self.descriptor)

    def close(self):
        os.close(self.descriptor)

    def sendall(self, data):
        os.write(self.descriptor, data)

    def recv(self, size):
        assert select.select([self.descriptor], [], [], 60)[0]
        return os.read(self.descriptor, size)


@contextlib.contextmanager
def client(server):
    """For what GDB would never send. Gives ask(*requests), which returns the last one's reply."""
    opened = Line(server.gdb_target) if isinstance(server, BlackMagic) else connect(server.path)
    with contextlib.closing(opened) as connection:
        packets = Packets(connection)

        def ask(*requests, wait=True):
            for request in requests:
                connection.sendall(b"\3" if request == "\3" else frame(request))
            while wait and (reply := packets.read())[:1] == "O" and reply != "OK":
                pass
            return reply if wait else None
        assert ask("QStartNoAckMode") == "OK"
        yield ask
    server.wait_until_idle()


def test_gdb_times_a_call_through_probe_rs_and_detaching_leaves_the_core_halted():
    chip = running_chip()
    with ProbeRs(chip) as server:
        said = real_gdb(server.gdb_target, *TIME_WORK, "monitor halt", "detach", elf=chip.elf)
        server.wait_until_idle()
    core = chip.cores[0]
    assert "took 2001" in said and "task_a" in said and "Supported Commands" in said, said
    assert f"sp {core.register('sp')}, psr {core.register('xpsr')}" in said
    assert core.halted and server.died is None
    assert [value for address, value in core.writes if address == DWT_CTRL] == [1, 0, 0, 0]


def test_probe_rs_shows_cores_as_threads():
    chip = running_chip(cores=2)
    with ProbeRs(chip) as server:
        said = real_gdb(server.gdb_target, "thread apply all -ascending print/x $sp", "detach",
                        elf=chip.elf)
    for number, core in enumerate(chip.cores, 1):
        assert f"${number} = {core.register('sp'):#x}" in said, said


def test_probe_rs_survives_a_detach_after_continuing_but_not_a_bare_close():
    chip = running_chip()
    core = chip.cores[0]
    core.set_word(DEMCR, TRCENA)
    with ProbeRs(chip) as server:
        with client(server) as ask:
            assert ask("c", "D") == "OK"
        assert (server.died, core.halted, core.word(DEMCR)) == (None, False, TRCENA)
        with client(server) as ask:
            ask("c", wait=False)
        assert "without detaching" in server.died
        assert (core.halted, core.word(DEMCR)) == (False, 0)
        with socket.socket(socket.AF_UNIX) as late, pytest.raises(ConnectionRefusedError):
            late.connect(server.path)


def test_probe_rs_keeps_a_needless_interrupt_for_the_next_resume():
    chip = running_chip()
    with ProbeRs(chip) as server, client(server) as ask:
        assert ask("\3", "c") == "S02" and not chip.cores[0].halted
        with pytest.raises(ConnectionError):
            ask("g")
    assert "not halted" in server.died


def test_one_breakpoint_too_many_ends_probe_rs():
    chip = running_chip(breakpoints=2)
    with ProbeRs(chip) as server, client(server) as ask:
        assert [ask("Z1,8000000,2"), ask("Z1,8000004,2")] == ["OK", "OK"]
        with pytest.raises(ConnectionError):
            ask("Z1,8000008,2")
    assert "no hardware breakpoint is free" in server.died
    assert chip.cores[0].breakpoints() == []


def test_gdb_scans_attaches_and_times_a_call_through_the_black_magic_probe():
    chip = running_chip()
    before = chip.state()["cores"][0]
    with BlackMagic(chip) as probe:
        said = real_gdb(probe.gdb_target, "attach 1", "monitor jtag_scan", "monitor swd_scan",
                        "attach 1", *TIME_WORK, f"set *(unsigned *){DWT_CTRL:#x} = 0", "detach",
                        elf=chip.elf)
        probe.wait_until_idle()
    for expected in ("Attaching to Remote target failed", "JTAG device scan failed!",
                     " 1      STM32F40x M4", "took 2001", "task_a"):
        assert expected in said, said
    assert chip.state()["cores"] == [before] and probe.resent == 0


def test_the_black_magic_probe_reaches_the_second_core_and_leaves_the_first_catching():
    chip = running_chip(cores=2)
    with BlackMagic(chip, wiring="jtag") as probe:
        said = real_gdb(probe.gdb_target, "monitor auto_scan", "attach 2", "break *per_core",
                        "continue", "print $r0", "detach", elf=chip.elf)
        probe.wait_until_idle()
    assert "$1 = 200" in said, said
    assert [core.word(DEMCR) for core in chip.cores] == [0x01000401, 0]


def test_the_black_magic_probes_habits():
    chip = running_chip()
    core = chip.cores[0]
    with BlackMagic(chip) as probe:
        with client(probe) as ask:
            assert [ask(each) for each in ("?", "g", "qXfer:features:read:target.xml:0,100")] == [
                "W00", "EFF", "E01"]
            assert ask("qRcmd," + b"swd".hex()) == "OK" and not core.halted
            assert ask("vAttach;1") == "T05thread:1;" and core.halted
            assert (ask("p10"), ask("p19")) == (ask("g")[128:136], "00000000")
            assert ask("m20000000,201") == "E02"
            assert ask("c", "D", "\3") == "T02thread:1;" and "D" not in probe.requests
            assert ask("Z1,8000000,2") == "OK"
            ask("c", wait=False)
            wait_for(lambda: not core.halted, "the core to run")
        assert (core.halted, core.breakpoints(), core.word(DEMCR)) == (False, [], 0)
        with client(probe) as ask:
            assert ask("vAttach;1") == "T05thread:1;"  # the scan is remembered
        assert not core.halted
