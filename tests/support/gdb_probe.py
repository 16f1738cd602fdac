"""A scripted GDB server: J-Link's as its users describe it, or one that pmukit does not know.

Its core runs a loop: a call at CALL to a function at ENTRY, which takes 1000 cycles and returns to
BACK. The code is in flash, so only hardware breakpoints can be set, and there are two.
"""
import re

from support import debug_chips
from support.debug_port import BusFault
from support.gdb import Packets, Server, frame

CALL, BACK, ENTRY = 0x8100, 0x8104, 0x8200
NEXT = {CALL: (ENTRY, 4), ENTRY: (BACK, 1000), BACK: (CALL, 500)}
DESCRIPTION = """<?xml version="1.0"?><target><architecture>arm</architecture>
<!-- }*#$ --><feature name="org.gnu.gdb.arm.core">%s<reg name="%s" bitsize="32"/>
<reg name="psp" bitsize="32"/></feature></target>"""
NAMES = [*(f"r{number}" for number in range(13)), "sp", "lr", "pc"]


def squeeze(text):
    """Run-length encoding, for runs of four."""
    return re.sub(r"(\w)\1\1\1", r"\1* ", text)


class Probe(Server):
    """`kind` is "j-link", "no-ack" or "plain". `chip` is from debug_chips."""

    def __init__(self, kind, chip, order="little"):
        super().__init__()
        self.kind, self.chip, self.order = kind, chip, order
        self.core = chip.cores[0]
        self.is_cortex_m = isinstance(chip, debug_chips.CortexM4)
        self.pc, self.breakpoints, self.most_breakpoints = BACK, set(), 2
        self.requests, self.meddle = [], lambda request: None
        self.cycles_per_halted_request = 0
        self.cycles_per_run = 1000
        self.program = NEXT  # from each address, the next and the cycles until then

    def serve(self, connection):
        packets, ack = Packets(connection), b"+"
        self.core.set_halted(True)
        while True:
            request = packets.read()
            self.requests.append(request)
            self.core.run(self.cycles_per_halted_request)
            if (replies := self.meddle(request)) is None:
                replies = self.answer(request)
            connection.sendall((b"" if request == "\x03" else ack) + b"".join(
                each if isinstance(each, bytes) else frame(squeeze(each)) for each in replies))
            if request == "QStartNoAckMode":
                ack = b""

    def answer(self, request):
        if request.startswith("qSupported"):
            return ["PacketSize=100;qXfer:features:read+" + ";QStartNoAckMode+" * (
                self.kind == "no-ack")]
        if found := re.fullmatch(r"qXfer:features:read:target.xml:(\w+),\w+", request):
            registers = "".join(f'<reg name="{name}" bitsize="32"/>' for name in NAMES)
            rest = (DESCRIPTION % (registers, "xPSR" if self.is_cortex_m else "cpsr"))[
                int(found[1], 16):]
            piece = re.sub(r"[}*#$]", lambda mark: "}" + chr(ord(mark[0]) ^ 0x20), rest[:100])
            return [("m" if rest[100:] else "l") + piece]
        if request.startswith("qRcmd,"):
            return self.monitor(bytes.fromhex(request[6:]).decode())
        if found := re.fullmatch(r"([mM])(\w+),(\w+):?(\w*)", request):
            return [self.memory(int(found[2], 16), int(found[3], 16), bytes.fromhex(found[4]))]
        if found := re.fullmatch(r"([zZ])(\d),(\w+),\d", request):
            return [self.breakpoint(found[1] == "Z", found[2] == "1", int(found[3], 16))]
        if request[0] == "p":
            value = {13: 0x20001000, 14: BACK | self.is_cortex_m, 15: self.pc,
                     16: 0x01000000 if self.is_cortex_m else 0x600001D3}
            return [value.get(int(request[1:], 16), 0).to_bytes(4, self.order).hex()]
        if request in ("c", "s"):
            return self.resume(request == "s")
        if request in ("\x03", "?"):
            self.core.set_halted(True)
            return ["T02"]
        if request == "D":
            self.core.set_halted(False)
        return ["OK" if request in ("D", "QStartNoAckMode") else ""]

    def resume(self, once):
        self.core.set_halted(False)
        if not once and not self.breakpoints:
            self.core.run(self.cycles_per_run)
            return []
        while True:
            self.pc, cycles = self.program[self.pc]
            self.core.run(cycles)
            if once or self.pc in self.breakpoints:
                self.core.set_halted(True)
                return ["O", "T05"]

    def breakpoint(self, insert, in_hardware, address):
        if not in_hardware or insert and len(self.breakpoints) == self.most_breakpoints:
            return "E01"
        (self.breakpoints.add if insert else self.breakpoints.discard)(address)
        return "OK"

    def memory(self, address, size, written):
        if address == CALL and not written:
            return "00f07ef8"  # bl ENTRY
        assert size == 4 and address % 4 == 0, "a register must be reached as one word"
        try:
            if written:
                self.chip.debug_bus.write(address, int.from_bytes(written, "little"))
                return "OK"
            return self.chip.debug_bus.read(address).to_bytes(4, "little").hex()
        except BusFault:
            return "E01"

    def monitor(self, command):
        found = re.fullmatch(r"cp15 (\d+)[, ]+(\d+)[, ]+0[, ]+(\d+)(?: = (0x\w+))?", command)
        if self.kind == "j-link" and command in ("go", "halt"):
            self.core.set_halted(command == "halt")
            return ["OK"]
        if self.kind == "j-link" and found:
            crn, crm, op2 = map(int, found.groups()[:3])
            debug = self.core.debug
            debug.registers[0] = int(found[4] or "0", 0)
            debug.execute(0xEE000F10 | (not found[4]) << 20 | crn << 16 | op2 << 5 | crm)
            text = f"Reading CP15 register ({crn},{crm},0,{op2} = 0x{debug.registers[0]:08X})\r\n"
            return ["OK" if found[4] else text.encode().hex()]
        if self.kind == "plain":
            return ["O" + b"Supported commands: info, reset\n".hex(), "OK"]
        return [b"Error: unrecognized command\n".hex()]
