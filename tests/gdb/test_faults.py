"""Servers that fail, connections that drop and memory that runs out, in the middle of a run."""
import signal
import socket

import pytest

from support import PMUKIT, counts, debug_chips, pmukit, records
from support.gdb import (Packets, Qemu, Relay, Server, complaint, frame, function_command,
                         start_pmukit)
from support.gdb_probe import ENTRY, Probe
from support.openocd import wait_for
from support.sweeps import EXHAUSTIVE, attempts

# Every packet takes minutes, so a usual run tries one in this many.
STRIDE = 1 if EXHAUSTIVE else 41


def failure(target, *more, status=3):
    return complaint(pmukit("stat", "--target", target, "--duration", "10ms", *more, status=status))


def test_no_server(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        line = failure(f"gdb:127.0.0.1:{unused.getsockname()[1]}")
        assert "refused" in line and "start the GDB server" in line
    assert "No such file" in failure(f"gdb:{tmp_path}/absent")
    for wrong in "gdb", "gdb:", "gdb:127.0.0.1:", "gdb:127.0.0.1:65536", "gdb:127.0.0.1:x":
        assert "HOST:PORT" in failure(wrong, status=2)
    assert "relative" in failure(f"gdb:{tmp_path}/{'x' * 200}", status=2)


def repeating(greeting=b"", reply=b""):
    def serve(connection):
        connection.sendall(greeting)
        while connection.recv(4096):
            connection.sendall(reply)
    return serve


def flooding(text):
    def serve(connection):
        while True:
            connection.sendall(text * 100)
    return serve


@pytest.mark.parametrize("serve, words", [
    (lambda connection: None, "closed the connection"),
    (repeating(), "does not answer"),
    (repeating(b"Open On-Chip Debugger\r\n> "), "does not speak"),
    (repeating(reply=b"HTTP/1.1 400 Bad Request\r\n" * 4), "does not speak"),
    (repeating(reply=b"+$OK#00"), "corrupt"),
    (repeating(reply=b"-"), "corrupt"),
    (repeating(reply=b"+" + frame("* ")), "does not speak"),
    (repeating(reply=b"+" + frame("0" + "*~" * 1000)), "does not speak"),
    (flooding(b"+"), "does not speak"),
    (flooding(frame("O41")), "does not answer"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_something_that_is_no_gdb_server(serve, words):
    with Server(serve) as server:
        assert words in failure(server.target, "--timeout", "2s")


def test_ctrl_c_ends_the_wait_for_a_silent_server():
    asked = []
    with Server(lambda connection: [asked.append(Packets(connection).read()),
                                    connection.recv(1)]) as server:
        process = start_pmukit("stat", "--target", server.target)
        wait_for(lambda: asked, "a request")
        process.send_signal(signal.SIGINT)
        assert "does not answer" in process.communicate(timeout=60)[1]
        assert process.returncode == 3


@pytest.mark.parametrize("start, replies, words", [
    ("qXfer", ["l<target><reg"], "target.xml"),
    ("qXfer", ['l<target><reg name="pc"/></target>'], "lacks its name, size"),
    ("qXfer", ['l<target><xi:include href="target.xml"/></target>'], "too many includes"),
    ("qXfer", ["m"], "does not end"),
    ("qXfer", ["l<target><architecture>mips</architecture></target>"], "'mips'"),
    ("qXfer", ["what"], "nonsense"),
    ("?", ["OK"], "nonsense"),
    ("?", ["W00"], "has ended"),
    ("p", ["12345"], "nonsense"),
    ("p", ["E01"], "cannot read register"),
    ("m", ["00112233445566778899"], "nonsense"),
    ("m", ["zzzzzzzz"], "nonsense"),
    ("M", ["E01"], "refused"),
    ("Z", ["maybe"], "nonsense"),
    ("c", ["\x1b[2Jhello"], "nonsense"),
])
def test_a_server_that_answers_wrongly(start, replies, words):
    with Probe("no-ack", debug_chips.CortexM4()) as probe:
        probe.meddle = lambda request: replies if request.startswith(start) else None
        done = pmukit("stat", "--target", probe.target, "--function", hex(ENTRY), status=3)
        assert words in complaint(done) and "\x1b" not in done.stderr


def test_a_server_that_dies_leaves_what_was_counted():
    with Qemu("r5") as qemu, Relay(qemu) as relay:
        def kill(request):
            if relay.requests.count("c") == 7:
                qemu.stop()
        relay.meddle = kill
        # At this rate no call is read on the way, which would take another continue.
        done = pmukit(*function_command(relay.target, qemu.elf, "work", "r8", 10), "--clock-hz",
                      "1kHz", status=3)
        count = counts(records(done.stdout)[0])["r8"]
        assert (count["status"], count["samples"], count["value"]) == ("ok", 3, 6003)
        assert done.stderr.count("closed the connection") == 1


def assert_no_wrong_count(done, length):
    assert done.returncode in (0, 3), done.stderr
    for record in records(done.stdout):
        for count in record["counts"]:
            assert count["status"] != "ok" or count["min"] == count["max"] == length, done.stdout


@pytest.mark.parametrize("board, flags, when, first", [
    ("r5-thumb", "", "before", 0), ("r5-thumb", "-DUSER_MODE", "after", 7),
    ("a53", "-DUSER_MODE", "before", 13), ("a53", "", "after", 19)])
def test_the_connection_drops_at_each_packet(board, flags, when, first):
    with Qemu(board, flags) as qemu, Relay(qemu) as relay:
        command = function_command(relay.target, qemu.elf, "tail_call", "instructions", 2)
        before = qemu.snapshot()
        pmukit(*command)
        packets = len(relay.requests)
        for doomed in range(first % STRIDE, packets, STRIDE):
            relay.requests.clear()
            relay.meddle = lambda request: when if len(relay.requests) == doomed + 1 else None
            done = pmukit(*command, status=None)
            assert_no_wrong_count(done, 2002)
            assert done.returncode == 0, (doomed, done.stderr)
            assert qemu.snapshot() == before, (doomed, relay.requests[doomed - 3:doomed + 1])
        qemu.assert_unharmed()


def test_the_connection_drops_at_each_packet_of_a_probe():
    with Probe("j-link", debug_chips.cortex_r5()) as probe:
        command = ["stat", "--target", probe.target, "--function", hex(ENTRY), "--calls", "2",
                   "-e", "cycles", "--format", "json"]
        before = probe.core.unit.state()
        pmukit(*command)

        def hang_up(request):
            if len(probe.requests) == doomed + 1:
                raise ConnectionError
        probe.meddle = hang_up
        for doomed in range(len(probe.requests)):
            probe.requests.clear()
            assert_no_wrong_count(pmukit(*command, status=None), 1000)
            assert (probe.core.unit.state(), probe.breakpoints) == (before, set()), doomed
            assert not probe.core.halted, (doomed, probe.requests)


def test_each_allocation_fails():
    with Qemu("r5", running=True) as qemu:
        command = function_command(qemu.target, qemu.elf, "work", "instructions,r8,r08,r008", 2)
        before = qemu.snapshot()
        statuses = []
        for done in attempts([PMUKIT, *command], tries=30):
            assert_no_wrong_count(done, 2001)
            statuses.append(done.returncode)
            assert qemu.snapshot() == before, done.args[0]
        assert 3 in statuses or statuses == [0]
        qemu.assert_unharmed()
