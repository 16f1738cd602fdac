"""Profiles by the PC sample register, through real OpenOCD."""
import collections
import re

import pytest

from support import debug_chips, openocd, pmukit, run
from support.pc_sampling import Stretch
from support.profiles import SHARES, assert_self_shares, at_least, gather_stacks, profile
from support.running_chip import DEMCR, DWT, RunningChip, workload

BRIEF = "300ms"
FAST = ("-F", "20kHz")


def refusal(server, elf, status=2):
    return pmukit("profile", "--target", server.target, "--elf", elf, "--duration", "1s",
                  status=status).stderr


def test_shares_of_a_workload_in_step_with_the_period():
    """A round takes exactly the mean pause between samples. It is no whole fraction of the
    host's scheduler tick, on which a busy host runs the simulated chip."""
    chip = RunningChip(workload("-DROUND=500", "shares.c"), hz=500 * 777)
    with openocd.running(chip) as server:
        before, halts = chip.state(), chip.cores[0].halts
        stacks = gather_stacks(at_least(1630), server.target, chip.elf, "-F", "777")
        assert (chip.state(), chip.cores[0].halts) == (before, halts)
        assert "polling: on" in server.tcl("poll")
    assert_self_shares(stacks, SHARES)


def test_the_core_that_was_asked_for():
    chip = RunningChip(workload(), cores=2, hz=200_000)
    with openocd.running(chip, smp=False) as server:
        server.tcl("targets sim.cm0; halt")
        halted, running = (gather_stacks(at_least(50), server.target, chip.elf, "--core", core,
                                         seconds=BRIEF) for core in (0, 1))
        assert chip.cores[0].halted
    assert set(halted) == {"[halted]"} and running["work"] > 0 and "[halted]" not in running


def test_a_sleeping_core_and_a_dwt_that_is_switched_off():
    chip = RunningChip(workload("-DSLEEPY -DTICKING"), hz=500_000)
    core = chip.cores[0]
    with openocd.running(chip) as server:
        core.set_word(DEMCR, 0)
        before = chip.state()
        stacks = gather_stacks(at_least(490), server.target, chip.elf, seconds=BRIEF)
        assert chip.state() == before
    assert_self_shares(stacks, {"[asleep]": 100 / (1 + core.instructions / core.cycles_asleep)})


def test_a_cortex_m_without_the_register_and_another_build_are_refused():
    chip = RunningChip(workload())
    with openocd.running(chip) as server:
        assert "does not match" in refusal(server, workload("-DTASKS"))
        chip.cores[0].trouble[DWT] = "zeros"
        assert "this cortex-m4 was built without a PC sample register" in refusal(server, chip.elf)


def small_functions(folder, compiler, start, thumb=False):
    """An image whose functions are too short for an error of one instruction to go unnoticed."""
    state = ".thumb" if thumb else ""
    (folder / "code.s").write_text(f"{state}\n" + "".join(
        f".type f{number}, %function; .size f{number}, 4; f{number}: .skip 4\n"
        for number in range(8)))
    run(compiler, "-nostdlib", "-static", f"-Wl,-Ttext={start:#x},-e0,--build-id=none",
        folder / "code.s", "-o", folder / "fw.elf")
    return folder / "fw.elf"


def names_of(addresses, start):
    return collections.Counter("[lost]" if each is None else f"f{(each - start) // 4}"
                               for each in addresses)


ARM, AARCH64, KERNEL = "arm-none-eabi-gcc", "aarch64-linux-gnu-gcc", 0xFFFF800010000000
CORES = {
    "a9": (openocd.zynq, ARM, 0x8000),
    "a15": (lambda: openocd.one_core(debug_chips.cortex_a15()), ARM, 0x8000),
    "old place": (lambda: openocd.one_core(debug_chips.cortex_a15("old place")), ARM, 0x8000),
    "no offset": (lambda: openocd.debug_bus_only(debug_chips.cortex_a15("new place, no offset")),
                  ARM, 0x8000),
    "a53": (lambda: openocd.debug_bus_only(debug_chips.cortex_a53()), AARCH64, KERNEL),
    "a55": (lambda: openocd.debug_bus_only(debug_chips.cortex_a55()), AARCH64, KERNEL)}


@pytest.mark.parametrize("kind, thumb", [*((kind, False) for kind in CORES), ("a15", True),
                                         ("a9", True)])
def test_every_sample_of_a_cortex_a_is_where_the_core_was(tmp_path, kind, thumb):
    serve, compiler, start = CORES[kind]
    elf = small_functions(tmp_path, compiler, start, thumb)
    with serve() as server:
        core = server.chip.cores[0]
        core.program = [Stretch(start, 12, 30, thumb), Stretch(start + 20, 8, 10, thumb, level=2),
                        Stretch(start, 4, 10, prohibited=True)]
        core.sampler.cycles_per_sample = 7
        stacks = gather_stacks(at_least(20), server.target, elf, *FAST, seconds=BRIEF)
    taken = core.sampler.samples
    assert core.halts == 0 and core.debug.violations == []
    # Each run on Armv8 begins with a read that it does not count.
    assert not stacks - names_of(taken, start)
    assert len(taken) - sum(stacks.values()) in (range(1, 20) if compiler == AARCH64 else [0])
    assert stacks["f0"] and stacks["f5"] and stacks["[lost]"]


def test_an_armv8_core_is_not_read_while_that_could_hang_the_bus(tmp_path):
    class PoweringDown(list):
        def append(self, sample):
            super().append(sample)
            core.sampler.powered = len(self) < 3
    elf = small_functions(tmp_path, AARCH64, 0x8000)
    with openocd.debug_bus_only(debug_chips.cortex_a53()) as server:
        core = server.chip.cores[0]
        core.program, core.sampler.os_locked = [Stretch(0x8000, 4, 1)], True
        assert "its OS lock is set" in refusal(server, elf, 3)
        core.sampler.os_locked, core.sampler.samples = False, PoweringDown()
        stacks = gather_stacks(at_least(1), server.target, elf)
        assert "this cortex-a53 cannot be sampled, as it is powered down" in refusal(server, elf, 3)
    assert stacks["f0"] == 2 and stacks["[asleep]"] > 0 and core.debug.violations == []


def test_what_limits_a_cortex_a9_is_said(tmp_path):
    with openocd.zynq() as server:
        server.chip.cores[0].program = [Stretch(0x8000, 4, 1)]
        said = profile("text", "--target", server.target, "--elf",
                       small_functions(tmp_path, ARM, 0x8000), "--duration", "100ms").stdout
    assert re.search(r"last\s+branch", said) and re.search(r"another\s+build", said)


@pytest.mark.parametrize("chip, name", [(debug_chips.cortex_r4, "cortex-r4"),
                                        (debug_chips.cortex_r5, "cortex-r5")])
def test_a_core_that_has_none_is_refused_by_name(tmp_path, chip, name):
    with openocd.one_core(chip()) as server:
        said = refusal(server, small_functions(tmp_path, ARM, 0x8000))
        core = server.chip.cores[0]
    assert f"this {name} has no PC sample register" in said and "gdb:" in said
    assert core.halts == 0 and core.debug.violations == []
