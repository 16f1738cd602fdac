"""What the stand-ins for probe-rs and the Black Magic Probe share: the work that any probe does on
a RunningChip's core, all of it through the debugger's bus, and the pieces of GDB's protocol."""
import re

from support.running_chip import (DCRDR, DCRSR, DEBUG_KEY, DFSR, DHCSR, FLASH, FP_COMP, FP_CTRL,
                                  RAM, SELECTORS)

C_DEBUGEN, C_HALT, C_STEP, C_MASKINTS, S_HALT = 1, 2, 4, 8, 1 << 17
HALTED, BKPT, VCATCH = 1, 2, 8  # in DFSR
GENERAL = [*(f"r{number}" for number in range(13)), "sp", "lr", "pc"]
MEMORY_MAP = (f'<memory-map><memory type="ram" start="{RAM:#x}" length="0x40000"/>'
              f'<memory type="flash" start="{FLASH:#x}" length="0x100000">'
              '<property name="blocksize">0x4000</property></memory></memory-map>')


class DebuggedCore:
    def __init__(self, core):
        self.read, self.write = core.read, core.write
        self.has_fpu = core.chip.kind.mvfr[0] != 0
        control = self.read(FP_CTRL)
        self.comparators, self.any_address = control >> 4 & 15, control >> 28 != 0

    def control(self, bits):
        self.write(DHCSR, DEBUG_KEY | bits)

    def is_halted(self):
        return bool(self.read(DHCSR) & S_HALT)

    def take_reasons(self):
        reasons = self.read(DFSR)
        self.write(DFSR, reasons)
        return reasons

    def register(self, name):
        self.write(DCRSR, SELECTORS[name])
        return self.read(DCRDR)

    def set_register(self, name, value):
        self.write(DCRDR, value)
        self.write(DCRSR, 1 << 16 | SELECTORS[name])

    def registers(self, names):
        return b"".join(self.register(name).to_bytes(4, "little") for name in names)

    def set_registers(self, names, data):
        for name, at in zip(names, range(0, len(data), 4)):
            self.set_register(name, int.from_bytes(data[at:at + 4], "little"))

    def load(self, address, size):
        words = b"".join(self.read(at).to_bytes(4, "little")
                         for at in range(address & ~3, address + size, 4))
        return words[address % 4:][:size]

    def store(self, address, data, width):
        for at in range(0, len(data), width):
            shift = 8 * ((address + at) % 4)
            self.write(address + at & ~3, int.from_bytes(data[at:at + width], "little") << shift,
                       (1 << 8 * width) - 1 << shift)

    def skip_bkpt(self):
        pc = self.register("pc")
        if self.load(pc + 1, 1) == b"\xbe":
            self.set_register("pc", pc + 2)

    def enable_breakpoints(self, enabled):
        self.write(FP_CTRL, 2 | enabled)

    def set_comparator(self, slot, address):
        """None clears it. The older kind of FPB has no room for an address's top three bits."""
        if address is not None and not self.any_address:
            address = address & 0x1FFFFFFC | 1 << 30 + (address >> 1 & 1)
        self.write(FP_COMP + 4 * slot, 0 if address is None else address | 1)

    def clear_comparators(self):
        for slot in range(self.comparators):
            self.set_comparator(slot, None)


class Commands:
    """A table from a request's pattern to the method that answers it, which gets its groups."""

    def __init__(self):
        self.rows = []

    def __call__(self, pattern):
        def add(method):
            self.rows.append((re.compile(pattern, re.DOTALL), method))
            return method
        return add

    def answer(self, server, request):
        for pattern, method in self.rows:
            if found := pattern.fullmatch(request):
                return method(server, *found.groups())
        return ""


def written_bytes(kind, text):
    """The data of an M or an X packet."""
    if kind == "M":
        return bytes.fromhex(text)
    return re.sub(r"(?s)}(.)", lambda found: chr(ord(found[1]) ^ 0x20), text).encode("latin-1")


def piece_of(document, offset, length):
    """Both servers end a document with a reply of its own, never with its last piece."""
    piece = document[int(offset, 16):][:int(length, 16)]
    return "m" + piece if piece else "l"
