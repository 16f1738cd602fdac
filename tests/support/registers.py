"""Plays the hardware behind a file of registers. Run as the command that pmukit measures, it acts
between the start and the end of counting, so no test depends on timing.

    registers.py FILE STEP...      each step is NAME:ARGUMENT:..., with numbers in C's notation
"""
import mmap
import sys
import time


class Registers:
    def __init__(self, path):
        with open(path, "r+b") as file:
            self.words = memoryview(mmap.mmap(file.fileno(), 0)).cast("I")

    @staticmethod
    def ordered(value, order):
        return int.from_bytes(value.to_bytes(4, sys.byteorder), order)

    def get(self, address, order="little"):
        return self.ordered(self.words[address // 4], order)

    def put(self, address, value, order="little"):
        self.words[address // 4] = self.ordered(value % 2**32, order)

    def add(self, address, amount):
        self.put(address, self.get(address) + amount)

    def add_big(self, address, amount):
        self.put(address, self.get(address, "big") + amount, "big")

    def expect(self, address, value):
        assert self.get(address) == value, hex(self.get(address))

    def expect_big(self, address, value):
        assert self.get(address, "big") == value, hex(self.get(address, "big"))

    def dmc(self, pmu, code, amount):
        """An event of the DMC-620's clkdiv2 domain."""
        for counter in range(8):
            base = pmu + 0x10 + 0x28 * counter
            if self.get(base + 0x10) & 0x7D == code << 2 | 1:
                self.add(base + 0x20, amount)

    def polled(self, pmu):
        """Waits for a whole poll of a DMC-620, by raising counter 0's flag until it is cleared."""
        deadline = time.monotonic() + 100
        for _ in range(2):
            self.put(pmu + 8, 1)
            while self.get(pmu + 8):
                assert time.monotonic() < deadline, "no poll came"
                time.sleep(0.002)


if __name__ == "__main__":
    registers = Registers(sys.argv[1])
    for step in sys.argv[2:]:
        name, *arguments = step.split(":")
        getattr(registers, name)(*(int(argument, 0) for argument in arguments))
