"""Models of chips as a debug port sees them: ROM tables, cores that halt, counters and RAM.

A core runs only when told to: by run(cycles), or at `hz` cycles per second of the host's time.
These execute nothing: running_chip.py has a core that does, and pc_sampling.py a made-up program.
"""
import threading
import time

from support.debug_port import AHB_AP, APB_AP, WORD, BusFault, DebugPort, MemoryPort, Tap
from support.pc_sampling import (ARMV7_DIDR, DIDR, NEW_PLACE, OLD_PLACE, OSLAR, PMPCSR, PRSR,
                                 SCHEME_OF_PART, SCHEMES, Sampler, place_of)

RAM = 0x20000000
# Each event occurs once in this many cycles.
PERIODS = {0x11: 1, 0x08: 2, 0x04: 4, 0x06: 5, 0x12: 10, 0x03: 100, 0x10: 200, 0x01: 500}
KEY, THUMB = 0xC5ACCE55, 1 << 5


class Registers:
    """A block of storage, which is what most registers are to OpenOCD."""

    def __init__(self, words=(), size=0x1000):
        self.words, self.size = dict(words), size

    def read(self, offset):
        return self.words.get(offset, 0)

    def write(self, offset, value, lanes=WORD):
        self.words[offset] = self.words.get(offset, 0) & ~lanes | value & lanes


def identity(device_class, device_type=0, part=0):
    return {0xFF0: 0x0D, 0xFF4: device_class << 4, 0xFF8: 0x05, 0xFFC: 0xB1, 0xFCC: device_type,
            0xFE0: part & 0xFF, 0xFE4: 0xB0 | part >> 8, 0xFE8: 0x0B, 0xFD0: 4}


def rom_table(base, addresses):
    return Registers({**identity(1), **{4 * index: address - base & WORD | 3
                                        for index, address in enumerate(addresses)}})


class Bus:
    """`trouble` maps a block's base to "fault" or "zeros". `writes` lists every address written."""

    def __init__(self, blocks):
        self.blocks, self.trouble, self.writes = dict(blocks), {}, []

    def find(self, address):
        for base, block in self.blocks.items():
            if base <= address < base + block.size and self.trouble.get(base) != "fault":
                return (Registers() if self.trouble.get(base) else block), address - base
        raise BusFault

    def read(self, address):
        block, offset = self.find(address)
        return block.read(offset)

    def write(self, address, value, lanes=WORD):
        self.writes.append(address)
        block, offset = self.find(address)
        block.write(offset, value, lanes)


class Core:
    def __init__(self):
        self.cycles = self.hz = self.halts = self.cycles_in_a_halt = 0
        self.halted = self.counts_while_halted = False
        self.unit, self.program, self.sampler = None, [], Sampler(self, SCHEMES["none"])
        self.since = time.monotonic()

    def run(self, cycles):
        if self.counts_while_halted or not self.halted:
            self.unit.count(self.cycles, self.cycles + cycles)
            self.cycles += cycles

    def catch_up(self):
        now = time.monotonic()
        self.run(int((now - self.since) * self.hz))
        self.since = now

    def set_halted(self, halted):
        self.catch_up()
        self.halts += halted and not self.halted
        self.halted = halted
        if halted:
            self.run(self.cycles_in_a_halt)


class Pmu(Registers):
    """The A and R profiles' PMU, in its memory-mapped layout."""
    SETTERS, CLEARERS = (0xC00, 0xC40), {0xC20: 0xC00, 0xC60: 0xC40, 0xC80: 0xC80}

    def __init__(self, core, counters, part, v3):
        super().__init__()
        self.core, self.counters, self.v3 = core, counters, v3
        self.fixed = {**identity(9, 0x16, part), 0xE00: counters | (0xFF00 if v3 else 0xDF00)}
        self.fixed.update(core.sampler.scheme.pmu_words)
        if v3:
            self.fixed.update({0xFBC: 0x47702A16, 0xE20: sum(1 << code for code in PERIODS) | 1})
        self.locked = None  # or whether the software lock is shut
        self.reset()

    def reset(self):
        self.words = {offset: 0 for offset in (0xC00, 0xC40, 0xC80, 0xE04)}
        self.values = dict.fromkeys([*range(self.counters), 31], 0)

    def state(self):
        """Everything that a debugger must leave as it found it."""
        return {offset: value for offset, value in self.words.items() if value}, self.locked

    def add(self, counter, steps):
        if self.words[0xE04] & 1 and self.words[0xC00] >> counter & 1:
            if (self.values[counter] & WORD) + steps > WORD:
                self.words[0xC80] |= 1 << counter
            self.values[counter] += steps
            self.values[counter] &= (1 << 64) - 1 if self.v3 and counter == 31 else WORD

    def event(self, counter):
        return self.words.get(0x400 + 4 * counter, 0) & 0xFFFF

    def count(self, before, after):
        for counter in self.values:
            period = PERIODS.get(self.event(counter))
            if counter == 31:
                period = 64 if self.words[0xE04] & 8 else 1
            if period:
                self.add(counter, after // period - before // period)

    def read(self, offset):
        self.core.catch_up()
        if offset == PMPCSR:
            return self.core.sampler.read(offset)
        if offset in (PMPCSR + 4, PMPCSR + 8):
            return self.core.sampler.latched.get(offset, 0)
        if offset < 0x400:
            counter, byte = divmod(offset, 8 if self.v3 else 4)
            return self.values.get(counter, 0) >> 8 * byte & WORD
        if offset == 0xE04 and not self.v3:
            return 0x41000000 | self.counters << 11 | self.words[0xE04]
        if offset == 0xFB4:
            return {None: 0, False: 1, True: 3}[self.locked]
        return self.fixed.get(offset, self.words.get(self.CLEARERS.get(offset, offset), 0))

    def write(self, offset, value, lanes=WORD):
        self.core.catch_up()
        if offset == 0xFB0 and self.locked is not None:
            self.locked = value != KEY
        elif self.locked:
            return
        elif offset < 0x400:
            counter, byte = divmod(offset, 8 if self.v3 else 4)
            self.values[counter] = self.values[counter] & ~(WORD << 8 * byte) | value << 8 * byte
        elif offset in self.SETTERS:
            self.words[offset] |= value
        elif offset in self.CLEARERS:
            self.words[self.CLEARERS[offset]] &= ~value
        elif offset == 0xCA0:
            for counter in range(self.counters):
                if value >> counter & 1 and self.event(counter) == 0 and not self.core.halted:
                    self.add(counter, 1)
        elif offset == 0xE04:
            self.words[offset] = value & 0x79
            for counter in self.values:
                if value & (4 if counter == 31 else 2):
                    self.values[counter] = 0
        else:
            self.words[offset] = value


class DebugBlock(Registers):
    """An Armv7 core's debug registers, with the instructions that OpenOCD feeds a halted core."""
    PMU_OFFSETS = {(12, 0): 0xE04, (12, 1): 0xC00, (12, 2): 0xC20, (12, 3): 0xC80, (12, 4): 0xCA0,
                   (13, 0): 0x7C, (14, 1): 0xC40, (14, 2): 0xC60}
    # ldrb, ldrh and ldr of r1, which then add their size to r0.
    LOADS = {0xE4D01001: 1, 0xE0D010B2: 2, 0xE4901004: 4}

    def __init__(self, core, midr, memory, number=0):
        super().__init__({**identity(9, 0x15, midr >> 4 & 0xFFF), DIDR: ARMV7_DIDR, 0xD00: midr,
                          0xD28: 0x10305106, **core.sampler.scheme.debug_words})
        self.core, self.memory, self.mpidr = core, memory, 0x80000000 | number
        self.registers = [0x1000 * (number + 1) + 4 * each for each in range(16)]
        self.cpsr, self.selector = 0x1D3, 0
        self.received = self.to_send = self.repeated = None
        self.violations, self.aborted = [], False

    def fast(self):
        return self.words.get(0x88, 0) >> 20 & 3 == 2

    def read(self, offset):
        if offset == 0x88:
            return (self.words.get(0x88, 0) & 0x30EC00 | 1 << 24 | 2 | self.core.halted
                    | self.aborted << 6
                    | (self.to_send is not None) * 9 << 26 | (self.received is not None) * 9 << 27)
        if offset == 0x8C:
            value, self.to_send = self.to_send, None
            if self.fast():
                self.execute(self.repeated)
            return value or 0
        if offset in (OLD_PLACE, NEW_PLACE):
            return self.core.sampler.read(offset)
        if offset == PRSR:
            return self.core.sampler.status()
        return self.core.sampler.latched.get(offset, super().read(offset))

    def write(self, offset, value, lanes=WORD):
        if offset == 0x90:
            self.aborted = self.aborted and not value & 4
            if value & 3:
                self.set_halted(bool(value & 1))
        elif offset == OSLAR and self.core.sampler.scheme.armv8:
            self.core.sampler.os_locked = bool(value & 1)
        elif offset == 0x80:
            self.received = value
            if self.fast():
                self.execute(self.repeated)
        elif offset == 0x84 and self.fast():
            self.repeated = value
        elif offset == 0x84:
            self.execute(value)
        else:
            super().write(offset, value, lanes)

    def set_halted(self, halted):
        stopping = halted and not self.core.halted
        self.core.set_halted(halted)
        if stopping and self.core.program:
            stretch, self.registers[15] = place_of(self.core)
            self.cpsr = self.cpsr & ~THUMB | THUMB * stretch.thumb

    def take(self):
        value, self.received = self.received, None
        return value or 0

    def execute(self, opcode):
        """After a bad address the core executes nothing until the debugger clears the abort."""
        try:
            if not self.aborted:
                self.interpret(opcode)
        except BusFault:
            self.aborted = True

    def interpret(self, opcode):
        registers, number = self.registers, opcode >> 12 & 15
        if not self.core.halted:
            self.violations.append(f"{opcode:#x} on a running core")
        elif opcode & ~0xF000 == 0xEE000E15:
            self.to_send = registers[number]
        elif opcode & ~0xF000 == 0xEE100E15:
            registers[number] = self.take()
        elif opcode & 0xFF000F10 == 0xEE000F10:
            self.coprocessor(opcode, number)
        elif opcode == 0xECB05E01:  # ldc p14, c5, [r0], #4
            self.to_send = self.memory.read(registers[0])
            registers[0] += 4
        elif opcode == 0xECA05E01:  # stc
            self.memory.write(registers[0], self.take())
            registers[0] += 4
        elif size := self.LOADS.get(opcode):
            word = self.memory.read(registers[0] & ~3)
            registers[1] = word >> 8 * (registers[0] % 4) & (1 << 8 * size) - 1
            registers[0] += size
        elif opcode == 0xE1A0000F:  # mov r0, pc
            registers[0] = registers[15] + (4 if self.cpsr & THUMB else 8)
        elif opcode in (0xE1A0F000, 0xE12FFF10):  # mov pc, r0 and bx r0
            registers[15] = registers[0] & ~1
        elif opcode & ~0x400000 == 0xE10F0000:  # mrs
            registers[0] = self.cpsr
        elif opcode == 0xE12FF000:
            self.cpsr = registers[0]
        elif opcode != 0xE16FF000:  # msr spsr
            self.violations.append(f"unknown instruction {opcode:#x}")

    def coprocessor(self, opcode, number):
        crn, place, reading = opcode >> 16 & 15, (opcode & 15, opcode >> 5 & 7), opcode >> 20 & 1
        pmu, value = self.core.unit, self.registers[number]
        offsets = {**self.PMU_OFFSETS, (13, 1): 0x400 + 4 * self.selector,
                   (13, 2): 4 * self.selector}
        if crn != 9:
            value = {0: self.words[0xD00], 0xA0: self.mpidr}.get(opcode & 0xEF00EF, 0)
        elif place == (12, 5) and reading:
            value = self.selector
        elif place == (12, 5) and value < pmu.counters:
            self.selector = value
        elif place not in offsets:
            self.violations.append(f"unpredictable access {opcode:#x} with {value:#x}")
        elif reading:
            value = pmu.read(offsets[place])
        else:
            pmu.write(offsets[place], value)
        if reading:
            self.registers[number] = value


class PrivateBus(Registers):
    """A Cortex-M4's private peripherals: its debug control, and a DWT that counts cycles."""
    CTRL, CYCCNT, DHCSR, DEMCR, AIRCR = 0x1000, 0x1004, 0xEDF0, 0xEDFC, 0xED0C

    def __init__(self, core):
        super().__init__({0xED00: 0x410FC241, 0x2000: 0x260}, 0x100000)
        self.core = core
        self.reset()

    def reset(self):
        self.words.update({self.CTRL: 0x40000000, self.CYCCNT: 0})

    def state(self):
        return self.words[self.CTRL], self.words.get(self.DEMCR, 0)

    def count(self, before, after):
        if self.words[self.CTRL] & 1 and self.words.get(self.DEMCR, 0) >> 24 & 1:
            self.words[self.CYCCNT] = self.words[self.CYCCNT] + after - before & WORD

    def read(self, offset):
        self.core.catch_up()
        status = 1 << 16 | self.core.halted << 17 if offset == self.DHCSR else 0
        return super().read(offset) | status

    def write(self, offset, value, lanes=WORD):
        self.core.catch_up()
        if offset == self.DHCSR:
            self.core.set_halted(value & 3 == 3)
            value &= 0xFFFF
        elif offset == self.AIRCR and value & 4:
            self.words[self.CYCCNT] = 0  # as the firmware's start-up code would
        elif offset == self.CTRL:
            value = 0x40000000 | value & 0x7FFFFF
        super().write(offset, value, lanes)


class Chip:
    """`cores` have a `unit` each; `debug_bus` and `system_bus` lead to them and to `ram`."""

    def __init__(self):
        self.lock = threading.RLock()
        self.ram = Registers(size=0x100000)
        self.system_bus = self.debug_bus = Bus({RAM: self.ram})
        self.cores, self.taps = [], []

    @property
    def scans(self):
        return sum(tap.scans for tap in self.taps if isinstance(tap, DebugPort))

    def run(self, cycles, core=0):
        with self.lock:
            self.cores[core].run(cycles)

    def reset(self):
        with self.lock:
            for core in self.cores:
                core.unit.reset()


class CortexM4(Chip):
    """Its scan chain is an STM32F4's."""

    def __init__(self):
        super().__init__()
        core = Core()
        core.unit = self.system_bus.blocks[0xE0000000] = PrivateBus(core)
        self.cores = [core]
        self.taps = [DebugPort([MemoryPort(AHB_AP, self.system_bus, 0xE00FF000, carry=0xFFF)]),
                     Tap(5, 0x06413041)]


class ArmCluster(Chip):
    """System memory on port 0 and the debug bus on port 1, with a ROM table inside another.
    `sampling` names a scheme of pc_sampling.py, if not the one that such a core has."""

    def __init__(self, midr, counters, debug_bases, pmu_offset=None, part=0, v3=False,
                 sampling=None):
        super().__init__()
        blocks = {}
        for base in debug_bases:
            core = Core()
            core.sampler.scheme = SCHEMES[sampling or SCHEME_OF_PART.get(midr >> 4 & 0xFFF, "none")]
            core.debug_address, core.unit = base, Pmu(core, counters, part, v3)
            core.debug = blocks[base] = DebugBlock(core, midr, self.system_bus, len(self.cores))
            if v3:
                blocks[base + 0x10000] = Registers(identity(9, 0x14, part))  # its cross trigger
            if pmu_offset is not None:
                core.pmu_address = base + pmu_offset
                blocks[core.pmu_address] = core.unit
            self.cores.append(core)
        self.debug_bus = Bus({**blocks, 0x80080000: rom_table(0x80080000, blocks),
                              0x80000000: rom_table(0x80000000, [0x80002000, 0x80080000])})
        self.taps = [DebugPort([MemoryPort(AHB_AP, self.system_bus),
                                MemoryPort(APB_AP, self.debug_bus, 0x80000000)])]

    def state(self):
        """What a debugger must leave as it found it. The PC is left out if a program moves it."""
        with self.lock:
            return [{"running": not core.halted, "PMU": core.unit.state(),
                     "selector": core.debug.selector, "violations": list(core.debug.violations),
                     "registers": core.debug.registers[:15 if core.program else 16]}
                    for core in self.cores]


def cortex_r4():
    return ArmCluster(0x411FC144, 3, [0x80090000])


def cortex_r5():
    """Its PMU is reached through CP15 only."""
    return ArmCluster(0x411FC153, 3, [0x80090000])


def cortex_a9_pair():
    """Laid out as a Zynq-7000."""
    chip = ArmCluster(0x413FC090, 6, [0x80090000, 0x80092000], 0x1000, 0x9A0)
    chip.taps.insert(0, Tap(6, 0x23727093))
    return chip


def cortex_a15(sampling=None):
    return ArmCluster(0x414FC0F0, 6, [0x80090000], 0x1000, 0x9AF, sampling=sampling)


def cortex_a55():
    return ArmCluster(0x411FD050, 6, [0x80410000], 0x20000, 0xD05, v3=True)


def cortex_a53():
    return ArmCluster(0x410FD034, 6, [0x80410000], 0x20000, 0x9D3, v3=True)
