"""Profiles, traces and the live area through a probe, as allocations fail and connections drop: the
command gives nothing false, and leaves the target as it found it."""
import contextlib
import itertools
import os
import re
import socket
import socketserver
import threading
from dataclasses import dataclass

import pytest

from support import PMUKIT, counts, firmware, openocd, pmukit, records
from support.gdb import Qemu, Relay, symbols
from support.profiles import SHARES, stacks_of
from support.releases import still_chip
from support.running_chip import DEMCR, RunningChip, workload
from support.sweeps import assert_refused, attempts, some_of
from support.traces import slices

RING_READER = 68  # the offset of the command's mark in a ring
BRIEFLY = ("--duration", "20ms")
FOLDED = ("profile", "--format", "folded", *BRIEFLY)


class TclRelay(socketserver.TCPServer):
    """To OpenOCD's Tcl port what Relay is to QEMU."""

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.requests, self.meddle = port, [], lambda request: None
        self.target = f"openocd:127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def finish_request(self, client, _):
        with socket.create_connection(("127.0.0.1", self.port)) as server, \
                contextlib.suppress(ConnectionError):
            while (request := openocd.read_message(client)) is not None:
                self.requests.append(request)
                if (verdict := self.meddle(request)) == "before":
                    return
                server.sendall(request.encode() + openocd.END)
                while (reply := openocd.read_message(server)).startswith("type "):
                    client.sendall(reply.encode() + openocd.END)
                if verdict == "after":
                    return
                client.sendall(reply.encode() + openocd.END)


@dataclass
class Scene:
    relay: object
    elf: object
    state: object  # gives what must stay the same
    arguments: tuple
    check: object  # is given the output, unless there is none

    def command(self):
        return [*self.arguments, "--target", self.relay.target, "--elf", self.elf]


@contextlib.contextmanager
def on_qemu(board, elf, arguments, check):
    rings = [address for name, address in symbols(elf).items()
             if re.match("pmk_(trace|sampler)_area", name)]
    with Qemu(board, elf=elf, running=True) as qemu, Relay(qemu) as relay:
        def state():
            with qemu.debugger() as debugger:
                return debugger.was_running, [debugger.word(at + RING_READER) for at in rings]
        yield Scene(relay, elf, state, arguments, check)


def only_functions(*names):
    def check(text):
        assert {stack.split(";")[-1] for stack in stacks_of(text)} <= {*names, "[lost]"}
    return check


def functions_of(elf):
    return only_functions(*symbols(elf))


@contextlib.contextmanager
def halting(folder, arguments=(*FOLDED, "-F", "200"), check=None):
    (folder / "main.c").write_text("__attribute__((noinline)) void spin(void) { for (;;) {} }\n"
                                   "int main(void) { spin(); return 0; }\n")
    elf = firmware.build("r5", folder / "fw.elf", folder / "main.c", with_library=False)

    def whole_stacks(text):
        assert stacks_of(text).keys() <= {"main;spin", "[lost]"}
    with on_qemu("r5", elf, arguments, check or whole_stacks) as scene:
        with scene.relay.qemu.debugger() as debugger:  # or a sample might find main() alone
            debugger.run_to(symbols(elf)["spin"])
        yield scene


def top(folder):
    def check(text):
        assert set(re.findall(r"%.* (\S+)$", text, re.M)) <= {"spin", "main", "[lost]"}
    return halting(folder, ("top", "--functions", "-F", "200", "-I", 20, "-n", 1), check)


def sampler(folder):
    elf = firmware.build("a15", folder / "fw.elf", "tests/firmware/sampled.c", flags="-DROUNDS=0")

    def check(text):
        stacks = stacks_of(text)
        lost = stacks.pop("[lost]", 0)
        assert "[outside the image]" not in stacks and lost < 10**6
        assert sum(stacks.values()) < 100 or SHARES.keys() <= stacks.keys()
    return on_qemu("a15", elf, FOLDED, check)


def live_area(folder):
    def check(text):
        first = counts(next(each for each in records(text) if each.get("name") == "first"))
        assert first["instructions"]["value"] == 2001 * first["instructions"]["samples"]
    elf = firmware.build("r5", folder / "fw.elf", "tests/firmware/live.c")
    return on_qemu("r5", elf, ("stat", "--format", "json", "--timeout", "60s"), check)


def streamed_trace(folder, arguments=BRIEFLY):
    def check(text):
        assert {each["args"]["instructions"] for each in slices(text, "inner")} <= {2001}
    elf = firmware.build("a15", folder / "fw.elf", "tests/firmware/traced.c",
                         flags="-DROUNDS=0 -DLATE=40 -DBYTES=2048")
    return on_qemu("a15", elf, ("trace", "--format", "chrome", *arguments), check)


def frozen_trace(folder):
    return streamed_trace(folder, ["--until-overrun"])


@contextlib.contextmanager
def on_openocd(chip, arguments, check):
    with openocd.running(chip) as server, TclRelay(server.port) as relay:
        yield Scene(relay, chip.elf, lambda: (chip.state(), "polling: on" in server.tcl("poll")),
                    arguments, check)


@contextlib.contextmanager
def pc_register(_):
    chip = RunningChip(workload("-DROUND=500", "shares.c"), hz=100_000)
    with on_openocd(chip, FOLDED, functions_of(chip.elf)) as scene:
        chip.cores[0].set_word(DEMCR, 0)  # OpenOCD has set TRCENA, which pmukit is to do
        yield scene


def trace_over_openocd(_):
    def check(text):
        assert [each["args"]["cycles"] for each in slices(text, "filter")] == [*[2001] * 9, 6264]
    return on_openocd(still_chip("1.1"), ("trace", "--until-overrun", "--format", "chrome"), check)


@pytest.fixture(params=[halting, sampler, pc_register, top, live_area, streamed_trace, frozen_trace,
                        trace_over_openocd])
def scene(request, tmp_path):
    with request.param(tmp_path) as made:
        yield made


def test_each_allocation_fails(scene):
    before = scene.state()
    for done in attempts([PMUKIT, *scene.command()], tries=8):
        if done.returncode != 0 and "no samples" not in done.stderr:
            assert_refused(done)
        if done.stdout:
            scene.check(done.stdout)
        assert scene.state() == before, done.args[0]


def test_each_allocation_of_libdw_fails(tmp_path):
    """libdw may then crash, and the dynamic linker may end the program with no exit handlers."""
    with halting(tmp_path) as scene:
        before = scene.state()
        for done in attempts([PMUKIT, *scene.command()], {**os.environ, "IN_LIBDW": "1"}):
            where = (done.args[0], done.stdout, done.stderr)
            assert scene.state() == before, where
            # That status is for a broken limit.
            assert done.returncode != 1 or "Sanitizer" in done.stderr, where
            if done.stdout:
                scene.check(done.stdout)


def test_each_allocation_of_attaching_to_openocd_fails():
    with trace_over_openocd(None) as scene:
        before = scene.state()
        for done in itertools.islice(attempts([PMUKIT, *scene.command()], tries=10**6), 1, 35):
            if done.returncode != 0:
                assert_refused(done)
        assert scene.state() == before


def drop_at(scene, doomed, when, before, word=""):
    """Counts only the requests that have `word` in them, and returns how many those were."""
    relay, counted = scene.relay, []

    def meddle(request):
        if word not in request:
            return None
        counted.append(request)
        return when if len(counted) == doomed else None
    relay.meddle = meddle
    done = pmukit(*scene.command(), status=None)
    where = (doomed, counted[max(doomed - 3, 0):doomed + 3], done.stderr)
    assert done.returncode == 0 or done.returncode == 3 and done.stderr, where
    if done.stdout:
        scene.check(done.stdout)
    assert scene.state() == before, where
    return len(counted)


@pytest.mark.parametrize("staged", [trace_over_openocd, pc_register])
def test_a_rings_mark_and_trcena_are_put_back_though_a_write_is_lost(staged):
    with staged(None) as scene:
        before = scene.state()
        assert drop_at(scene, 0, None, before, "write_memory") == 2
        for doomed, when in itertools.product((1, 2), ("before", "after")):
            assert drop_at(scene, doomed, when, before, "write_memory") >= doomed


@pytest.mark.parametrize("when", ["before", "after"])
def test_the_connection_drops_at_each_request(scene, when):
    relay, before = scene.relay, scene.state()
    openocd.wait_for(lambda: relay.requests.clear() or pmukit(*scene.command(), status=None).stdout,
                     "a usual run")
    for doomed in some_of(len(relay.requests), 3 if when == "before" else 4):
        drop_at(scene, doomed, when, before)
