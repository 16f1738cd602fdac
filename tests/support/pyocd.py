"""Real pyOCD, as Debian packages it, in front of a RunningChip.

    with PyOcd(chip) as server:
        pmukit("stat", "--target", server.gdb_target, ...)

It halts every core as it starts, and serves each on a port of its own. Without `persist` it ends
when the client of core 0 detaches; wait_for_exit() then lets it finish with the chip.
"""
import re
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from support.debug_port import BusFault
from support.openocd import wait_for

REQUEST = struct.Struct("<?IqI")
FIRST_PORT, SW_DP_IDCODE = 3333, 0x2BA01477


class PyOcd:
    def __init__(self, chip, *options, persist=True):
        self.chip, self.options = chip, [*options, *["--persist"] * persist]

    def __enter__(self):
        ours, theirs = socket.socketpair()
        self.output = tempfile.NamedTemporaryFile("w+", errors="replace")
        with theirs:
            # With -I, this file does not hide the package of the same name.
            self.process = subprocess.Popen(
                ["timeout", "300", sys.executable, "-I", Path(__file__).with_name("pyocd_probe.py"),
                 str(theirs.fileno()), "--semihost-console", "stdx", *self.options],
                pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL, stdout=self.output,
                stderr=subprocess.STDOUT)
        self.thread = threading.Thread(target=self.serve, args=[ours], daemon=True)
        self.thread.start()

        def listening():
            assert self.process.poll() is None, self.log()
            ports = dict(re.findall(r"port (\d+) is (\d+)\n", self.log()))
            return len(ports) == len(self.chip.cores) and ports
        ports = wait_for(listening, "pyOCD to listen")
        self.gdb_targets = [f"gdb:127.0.0.1:{ports[str(FIRST_PORT + core)]}"
                            for core in range(len(ports))]
        self.gdb_target = self.gdb_targets[0]
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.wait_for_exit()
        self.output.close()

    def wait_for_exit(self):
        status = self.process.wait(60)
        self.thread.join(60)
        return status

    def log(self):
        return Path(self.output.name).read_text(errors="replace")

    def serve(self, wire):
        with wire:
            try:
                while request := wire.recv(REQUEST.size, socket.MSG_WAITALL):
                    to_access_port, address, value, count = REQUEST.unpack(request)
                    results = [self.transfer(to_access_port, address, None if value < 0 else value)
                               for _ in range(count)]
                    wire.sendall(struct.pack(f"<{count}q", *results))
            except ConnectionError:
                pass

    def transfer(self, to_access_port, address, value):
        """The result, or -1 for a fault."""
        port = self.chip.taps[0]
        if not to_access_port:
            port.access_port_registers(address, value)
            return SW_DP_IDCODE if address == 0 else port.result
        if address >> 24 >= len(port.ports):
            return 0
        try:
            return port.ports[address >> 24].access(address & 0xFF, value)
        except BusFault:
            return -1
