"""Real OpenOCD in front of a simulated chip.

    with zynq() as server:
        server.chip.cores[0].hz = 100_000_000   # or server.chip.run(1000), for exact counts
        pmukit("stat", "--target", server.target, ...)

Trouble to stage: server.stop() and start(), server.chip.reset(), server.tcl("halt"), and
server.chip.debug_bus.trouble[server.chip.cores[0].pmu_address] = "fault" or "zeros".
"""
import contextlib
import re
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from support import debug_chips
from support.debug_port import BitbangServer

END = b"\x1a"
ONE_PORT = ("jtag newtap sim cpu -irlen 4 -expected-id 0x4ba00477",
            "dap create sim.dap -chain-position sim.cpu")


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return found


def read_message(connection):
    """One message of the Tcl port, or None at the end of the connection."""
    message = b""
    while (byte := connection.recv(1)) != END:
        if not byte:
            return None
        message += byte
    return message.decode()


class OpenOcd:
    """Runs OpenOCD with `commands` as its configuration. With no chip they choose the adapter."""

    def __init__(self, chip, *commands):
        self.chip, self.commands = chip, commands
        self.bitbang = BitbangServer(chip.taps, chip.lock) if chip else None
        self.port, self.process, self.output = 0, None, None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        if self.bitbang:
            self.bitbang.close()

    @property
    def target(self):
        return f"openocd:127.0.0.1:{self.port}"

    @property
    def gdb_target(self):
        return self.gdb_targets[0]

    @property
    def gdb_targets(self):
        """One for each core, or each smp group, if the commands include "gdb_port 0"."""
        return [f"gdb:127.0.0.1:{port}" for port in re.findall(r"port (\d+) for gdb", self.log())]

    def log(self):
        with open(self.output.name, errors="replace") as file:
            return file.read()

    def start(self):
        """Starts it, again on the same port after stop()."""
        adapter = ["adapter driver remote_bitbang", "remote_bitbang host 127.0.0.1",
                   f"remote_bitbang port {self.bitbang.port}"] if self.bitbang else []
        commands = ["bindto 127.0.0.1", "gdb_port disabled", "telnet_port disabled",
                    f"tcl_port {self.port}", *adapter, *self.commands]
        self.output = tempfile.NamedTemporaryFile()
        self.process = subprocess.Popen(
            ["timeout", "300", "openocd", *(word for each in commands for word in ("-c", each))],
            stdin=subprocess.DEVNULL, stdout=self.output, stderr=subprocess.STDOUT)

        def listening():
            assert self.process.poll() is None, self.log()
            return re.search(r"port (\d+) for tcl", self.log())
        self.port = int(wait_for(listening, "OpenOCD to listen")[1])
        self.tcl("version")  # it answers only once it has examined the chip

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait(60)
            self.output.close()
            self.process = None

    def tcl(self, command):
        with socket.create_connection(("127.0.0.1", self.port), 60) as connection:
            connection.sendall(command.encode() + END)
            return read_message(connection)

    @contextlib.contextmanager
    def between_commands(self):
        """Keeps OpenOCD, which runs one command at a time, from being in the middle of a sample."""
        with tempfile.TemporaryDirectory() as folder:
            waiting, free = Path(folder, "waiting"), Path(folder, "free")
            holder = threading.Thread(target=self.tcl, args=[
                f"close [open {waiting} w]; while {{![file exists {free}]}} {{sleep 5 busy}}"])
            holder.start()
            try:
                wait_for(waiting.exists, "OpenOCD to be idle")
                yield
            finally:
                free.touch()
                holder.join()


def stm32f4():
    """A Cortex-M4 under OpenOCD's stock configuration."""
    return OpenOcd(debug_chips.CortexM4(), "source [find target/stm32f4x.cfg]")


def running(chip, *commands, smp=True):
    """A RunningChip, with a GDB port. One core is an STM32F4 under the stock configuration. Two,
    sim.cm0 and sim.cm1, are set up as the stock RP2350's; without `smp` each has its own port."""
    if len(chip.cores) == 1:
        return OpenOcd(chip, "gdb_port 0", "source [find target/stm32f4x.cfg]", *commands)
    cores = [f"target create sim.cm{core} cortex_m -dap sim.dap -ap-num {core} -coreid {core}"
             for core in (0, 1)]
    return OpenOcd(chip, "gdb_port 0", *ONE_PORT, "jtag newtap sim bs -irlen 5", *cores,
                   *(hardware_threads("sim.cm0", "sim.cm1") if smp else []),
                   *["target smp sim.cm0 sim.cm1"] * smp, "targets sim.cm0", *commands)


def hardware_threads(*targets):
    return [f"{target} configure -rtos hwthread" for target in targets]


def zynq():
    """Two Cortex-A9 with memory-mapped PMUs, under the stock configuration."""
    return OpenOcd(debug_chips.cortex_a9_pair(), "source [find target/zynq_7000.cfg]")


def zynq_smp(with_threads=("zynq.cpu0",)):
    """The same, with the one GDB port that `smp` gives both cores. Stock configurations such as
    the ZynqMP's give the first core "-rtos hwthread"; the Zynq's own gives it to none."""
    return OpenOcd(debug_chips.cortex_a9_pair(), "gdb_port 0", "source [find target/zynq_7000.cfg]",
                   *hardware_threads(*with_threads))


def one_core(chip, kind="cortex_a"):
    """The first core of an Armv7 ArmCluster as sim.cpu0, with no target for the debug bus."""
    return OpenOcd(chip, *ONE_PORT, f"target create sim.cpu0 {kind} -dap sim.dap")


def cortex_r5():
    """A core that must be halted for each sample."""
    return OpenOcd(debug_chips.cortex_r5(), *ONE_PORT,
                   "target create sim.r5 cortex_r4 -dap sim.dap")


def debug_bus_only(chip):
    """No target for any core: just the debug bus."""
    return OpenOcd(chip, *ONE_PORT, "target create sim.apb mem_ap -dap sim.dap -ap-num 1")
