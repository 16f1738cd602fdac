"""The PC sample registers of the A and R profiles, for the cores of debug_chips.

    core.program = [Stretch(0x8000, 0x40, cycles=300), Stretch(0x9000, 0x20, 100, thumb=True)]
    core.hz = 100_000_000             # or core.sampler.cycles_per_sample = 37, to be repeatable
    ...
    core.sampler.samples              # the true address behind each read; None for all ones

The core goes round its program for ever. Trouble to stage on an Armv8 core: `powered`,
`double_locked` and `os_locked`, of its sampler. A read then fails, and is listed in
core.debug.violations, as is one of a sample register that the core lacks.
"""
from dataclasses import dataclass, field

from support.debug_port import WORD, BusFault

OLD_PLACE, NEW_PLACE, PMPCSR = 0x084, 0x0A0, 0x200
DIDR, OSLAR, PRSR, DEVARCH, DEVID1, DEVID = 0, 0x300, 0x314, 0xFBC, 0xFC4, 0xFC8
ARMV7_DIDR, HAS_OLD_PLACE, HAS_DEVID = 0x35140000, 1 << 13, 1 << 15


@dataclass(frozen=True)
class Stretch:
    """Code that runs for `cycles`, one instruction in each, starting again at its end."""
    start: int
    size: int
    cycles: int
    thumb: bool = False
    level: int = 1
    secure: bool = False
    context: int = 0
    prohibited: bool = False


@dataclass(frozen=True)
class Scheme:
    places: tuple = ()
    debug_words: dict = field(default_factory=dict)  # those that tell a debugger of it
    pmu_words: dict = field(default_factory=dict)
    adds_offset: bool = False
    branch_targets_only: bool = False
    armv8: bool = False


SCHEMES = {
    "none": Scheme(),
    "old place": Scheme((OLD_PLACE,), {DIDR: ARMV7_DIDR | HAS_OLD_PLACE}, adds_offset=True),
    "cortex-a9": Scheme((OLD_PLACE,), {DIDR: ARMV7_DIDR | HAS_OLD_PLACE}, branch_targets_only=True),
    "both places": Scheme((OLD_PLACE, NEW_PLACE),
                          {DIDR: ARMV7_DIDR | HAS_OLD_PLACE | HAS_DEVID, DEVID: 3},
                          adds_offset=True),
    "new place, no offset": Scheme((NEW_PLACE,),
                                   {DIDR: ARMV7_DIDR | HAS_DEVID, DEVID: 3, DEVID1: 1}),
    "edpcsr": Scheme((NEW_PLACE,), {DEVARCH: 0x47706A15, DEVID: 3, DEVID1: 2}, armv8=True),
    "pmpcsr": Scheme((PMPCSR,), {DEVARCH: 0x47708A15}, pmu_words={DEVID: 1}, armv8=True),
}
# By the part number in MIDR: the R8, A9, A15, A53 and A55.
SCHEME_OF_PART = {0xC18: "old place", 0xC09: "cortex-a9", 0xC0F: "both places", 0xD03: "edpcsr",
                  0xD05: "pmpcsr"}


def place_of(core):
    """The stretch that a core is in, and its address."""
    cycle = core.cycles % sum(stretch.cycles for stretch in core.program)
    for stretch in core.program:
        if cycle < stretch.cycles:
            return stretch, stretch.start + cycle * (2 if stretch.thumb else 4) % stretch.size
        cycle -= stretch.cycles


class Sampler:
    def __init__(self, core, scheme):
        self.core, self.scheme = core, scheme
        self.powered, self.double_locked, self.os_locked = True, False, False
        self.samples, self.cycles_per_sample, self.latched = [], 0, {}

    def status(self):
        return self.powered | self.core.halted << 4 | self.os_locked << 5 | self.double_locked << 6

    def read(self, place):
        if place not in self.scheme.places:
            self.core.debug.violations.append(f"no sample register at {place:#x}")
            return 0
        if not self.powered or self.double_locked or self.os_locked:
            self.core.debug.violations.append("a sample that could hang the bus")
            raise BusFault
        assert self.core.program, "the core needs a program to be sampled"
        self.core.catch_up()
        self.core.run(self.cycles_per_sample)
        stretch, address = place_of(self.core)
        if self.core.halted or stretch.prohibited or self.scheme.armv8 and not self.samples:
            self.samples.append(None)
            return WORD
        if self.scheme.branch_targets_only:
            address = stretch.start
        self.samples.append(address)
        self.latch(place, stretch, address >> 32)
        if self.scheme.armv8:
            return address & WORD
        return address + self.scheme.adds_offset * (4 if stretch.thumb else 8) | stretch.thumb

    def latch(self, place, stretch, high):
        normal = (not stretch.secure) << 31
        if place == PMPCSR:
            self.latched = {0x204: normal | stretch.level << 29 | high & 0xFFFFFF,
                            0x208: stretch.context}
        elif NEW_PLACE in self.scheme.places:
            level = {2: 1 << 30, 3: 1 << 29}.get(stretch.level, 0)
            self.latched = {0xA4: stretch.context, 0xA8: normal | level | bool(high) << 28,
                            0xAC: high}
