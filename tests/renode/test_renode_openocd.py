"""The whole chain: pmukit, real OpenOCD, the simulated debug port, and Renode's cores behind it.

Renode runs only when told, for a known number of instructions, each of one cycle.
"""
import re
import struct

from support import counts, debug_chips, openocd, pmukit, records, renode
from support.debug_chips import PrivateBus
from support.watching import Watching

MILLISECOND = renode.INSTRUCTIONS_PER_SECOND // 1000


class RenodeBlock:
    """Registers or memory of the emulated machine."""

    def __init__(self, machine, base, size=0x1000):
        self.machine, self.base, self.size = machine, base, size

    def read(self, offset):
        return self.machine.number(f"sysbus ReadDoubleWord {self.base + offset:#x}")

    def write(self, offset, value, _=None):
        self.machine.monitor(f"sysbus WriteDoubleWord {self.base + offset:#x} {value:#x}")


class RenodeRam(RenodeBlock):
    """Read a page at a time. The core runs for a while after each write, and only then."""

    def __init__(self, machine):
        super().__init__(machine, 0, 0x400000)
        self.pages = {}

    def read(self, offset):
        page, within = divmod(offset, 1024)
        if page not in self.pages:
            dump = self.machine.monitor(f"sysbus ReadBytes {page * 1024} 1024")
            self.pages[page] = bytes.fromhex("".join(re.findall(r"0x(\w\w),", dump)))
        return struct.unpack_from("<I", self.pages[page], within)[0]

    def write(self, offset, value, _=None):
        super().write(offset, value)
        self.machine.run_for(0.003)
        self.pages.clear()


def run_for(machine, server, milliseconds):
    """Returns Renode's own count of the instructions that it ran."""
    before = machine.number("cpu ExecutedInstructions")
    with server.between_commands():
        machine.run_for(milliseconds / 1000)
    return machine.number("cpu ExecutedInstructions") - before


def spinner(platform, folder):
    """Renode would take an empty loop for sleep."""
    (folder / "spin.c").write_text(
        "int main(void) { for (volatile int spins = 0;; spins++); }\n")
    return renode.build(platform, folder / "spin.elf", folder / "spin.c", with_library=False)


def test_an_r5s_mapped_pmu_is_found_unlocked_and_counts_exactly(tmp_path):
    chip = debug_chips.ArmCluster(0x411FC153, 3, [0x80090000], 0x1000)
    with renode.Renode("r5", spinner("r5", tmp_path)) as machine:
        pmu = chip.debug_bus.blocks[0x80091000] = RenodeBlock(machine, renode.PMU_ADDRESS)
        found = [pmu.read(offset) for offset in (0xC00, 0xE04, 0xFB4)]
        assert found[2] == 3, "the software lock starts shut"
        with openocd.OpenOcd(chip, *openocd.ONE_PORT, "target create r5 cortex_r4 -dap sim.dap") \
                as server, Watching(server.target, "-e", "cycles,instructions,l1d-misses") as watch:
            assert run_for(machine, server, 10) == 10 * MILLISECOND
            machine.monitor("cpu.pmu BroadcastEvent 3 77")
            watch.settle()
            watch.finish()
        assert [pmu.read(offset) for offset in (0xC00, 0xE04, 0xFB4)] == found
    assert [watch.total(event) for event in ("cycles", "instructions", "l1d-misses")] == [
        10 * MILLISECOND, 10 * MILLISECOND, 77]
    assert (watch.records[0]["chip"], chip.cores[0].halts) == ("cortex-r5", 0)


def stm32_around(machine):
    """Renode has no debug registers, so those stay simulated; the DWT and the RAM are its own."""
    server = openocd.stm32f4()
    bus = server.chip.system_bus
    bus.blocks = {0: RenodeRam(machine), 0xE0001000: RenodeBlock(machine, 0xE0001000, 8),
                  **bus.blocks}
    return server


def test_an_m4s_cycle_counter_counts_exactly(tmp_path):
    with renode.Renode("m4", spinner("m4", tmp_path)) as machine:
        with stm32_around(machine) as server, Watching(server.target) as watch:
            assert run_for(machine, server, 10) == 10 * MILLISECOND
            watch.settle()
            watch.finish()
        assert machine.number(f"sysbus ReadDoubleWord {0xE0000000 + PrivateBus.CTRL:#x}") & 1 == 0
    assert watch.total("cycles") == 10 * MILLISECOND


def test_an_m4s_regions_are_read_from_its_ram_with_no_halt(tmp_path):
    elf = renode.build("m4", tmp_path / "live.elf", "tests/firmware/live.c",
                       flags="'-DEVENTS=\"cycles\"'")
    with renode.Renode("m4", elf) as machine, stm32_around(machine) as server:
        machine.run_for(0.002)
        found = records(pmukit("stat", "--target", server.target, "--elf", elf, "--format",
                               "json").stdout)
        assert server.chip.cores[0].halts == 0
    first, = (counts(each)["cycles"] for each in found if each.get("name") == "first")
    # One of Renode's time slices that ends within an edge moves that reading by a few cycles.
    # An error of the library's would be in every pass, and so move the mean by a whole cycle.
    assert first["status"] == "ok" and 2001 - 8 <= first["min"] <= first["max"] <= 2001 + 8
    assert abs(first["value"] / first["samples"] - 2001) < 0.25
