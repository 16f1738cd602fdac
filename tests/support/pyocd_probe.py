"""Runs pyOCD's own GDB server program, with a probe whose wires lead to a simulated debug port.

Usage: pyocd_probe.py DESCRIPTOR [pyocd-gdbserver's options]. pyocd.py starts it.
"""
import os
import socket
import struct
import sys
import threading

from pyocd.core.exceptions import TransferFaultError
from pyocd.gdbserver.gdb_socket import GDBSocket
from pyocd.probe import aggregator
from pyocd.probe.debug_probe import DebugProbe
from pyocd.tools.gdb_server import GDBServerTool

WIRE = socket.socket(fileno=int(sys.argv[1]))
TURN = threading.Lock()


def transfer(to_access_port, address, value=None, count=1):
    with TURN:
        WIRE.sendall(struct.pack("<?IqI", to_access_port, address, -1 if value is None else value,
                                 count))
        results = struct.unpack(f"<{count}q", WIRE.recv(8 * count, socket.MSG_WAITALL))
    if min(results) < 0:
        raise TransferFaultError()
    return list(results)


def later(value, now):
    return value if now else lambda: value


class SimulatedProbe(DebugProbe):
    vendor_name = product_name = unique_id = "simulated"
    wire_protocol, is_open = DebugProbe.Protocol.SWD, True
    supported_wire_protocols = [DebugProbe.Protocol.DEFAULT, DebugProbe.Protocol.SWD]
    open = close = connect = disconnect = set_clock = flush = swj_sequence = lambda *_: None

    @classmethod
    def get_all_connected_probes(cls):
        return [cls()]

    def read_dp(self, address, now=True):
        return later(transfer(False, address)[0], now)

    def write_dp(self, address, value):
        transfer(False, address, value)

    def read_ap(self, address, now=True):
        return later(transfer(True, address)[0], now)

    def write_ap(self, address, value):
        self.access_port = address & 0xFF000000
        transfer(True, address, value)

    # pyOCD 0.13 leaves the port's number out of block transfers, and so would find no second core.
    def read_ap_multiple(self, address, count=1, now=True):
        return later(transfer(True, self.access_port | address, count=count), now)

    def write_ap_multiple(self, address, values):
        for value in values:
            self.write_ap(self.access_port | address, value)


def listen_on_any_port(self, listen=GDBSocket.init):
    """The system chooses each port, which is kept when pyOCD listens again after a client."""
    if self.s is None and not hasattr(self, "asked_for"):
        self.asked_for, self.port = self.port, 0
        listen(self)
        self.port = self.s.getsockname()[1]
        os.write(1, f"port {self.asked_for} is {self.port}\n".encode())
    listen(self)


aggregator.PROBE_CLASSES[:] = [SimulatedProbe]
GDBSocket.init = listen_on_any_port
threading.Thread.isAlive = threading.Thread.is_alive  # Python 3.9 dropped the name that it uses
sys.exit(GDBServerTool().run(sys.argv[2:]))
