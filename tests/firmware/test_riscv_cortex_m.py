"""The RISC-V and Cortex-M drivers as firmware on QEMU."""
from dataclasses import replace

import pytest

from support import counts, firmware, records


def riscv(board, events, tmp_path, inhibit=0, **options):
    sscofpmf = board == "rv32"  # where it needs CSRs of its own
    extra = ["-cpu", f"{board},sscofpmf=true"] if sscofpmf else []
    board = replace(firmware.BOARDS[board], chip="qemu-riscv" + "-sscofpmf" * sscofpmf)
    elf = firmware.build(board, tmp_path / "test.elf", "tests/firmware/riscv_events.c",
                         flags=f"""'-DEVENTS="{events}"' -DINHIBIT={inhibit}UL""")
    return {record["name"]: counts(record)
            for record in records(firmware.emulate(board, elf, *extra, **options))}


def shown(count):
    return count["status"], count["value"]


@pytest.mark.parametrize("board", ["rv32", "rv64"])
def test_riscv_counts_exactly_from_all_inhibited_field_case_2(board, tmp_path):
    found = riscv(board, "cycles,instructions,hpm_instructions,dtlb_read_miss,r1001b,r10019,r77",
                  tmp_path, inhibit=0xFFFFFFFF)
    for event in ("cycles", "instructions", "hpm_instructions"):
        assert shown(found["loop"][event]) == ("ok", 2001)
    assert shown(found["tlb"]["dtlb_read_miss"]) == ("ok", 40)
    assert shown(found["tlb"]["r1001b"]) == ("ok", 20)
    # QEMU leaves these at 0: an event's second counter, and a code that it does not know.
    assert shown(found["tlb"]["r10019"]) == shown(found["tlb"]["r77"]) == ("unavailable", None)


@pytest.mark.parametrize("icount", [None, 2])
def test_riscv_instructions_that_are_really_a_time_are_unavailable_field_case_28(icount, tmp_path):
    found = riscv("rv64", "instructions,hpm_instructions,dtlb_read_miss", tmp_path, icount=icount)
    for event in ("instructions", "hpm_instructions"):
        assert shown(found["loop"][event]) == ("unavailable", None)
        assert "-icount" in found["loop"][event]["reason"]
    assert shown(found["tlb"]["dtlb_read_miss"]) == ("ok", 40)


def test_sscofpmf_filters_on_qemu(tmp_path):
    found = riscv("rv32", "dtlb_read_miss:k,dtlb_write_miss:u", tmp_path)["tlb"]
    assert shown(found["dtlb_read_miss:k"]) == ("ok", 40)
    assert shown(found["dtlb_write_miss:u"]) == ("ok", 0)


@pytest.mark.parametrize("board", ["m4", "m55"])
def test_cortex_m_counters_that_qemu_lacks_are_unavailable_field_case_4(board, tmp_path):
    elf = firmware.build(board, tmp_path / "test.elf", "tests/firmware/regions.c")
    found = [count for record in records(firmware.emulate(board, elf))
             for count in record["counts"]]
    assert len(found) > 2 and {shown(count) for count in found} == {("unavailable", None)}
