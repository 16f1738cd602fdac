"""The cross-compiled library on the 750, e500 and XScale: its real instructions run on Unicorn,
and the counters are the register models. An instruction takes two cycles unless a test says so."""
import re
import subprocess

import pytest

from support import counts, firmware, records, run

BOARDS = ["ppc750", "e500", "xscale"]
SLOW = 1 << 16  # cycles per instruction: the 32nd bit rises every 32,768 instructions
LONG = 1000 * 2001


def events(text):
    return f"""'-DEVENTS="{text}"'"""


def by_name(output):
    return {record.get("name"): counts(record) for record in records(output)}


def build(board, source, tmp_path, flags="", **options):
    return firmware.build(board, tmp_path / "test.elf", f"tests/firmware/{source}", flags=flags,
                          **options)


def long_count(board, tmp_path, flags, cycles=SLOW):
    """The long region's counts, and how many interrupts came."""
    elf = build(board, "long_count.c", tmp_path, flags)
    done = run(firmware.BUILD / "unicorn_board", firmware.BOARDS[board].unicorn, elf, cycles,
               status=None)
    assert done.returncode != 255 and not done.stderr, done.stdout + done.stderr
    return by_name(done.stdout)["long"], done.returncode


def ok_value(count):
    assert count["status"] == "ok", count
    return count["value"]


@pytest.mark.parametrize("board", BOARDS)
def test_known_loops_are_exact_nested_or_not(board, tmp_path):
    elf = build(board, "regions.c", tmp_path, "-DGAP=100000000")
    found = by_name(firmware.emulate(board, elf))
    for name, length in {"empty": 0, "loop": 2001, "middle": 2022, "outer": 2324}.items():
        for event, expected in (("instructions", length), ("cycles", 2 * length)):
            count = found[name][event]
            assert (name, ok_value(count), count["min"], count["max"]) == (
                name, 10 * expected, expected, expected)


@pytest.mark.parametrize("board", BOARDS)
def test_the_first_example_counts(board, tmp_path):
    output = firmware.emulate(board, firmware.build(board, tmp_path / "first.elf",
                                                    "examples/first_region.c"))
    work = output[output.index("work"):]
    cycles, instructions = (int(re.search(rf"{event} +(\d+)", work)[1])
                            for event in ("cycles", "instructions"))
    assert 3000 < instructions < 8000 and cycles == 2 * instructions
    assert "suspect" not in output


@pytest.mark.parametrize("board", BOARDS)
def test_the_interrupt_keeps_totals_over_many_wraps_field_case_10(board, tmp_path):
    found, interrupts = long_count(board, tmp_path,
                                   events("cycles,instructions") + " -DINTERRUPTS=1")
    instructions = ok_value(found["instructions"])
    assert interrupts >= LONG * SLOW >> 32
    assert LONG < instructions < LONG + 5000 * interrupts
    # On PowerPC, re-arming loses the few instructions between a read and a write.
    lost = 0 if board == "xscale" else 64 * interrupts
    assert 0 <= instructions - ok_value(found["cycles"]) // SLOW <= lost


@pytest.mark.parametrize("board", BOARDS)
def test_polls_keep_totals_over_many_wraps_field_case_8(board, tmp_path):
    found, interrupts = long_count(board, tmp_path, events("cycles,instructions") + " -DPOLLS")
    assert interrupts == 0 and ok_value(found["instructions"]) > LONG
    assert ok_value(found["cycles"]) == SLOW * found["instructions"]["value"]


@pytest.mark.parametrize("board", BOARDS)
def test_unattended_wraps_are_suspect_field_case_8(board, tmp_path):
    found, _ = long_count(board, tmp_path, events("cycles"))
    assert found["cycles"]["status"] == "suspect" and "wrapped" in found["cycles"]["reason"]


def test_chained_reads_are_never_torn_with_link_time_optimisation_field_case_9(tmp_path):
    elf = build("e500", "chained_reads.c", tmp_path, optimise="-O2 -flto -ffat-lto-objects")
    firmware.emulate("e500", elf, 1 << 20)


def test_a_set_spans_the_p1013s_core_and_device_monitor(tmp_path):
    found, _ = long_count("e500", tmp_path, events("instructions,platform_cycles,device/Ref:13/")
                          + " -DDEVICE=0xE00E1000 -DINTERRUPTS=3", 2)
    assert ok_value(found["device/Ref:13/"]) == len("begun\n")
    assert LONG < ok_value(found["instructions"]) < LONG + 10000
    assert ok_value(found["platform_cycles"]) == found["instructions"]["value"]


def test_a_set_spans_the_iop310s_core_and_bus_monitor(tmp_path):
    found, interrupts = long_count("xscale", tmp_path,
                                   events("instructions,timestamp,pecr14,mode=7")
                                   + " -DINTERRUPTS=3")
    instructions = ok_value(found["instructions"])
    assert interrupts >= LONG * SLOW >> 32 and instructions > LONG
    assert ok_value(found["timestamp"]) == SLOW * instructions
    assert ok_value(found["pecr14,mode=7"]) == 14 * instructions


@pytest.mark.parametrize("event, cause", [("Ref:2", "more than one unit"),
                                          ("device/instructions/", "no such event")],
                         ids=["field_case_29", "field_case_7"])
def test_the_p1013_refuses_the_wrong_unit_in_firmware_too(event, cause, tmp_path):
    output = firmware.emulate("e500", build("e500", "regions.c", tmp_path, events(event)), status=1)
    assert event in output and cause in output


def test_qemus_750_which_never_counts_is_unavailable_field_case_28(tmp_path):
    elf = build("ppc750", "regions.c", tmp_path)
    (tmp_path / "empty.rom").write_bytes(bytes(4))
    command = (f"timeout 120 qemu-system-ppc -M 40p -cpu 750 -vga none -serial stdio "
               f"{firmware.QUIET} -bios empty.rom -device loader,file={elf.name},cpu-num=0")
    # The board cannot be switched off.
    with subprocess.Popen(command.split(), cwd=tmp_path, stdin=subprocess.DEVNULL, text=True,
                          stdout=subprocess.PIPE) as qemu:
        try:
            found = counts(records(qemu.stdout.readline())[0])
        finally:
            qemu.terminate()
    for event in ("instructions", "cycles"):
        assert (found[event]["status"], found[event]["value"]) == ("unavailable", None)
        assert "never moved" in found[event]["reason"]


def test_qemus_later_xscale_is_refused(tmp_path):
    elf = build("xscale", "regions.c", tmp_path)
    output = run(*f"timeout 120 qemu-system-arm -M akita {firmware.QUIET}".split(),
                 *firmware.SEMIHOSTING.split(), "-kernel", elf, status=1).stdout
    assert "not this kind of unit" in output
