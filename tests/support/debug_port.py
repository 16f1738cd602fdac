"""A simulated Arm JTAG debug port, served in OpenOCD's remote_bitbang protocol."""
import re
import socket
import threading

WORD = 0xFFFFFFFF
AHB_AP, APB_AP = 0x24770011, 0x44770002
ABORT, DPACC, APACC, IDCODE = 0x8, 0xA, 0xB, 0xE
STICKY_ERROR = 1 << 5

# The TAP controller: the next state for TMS low and high.
NEXT = {"reset": ("idle", "reset"), "idle": ("idle", "select dr"),
        "select dr": ("capture dr", "select ir"), "select ir": ("capture ir", "reset")}
for _path in ("dr", "ir"):
    for _state, _low, _high in (("capture", "shift", "exit1"), ("shift", "shift", "exit1"),
                                ("exit1", "pause", "update"), ("pause", "pause", "exit2"),
                                ("exit2", "shift", "update")):
        NEXT[f"{_state} {_path}"] = (f"{_low} {_path}", f"{_high} {_path}")
    NEXT[f"update {_path}"] = ("idle", "select dr")


class BusFault(Exception):
    pass


class MemoryPort:
    """A MEM-AP. `bus` has read(address) and write(address, value, lanes), on aligned words."""

    def __init__(self, identity, bus, rom=None, carry=0x3FF):
        self.identity, self.bus, self.carry = identity, bus, carry
        self.base = WORD if rom is None else rom | 3
        self.control, self.address = 2, 0

    def access(self, register, value=None):
        if register == 0x0C or 0x10 <= register <= 0x1C:
            return self.transfer(register, value)
        if value is not None and register == 0:
            self.control = value & ~0x20  # no packed transfers
        elif value is not None and register == 4:
            self.address = value
        return {0: self.control | 0x40, 4: self.address, 0xF8: self.base,
                0xFC: self.identity}.get(register, 0)

    def transfer(self, register, value):
        size = 1 << (self.control & 3)
        address = self.address if register == 0x0C else self.address & ~15 | register & 12
        if value is None:
            value = self.bus.read(address & ~3)
        else:
            self.bus.write(address & ~3, value, (1 << 8 * size) - 1 << 8 * (address & 3) & WORD)
        if register == 0x0C and self.control & 0x10:
            self.address = address & ~self.carry | address + size & self.carry
        return value


class Tap:
    """A TAP with only IDCODE and BYPASS, such as a chip's boundary scan."""

    def __init__(self, ir_length, idcode):
        self.ir_length, self.idcode, self.ir = ir_length, idcode, IDCODE

    def capture(self):
        return (self.idcode, 32) if self.ir == IDCODE else (0, 1)

    def update(self, value):
        pass


class DebugPort(Tap):
    """`scans` counts the JTAG scans of its data registers, which is what costs a probe time."""

    def __init__(self, ports):
        super().__init__(4, 0x4BA00477)
        self.ports = ports
        self.result = self.status = self.select = self.scans = 0

    def capture(self):
        return (self.result << 3 | 0b010, 35) if self.ir in (ABORT, DPACC, APACC) \
            else super().capture()

    def update(self, value):
        self.scans += 1
        register, data = (value & 6) << 1, None if value & 1 else value >> 3
        if self.ir == DPACC:
            self.access_port_registers(register, data)
        elif self.ir == APACC and not self.status & STICKY_ERROR:
            number, self.result = self.select >> 24, 0
            try:
                if number < len(self.ports):
                    self.result = self.ports[number].access(self.select & 0xF0 | register, data)
            except BusFault:
                self.status |= STICKY_ERROR

    def access_port_registers(self, register, data):
        if data is None:
            acknowledged = self.status | (self.status & 0x50000000) << 1
            self.result = {4: acknowledged, 8: self.select}.get(register, 0)
        elif register == 4:
            self.status = data & 0x50000001 | self.status & STICKY_ERROR & ~data
        elif register == 8:
            self.select = data


class BitbangServer:
    """Serves a scan chain, listed from TDO to TDI, on a loopback port. Holds `lock` meanwhile."""

    def __init__(self, taps, lock):
        self.taps, self.lock = taps, lock
        self.state, self.bits, self.lengths, self.length = "reset", 0, [], 1
        self.clock_high = False
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.serve, daemon=True).start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def serve(self):
        while True:
            try:
                connection, _ = self.listener.accept()
            except OSError:
                return
            with connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                try:
                    while requests := connection.recv(65536):
                        with self.lock:
                            replies = self.handle(requests)
                        connection.sendall(replies)
                except ConnectionError:
                    pass

    def handle(self, requests):
        replies = bytearray()
        # Most of the traffic is clocks in the idle state, which change nothing.
        for index, piece in enumerate(re.split(rb"(?<=04)((?:04){4,})", requests)):
            if index % 2 == 0 or self.state != "idle":
                self.play(piece, replies)
        return replies

    def play(self, requests, replies):
        for request in requests:
            if request == 82:  # R
                replies.append(48 + (self.bits & 1))
            elif 52 <= request <= 55:
                if not self.clock_high:
                    self.clock(request >> 1 & 1, request & 1)
                self.clock_high = True
            elif 48 <= request <= 51:
                self.clock_high = False

    def clock(self, tms, tdi):
        if self.state in ("shift dr", "shift ir"):
            self.bits = self.bits >> 1 | tdi << self.length - 1
        state = NEXT[self.state][tms]
        if state != self.state:
            self.state = state
            self.arrive(state)

    def arrive(self, state):
        if state == "reset":
            for tap in self.taps:
                tap.ir = IDCODE
        elif state.startswith("capture"):
            fields = [tap.capture() if state == "capture dr" else (1, tap.ir_length)
                      for tap in self.taps]
            self.lengths = [length for _, length in fields]
            self.bits = self.length = 0
            for value, length in fields:
                self.bits |= value << self.length
                self.length += length
        elif state.startswith("update"):
            bits = self.bits
            for tap, length in zip(self.taps, self.lengths):
                value, bits = bits & (1 << length) - 1, bits >> length
                if state == "update ir":
                    tap.ir = value
                else:
                    tap.update(value)
