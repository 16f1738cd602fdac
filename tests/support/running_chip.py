"""A Cortex-M chip, of one core or two, that runs real firmware behind the simulated debug port.

    chip = RunningChip(workload("-DTICKING"), cores=2)    # or any ELF: see build_for_flash()
    with openocd.running(chip) as server:                 # or PyOcd(chip), or a stand-in
        before = chip.state()
        pmukit("stat", "--target", server.gdb_target, "--elf", chip.elf, "--function", "work")
        assert chip.state() == before

Time: the cores run at `hz` cycles in each second of the host's time, whatever the load, by catching
up whenever they are looked at. With hz=0 they move only in run(cycles) and single steps. A cycle is
an instruction, skipped ones included; exceptions add none. CYCCNT stops in sleep, unless the core's
`counts_asleep` is set, and DWT_PCSR then gives the address after the WFI.

Truth to compare with: core.instructions, cycles_asleep, halts, faults, executed("function"),
register("pc"), halted, and chip.scans, the JTAG scans so far.
Trouble to stage: chip.reset(), chip.boot(elf, offset), core.halt(),
core.trouble[DWT] = "fault" or "zeros", core.irq_period = cycles (IRQ 0).

Memory: flash at 0x08000000, which ignores a debugger's writes, and RAM at 0x20000000 and at 0, so
firmware built for the board "m4" runs too. Semihosting is a server's job: without it, BKPT halts.
Not modelled: watchpoints, the DWT's 8-bit counters, the MPU, trace, and waiting in WFE.
"""
import contextlib
import ctypes
import dataclasses
import functools
import struct
import tempfile
import threading
import time
from pathlib import Path

from elftools.elf.elffile import ELFFile

from support import BUILD, ROOT, firmware
from support.debug_chips import RAM, identity, rom_table
from support.debug_port import AHB_AP, WORD, BusFault, DebugPort, MemoryPort, Tap

FLASH, SYSTEM_MEMORY, PRIVATE_BUS, ROM_TABLE = 0x08000000, 0x1FFF0000, 0xE0000000, 0xE00FF000
DWT = DWT_CTRL = 0xE0001000
CYCCNT, PCSR, FP_CTRL, FP_COMP = 0xE0001004, 0xE000101C, 0xE0002000, 0xE0002008
SCS, CPUID, AIRCR, DFSR = 0xE000E000, 0xE000ED00, 0xE000ED0C, 0xE000ED30
DHCSR, DCRSR, DCRDR, DEMCR = 0xE000EDF0, 0xE000EDF4, 0xE000EDF8, 0xE000EDFC
DEBUG_KEY, TRCENA = 0xA05F0000, 1 << 24
# Base, size and whether it is flash. The last two are for drivers that expect an STM32F4.
MEMORIES = ((FLASH, 0x100000, True), (0, 0x200000, False), (RAM, 0x40000, False),
            (SYSTEM_MEMORY, 0x10000, True), (0x40000000, 0x80000, False))
# What DCRSR selects. "masks" is CONTROL, FAULTMASK, BASEPRI and PRIMASK, from the top byte down.
SELECTORS = {**{f"r{number}": number for number in range(13)}, "sp": 13, "lr": 14, "pc": 15,
             "xpsr": 16, "msp": 17, "psp": 18, "masks": 20, "fpscr": 33,
             **{f"s{number}": 64 + number for number in range(32)}}
BUILT = tempfile.TemporaryDirectory()


@dataclasses.dataclass(frozen=True)
class Kind:
    unicorn_model: int
    cpuid: int
    dwt_ctrl: int
    fp_ctrl: int  # its revision, and the number of breakpoints in bits 7:4
    parts: tuple  # of the ROM table, the SCS, the DWT and the FPB
    mvfr: tuple = (0, 0)


KINDS = {
    "cortex-m0plus": Kind(7, 0x410CC601, 0x20000000, 0x40, (0x4C0, 8, 0xA, 0xB)),  # no CYCCNT
    "cortex-m4": Kind(9, 0x410FC241, 0x40000000, 0x260, (0x4C4, 0xC, 2, 3),
                      (0x10110021, 0x11000011)),
    "cortex-m33": Kind(11, 0x410FD214, 0x40000000, 0x10000080, (0x4C9, 0xD21, 0xD21, 0xD21),
                       (0x10110021, 0x11000011)),
}


def build_for_flash(output, *sources, board="m4", origin=FLASH, **options):
    """firmware.build(), for code at `origin` and data in RAM. The program may define main1() for
    the second core, and svc_handler, pendsv_handler, systick_handler and irq0_handler."""
    folder = ROOT / "tests" / "firmware"
    board = dataclasses.replace(
        firmware.as_board(board), ram=origin, script=folder / "cortex_m_flash.ld",
        files=f"{folder / 'cortex_m_start.S'} semihosting.c")
    return firmware.build(board, output, *sources, **options)


@functools.cache
def workload(flags="", source="cortex_m_workload.c", origin=FLASH):
    """A program of tests/firmware, built once. The default lists its flags and its lengths."""
    return build_for_flash(Path(tempfile.mkdtemp(dir=BUILT.name), "fw.elf"),
                           f"tests/firmware/{source}", origin=origin, flags=flags,
                           with_library=False)


class CoreStatus(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in (
        "instructions", "cycles_asleep", "halts", "faults", "halted", "asleep", "counts_asleep",
        "irq_period")]


@functools.cache
def simulator():
    library = ctypes.CDLL(BUILD / "simulated_cortex_m.so")
    pointer, word, long, truth = ctypes.c_void_p, ctypes.c_uint32, ctypes.c_int64, ctypes.c_bool
    for name, (result, *arguments) in {
            "chip_open": (pointer, word, word), "chip_close": (None, pointer),
            "chip_add_memory": (None, pointer, word, word, truth),
            "chip_load": (truth, pointer, word, ctypes.c_char_p, word),
            "chip_boot": (None, pointer, word), "chip_reset": (None, pointer),
            "chip_run": (None, pointer, long), "chip_core": (pointer, pointer, word),
            "chip_read": (long, pointer, word), "chip_write": (truth, pointer, word, word, word),
            "core_executions": (long, pointer, word, word), "read_selected": (word, pointer, word),
            "core_words": (ctypes.POINTER(word), pointer)}.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def status_field(name):
    def get(core):
        with core.chip.now():
            return getattr(core.status, name)

    def put(core, value):
        with core.chip.now():
            setattr(core.status, name, value)
    return property(get, put)


class Core:
    """read() and write() are the bus behind this core's access port; `writes` lists what came that
    way, as (address, value). A test's own look goes through word() and set_word()."""
    instructions, cycles_asleep, halts, faults, halted, asleep, counts_asleep, irq_period = (
        status_field(name) for name, _ in CoreStatus._fields_)

    def __init__(self, chip, number):
        self.chip, self.handle = chip, simulator().chip_core(chip.handle, number)
        self.status = CoreStatus.from_address(self.handle)
        self.words = simulator().core_words(self.handle)
        self.trouble, self.writes = {}, []
        self.registers_found, self.registers_altered = {}, {}

    def preset(self, words):
        """Sets private registers that no write can, such as CPUID."""
        for address, value in words.items():
            self.words[(address - PRIVATE_BUS) // 4] = value

    def stored(self, address):
        return self.words[(address - PRIVATE_BUS) // 4]

    def word(self, address):
        with self.chip.now():
            value = simulator().chip_read(self.handle, address)
        if value < 0:
            raise BusFault
        return value

    def set_word(self, address, value, lanes=WORD):
        with self.chip.now():
            if not simulator().chip_write(self.handle, address, value, lanes):
                raise BusFault

    def is_broken(self, address):
        trouble = self.trouble.get(address & ~0xFFF)
        if trouble == "fault":
            raise BusFault
        return trouble

    def read(self, address):
        return 0 if self.is_broken(address) else self.word(address)

    def write(self, address, value, lanes=WORD):
        self.writes.append((address, value & lanes))
        if self.is_broken(address):
            return
        with self.chip.now():
            if address == DCRSR and value >> 16 & 1 and self.halted:
                for name in (name for name in SELECTORS if SELECTORS[name] == value & 0x7F):
                    self.registers_found.setdefault(name, self.register(name))
            elif address == DHCSR and value >> 16 == DEBUG_KEY >> 16 and not value & 2:
                self.registers_altered, self.registers_found = self.altered_registers(), {}
            found = self.word(address) if address < PRIVATE_BUS else None
            self.set_word(address, value, lanes)
            if found is not None:
                self.chip.note_write(address, found, self.word(address))

    def register(self, name):
        with self.chip.now():
            return simulator().read_selected(self.handle, SELECTORS[name])

    def altered_registers(self):
        """Those that a debugger changed and had not put back when the core next ran."""
        return {**self.registers_altered,
                **{name: (found, self.register(name))
                   for name, found in self.registers_found.items() if self.register(name) != found}}

    def halt(self):
        self.set_word(DHCSR, DEBUG_KEY | 3)

    def resume(self):
        self.set_word(DHCSR, DEBUG_KEY | 1)

    def executed(self, function):
        """How many of a function's own instructions this core has executed."""
        start, size = self.chip.symbols[function], self.chip.sizes[function]
        with self.chip.now():
            return simulator().core_executions(self.handle, start, start + size)

    def breakpoints(self):
        """The FPB's comparators that are armed."""
        control = self.stored(FP_CTRL)
        comparators = [self.stored(FP_COMP + 4 * each) for each in range(control >> 4 & 15)]
        return [each for each in comparators if each & control & 1]

    def state(self):
        return {"running": not self.halted, "faults": self.faults,
                "step and mask": self.stored(DHCSR) & 0xC, "DEMCR": self.stored(DEMCR),
                "DWT_CTRL": self.stored(DWT_CTRL), "breakpoints": self.breakpoints(),
                "altered registers": self.altered_registers()}


class RunningChip:
    """Core N is behind access port N. With no `elf`, the cores spin as in a boot loader."""

    def __init__(self, elf=None, cores=1, kind="cortex-m4", hz=1_000_000, breakpoints=None,
                 cpuid=None, offset=0):
        self.lock, self.kind, self.rate, self.held = threading.RLock(), KINDS[kind], 0, False
        self.since, self.memory_written = time.monotonic(), {}
        self.handle = simulator().chip_open(cores, self.kind.unicorn_model)
        for memory in MEMORIES:
            simulator().chip_add_memory(self.handle, *memory)
        self.cores = [Core(self, number) for number in range(cores)]
        for core in self.cores:
            core.preset(self.identity(cpuid, breakpoints))
        ports = [MemoryPort(AHB_AP, core, ROM_TABLE, carry=0xFFF) for core in self.cores]
        self.taps = [DebugPort(ports), Tap(5, 0x06413041)]
        self.load(SYSTEM_MEMORY, struct.pack("<IIH", RAM + 0x400, SYSTEM_MEMORY + 9, 0xE7FE))
        self.load(0x1FFF7A22, struct.pack("<H", 1024))  # KiB of flash
        simulator().chip_boot(self.handle, SYSTEM_MEMORY)
        if elf:
            self.boot(elf, offset)
        self.hz = hz

    def __del__(self):
        simulator().chip_close(self.handle)

    def identity(self, cpuid, breakpoints):
        kind, (table, *parts) = self.kind, self.kind.parts
        blocks = {ROM_TABLE: {**rom_table(ROM_TABLE, [SCS, DWT, FP_CTRL]).words,
                              **identity(1, part=table)},
                  **{base: identity(14, part=part)
                     for base, part in zip([SCS, DWT, FP_CTRL], parts)}}
        fp_ctrl = kind.fp_ctrl if breakpoints is None else kind.fp_ctrl & ~0xF0 | breakpoints << 4
        return {**{base + offset: value for base, words in blocks.items()
                   for offset, value in words.items()},
                CPUID: cpuid or kind.cpuid, DWT_CTRL: kind.dwt_ctrl, FP_CTRL: fp_ctrl,
                0xE000EF40: kind.mvfr[0], 0xE000EF44: kind.mvfr[1],
                0xE0042000: 0x10076413}  # an STM32F407's DBGMCU_IDCODE

    @contextlib.contextmanager
    def now(self):
        """Brings the cores up to the present, and holds them there for a `with` block."""
        with self.lock:
            was_held, self.held = self.held, True
            if self.rate and not was_held:
                cycles = int((time.monotonic() - self.since) * self.rate)
                self.since += cycles / self.rate
                simulator().chip_run(self.handle, cycles)
            try:
                yield
            finally:
                self.held = was_held

    @property
    def scans(self):
        return self.taps[0].scans

    @property
    def hz(self):
        return self.rate

    @hz.setter
    def hz(self, value):
        with self.now():
            self.rate, self.since = value, time.monotonic()

    def run(self, cycles):
        with self.now():
            simulator().chip_run(self.handle, cycles)

    def load(self, address, data):
        with self.now():
            assert simulator().chip_load(self.handle, address, data, len(data)), hex(address)

    def boot(self, elf, offset=0):
        """Loads an image and starts every core on it, as a boot loader would. With `offset` it lies
        that far from where it was linked; its vectors are moved to match, but no other address."""
        with open(elf, "rb") as file, self.now():
            image = ELFFile(file)
            segments = sorted((each["p_paddr"], each.data())
                              for each in image.iter_segments("PT_LOAD") if each["p_filesz"])
            for address, data in segments:
                self.load(address + offset, data)
            self.read_symbols(image, offset)
            vectors = self.symbols.get("vectors", segments[0][0] + offset)
            for entry in range(vectors + 4, vectors + self.sizes.get("vectors", 8), 4):
                self.load(entry, struct.pack("<I", self.cores[0].word(entry) + offset))
            self.elf = elf
            simulator().chip_boot(self.handle, vectors)

    def read_symbols(self, image, offset):
        """`symbols` are where things are on the chip, with no Thumb bit."""
        self.symbols, self.sizes = {}, {}
        for symbol in image.get_section_by_name(".symtab").iter_symbols():
            address = symbol["st_value"] & ~(symbol["st_info"]["type"] == "STT_FUNC")
            self.symbols[symbol.name] = address + (offset if address < RAM else 0)
            self.sizes[symbol.name] = symbol["st_size"]

    def variable(self, name, index=0):
        return self.cores[0].word(self.symbols[name] + 4 * index)

    def set_variable(self, name, value, index=0):
        self.cores[0].set_word(self.symbols[name] + 4 * index, value)

    def reset(self):
        """A system reset, which the debug components and CYCCNT outlive."""
        with self.now():
            simulator().chip_reset(self.handle)

    def note_write(self, address, found, written):
        self.memory_written[address] = self.memory_written.get(address, [found])[0], written

    def state(self):
        """What a debugger must leave as it found it. "altered memory" has the words that it wrote
        and did not put back, as address: (found, left)."""
        with self.now():
            return {"cores": [core.state() for core in self.cores],
                    "altered memory": {address: (found, left) for address, (found, left)
                                       in self.memory_written.items() if found != left}}
