"""A running Cortex-M behind real OpenOCD and pyOCD, and behind stand-ins for the other servers."""
import os
import re
import select
import socket

import pytest

from support import counts, openocd, pmukit, records
from support.black_magic import BlackMagic
from support.doctor import findings
from support.gdb import Packets, Server, complaint, frame, start_pmukit
from support.probe_rs import ProbeRs
from support.pyocd import PyOcd
from support.running_chip import CYCCNT, DWT_CTRL, RunningChip, build_for_flash, workload
from support.servers import (SERVERS, SLOW, assert_as_found, exact, functions, left_running, stat)


@pytest.fixture(params=SERVERS)
def serve(request):
    return SERVERS[request.param]


def follow_readings(core):
    """A set that gains the core's true count of instructions whenever a server reads CYCCNT."""
    read, moments = core.read, set()

    def noting(address):
        if address == CYCCNT:
            moments.add(core.instructions)
        return read(address)
    core.read = noting
    return moments


def test_each_command_counts_and_leaves_the_chip_as_found(serve):
    chip = RunningChip(workload())
    readings = follow_readings(chip.cores[0])
    with serve(chip) as server:
        target, before = server.gdb_target, left_running(chip)
        assert functions(target, chip, "work", "conditional") == exact(work=2001, conditional=9)
        assert_as_found(server, before)

        readings.clear()
        record, = records(stat(target, "--duration", "100ms").stdout)
        cycles = counts(record)["cycles"]
        assert (record["chip"], cycles["status"]) == ("cortex-m4", "ok")
        # How much of that time the core gets depends on how soon the server resumes it.
        first, second, *_ = sorted(readings)
        assert cycles["value"] == second - first and record["elapsed_ns"] >= 100_000_000
        assert_as_found(server, before)

        table = pmukit("top", "--target", target, *SLOW, "-n", 2, "-I", 50).stdout
        assert re.search(r"cycles .*\d", table), table
        assert_as_found(server, before)

        report = pmukit("doctor", "--target", target, "--format", "json").stdout
        assert "counted" in findings(report, "ok")["self-test"]
        assert findings(report, "warning", "problem") == {}
        assert_as_found(server, before)


def test_a_stretch_of_time_is_exact(serve):
    chip = RunningChip(workload(), hz=0)
    chip.run(5000)
    core = chip.cores[0]
    with serve(chip) as server:
        process = start_pmukit("stat", "--target", server.gdb_target, "-e", "cycles", "--format",
                               "json", "--clock-hz", "1kHz")
        assert "stops the core" in process.stderr.readline()
        start = core.instructions
        openocd.wait_for(lambda: not core.halted, "the core to run")
        chip.run(123_456)
        process.terminate()
        count = counts(records(process.communicate(timeout=60)[0])[0])["cycles"]
    # probe-rs takes a step before each run.
    assert count["status"] == "ok" and 0 <= count["value"] - 123_456 <= (serve is ProbeRs)
    assert core.instructions - start >= 123_456


@pytest.fixture(scope="module")
def live_elf(tmp_path_factory):
    return build_for_flash(tmp_path_factory.mktemp("live") / "fw.elf",
                           "tests/firmware/cortex_m_live.c")


def test_the_firmware_s_own_results(serve, live_elf):
    chip = RunningChip(live_elf)
    chip.run(100_000)
    with serve(chip) as server:
        done = pmukit("stat", "--target", server.gdb_target, "--elf", live_elf, "--format", "json")
        region, = (each for each in records(done.stdout) if each["scope"] == "region")
        cycles = counts(region)["cycles"]
        assert cycles["status"] == "ok" and 2000 <= cycles["min"] == cycles["max"] <= 2004
        assert not chip.cores[0].halted


def test_the_tcl_port_waits_for_a_bootloader_too(live_elf):
    chip = RunningChip()
    with openocd.running(chip) as server:
        server.tcl("poll off")
        scans = chip.scans
        process = start_pmukit("stat", "--target", server.target, "--elf", live_elf, "--timeout",
                               "60s")
        openocd.wait_for(lambda: chip.scans > scans + 1000, "several looks at the memory")
        chip.boot(live_elf)
        assert "control" in process.communicate(timeout=90)[0] and process.returncode == 0


def test_a_handler_that_interrupts_tasks(serve):
    chip = RunningChip(workload("-DTASKS"))
    chip.cores[0].irq_period = 3001
    with serve(chip) as server:
        before = left_running(chip)
        status, samples, lowest, _ = functions(server.gdb_target, chip, "irq0_handler",
                                               calls=4)["irq0_handler"]
        assert (status, samples, lowest) == ("ok", 4, 53)
        assert_as_found(server, before)


@pytest.mark.parametrize("serve", [ProbeRs, BlackMagic])
def test_each_of_two_cores_on_one_port(serve):
    chip = RunningChip(workload(), cores=2)
    chip.run(10_000)
    with serve(chip) as server:
        before = left_running(chip)
        for core, length in enumerate([201, 401]):
            assert functions(server.gdb_target, chip, "per_core",
                             more=["--core", core]) == exact(per_core=length)
            assert_as_found(server, before)
        refusal = complaint(stat(server.gdb_target, "--core", 2, status=None))
        assert "0 to 1" in refusal or "RP2040 M4" in refusal
        assert_as_found(server, before)


def test_pyocd_without_persist_is_gone_after_one_run():
    chip = RunningChip(workload())
    with PyOcd(chip, persist=False) as server:
        assert functions(server.gdb_target, chip, "light") == exact(light=101)
        server.wait_for_exit()
        assert not chip.cores[0].halted
        assert "--persist" in complaint(stat(server.gdb_target, status=3))


class Between(Server):
    """Passes packets to a server on TCP. `meddle(request)` gives a list of packets to answer with
    in its place, or None."""

    def __init__(self, target, meddle):
        super().__init__()
        self.socket = ("127.0.0.1", int(target.rpartition(":")[2]))
        self.meddle, self.requests = meddle, []

    def serve(self, client):
        packets = Packets(client)
        with socket.create_connection(self.socket) as server:
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                ready, _, _ = select.select([client, server], [], [])
                if server in ready:
                    if not (received := server.recv(65536)):
                        return
                    client.sendall(received)
                if client in ready:
                    packets.fill()
                while found := packets.take():
                    self.requests.append(found[0])
                    if (replies := self.meddle(found[0])) is None:
                        server.sendall(found[1])
                    else:
                        client.sendall(b"".join(map(frame, replies)))


def test_an_interrupt_that_pyocd_discards_is_sent_again():
    chip = RunningChip(workload())
    with PyOcd(chip) as server, Between(server.gdb_target, None) as relay:
        relay.meddle = lambda request: [] if relay.requests[-2:] == ["c", "\x03"] else None
        before = left_running(chip)
        assert counts(records(stat(relay.target, "--duration", "10ms").stdout)[0])["cycles"][
            "status"] == "ok"
        assert relay.connections == 1 and relay.requests.count("\x03") >= 2
        assert_as_found(server, before)


def monitor_command(request):
    return bytes.fromhex(request[6:]).decode() if request.startswith("qRcmd,") else ""


def test_openocd_0_11_has_no_read_memory():
    chip = RunningChip(workload())
    with openocd.running(chip) as server, Between(server.gdb_target, None) as relay:
        relay.meddle = lambda request: (['O' + b'invalid command name\n'.hex(), "OK"]
                                        if "read_memory 0x" in monitor_command(request) else None)
        assert functions(relay.target, chip, "light", calls=2) == exact(2, light=101)
        assert any(" mdw " in monitor_command(each) for each in relay.requests)
        server.tcl("rename read_memory {}")
        assert "0.12: use its GDB port" in complaint(stat(server.target, status=3))


def test_later_openocd_renames_the_notifications():
    with openocd.cortex_r5() as server:
        server.tcl("rename tcl_notifications real; proc tcl {what state} {real $state};"
                   "proc tcl_notifications {state} {echo DEPRECATED; real $state}")
        server.chip.cores[0].hz = 1_000_000
        record, = records(stat(server.target, "--halt", "--duration", "50ms").stdout)
        assert counts(record)["cycles"]["status"] == "ok" and "DEPRECATED" not in server.log()


def test_an_interrupt_that_crosses_a_breakpoint_does_not_end_the_next_run():
    class SlowToReport(ProbeRs):
        """Reports a return only when an interrupt is on its way, and then keeps that."""
        crossings = 0

        def stopped(self, reply):
            core = self.chip.cores[0]
            if "hwbreak" in reply and core.register("pc") != self.chip.symbols["work"] and \
                    core.stored(DWT_CTRL) & 1:
                assert self.client.recv(1) == b"\x03"
                self.interrupted, self.crossings = True, self.crossings + 1
            super().stopped(reply)
    chip = RunningChip(workload())
    with SlowToReport(chip) as server:
        before = left_running(chip)
        done = pmukit("stat", "--target", server.gdb_target, "--elf", chip.elf, "--function",
                      "work", "--calls", 2, "-e", "cycles", "--format", "json", timeout=30)
        cycles = counts(records(done.stdout)[0])["cycles"]
        assert (cycles["min"], cycles["max"], server.crossings) == (2001, 2001, 2)
        assert_as_found(server, before)


def risc_v_server(version, csrs, monitor):
    """Answers as a server does whose core reads every register as 0."""
    registers = "".join(f'<reg name="x{each}" bitsize="32"/>' for each in range(32))
    registers += '<reg name="pc" bitsize="32"/>' + "".join(
        f'<reg name="{name}" bitsize="32" regnum="{65 + csr}"/>' for name, csr in csrs.items())
    description = f"l<target><architecture>riscv:rv32</architecture>{registers}</target>"

    def answer(request):
        if request == "c":
            return []
        if command := monitor_command(request):
            return [version.encode().hex()] if command == "version" else monitor(command)
        starts = {"qSupported": "PacketSize=4000;qXfer:features:read+", "qXfer": description,
                  "?": "S05", "p": "00000000", "P": "OK", "D": "OK", "\x03": "S02"}
        return [next((reply for start, reply in starts.items() if request.startswith(start)), "")]

    def converse(connection):
        packets = Packets(connection)
        while True:
            connection.sendall(b"+" + b"".join(map(frame, answer(packets.read()))))
    return Server(converse)


def test_a_csr_that_openocd_cannot_read_is_not_taken_for_zero():
    def monitor(command):
        if name := re.search(r"reg \{(\w+)\}", command):
            if "cycle" in name[1]:
                return ["O" + f"Could not read register '{name[1]}'\n".encode().hex(), "E0E"]
            return [f"{name[1]} (/32): 0x00000000\n".encode().hex()]
        return ["OK"]
    csrs = {"mstatus": 0x300, "misa": 0x301, "mcountinhibit": 0x320, "mcycle": 0xB00,
            "minstret": 0xB02, "mcycleh": 0xB80, "minstreth": 0xB82}
    with risc_v_server("Open On-Chip Debugger 0.12.0", csrs, monitor) as server:
        line = complaint(stat(server.target, "--duration", "10ms", status=3))
    assert "Could not read register 'mcycle" in line and "asleep" not in line


@pytest.mark.parametrize("version, advice", [("Supported Commands:", "use OpenOCD"),
                                             ("Open On-Chip Debugger", "riscv expose_csrs")])
def test_advice_on_a_csr_that_is_not_listed_suits_the_server(version, advice):
    with risc_v_server(version, {}, lambda command: ["OK"]) as server:
        assert advice in complaint(stat(server.target, "--duration", "10ms", status=3))


def test_black_magic_tries_jtag_too_and_quotes_a_failed_scan():
    chip = RunningChip(workload())
    with BlackMagic(chip, wiring="jtag") as probe:
        assert functions(probe.gdb_target, chip, "light") == exact(light=101)
        assert probe.resent == 0
    with BlackMagic(chip, wiring=None) as probe:
        line = complaint(stat(probe.gdb_target, status=3))
        assert "finds no target" in line and "Target voltage" in line


def test_a_serial_line_with_no_probe_on_it():
    assert "plugged in" in complaint(stat("gdb:/dev/pmukit-absent", status=3))
    assert "no serial line" in complaint(stat("gdb:/dev/null", status=2))
    ours, theirs = os.openpty()
    try:
        assert "first serial line" in complaint(
            stat(f"gdb:{os.ttyname(theirs)}", "--timeout", "2s", status=3))
    finally:
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("cpuid, found", [(0x410FC241, "is a cortex-m4"),
                                          (0x410FC271, "is a cortex-m7"),
                                          (0x631F1320, "pmukit has no name for")])
def test_another_chip_than_the_one_named_field_case_59(cpuid, found):
    with ProbeRs(RunningChip(workload())) as server:
        server.chip.cores[0].preset({0xE000ED00: cpuid})
        line = complaint(stat(server.gdb_target, "--chip", "cortex-m3", status=2))
    assert found in line and f"CPUID is {cpuid:#010x}" in line
