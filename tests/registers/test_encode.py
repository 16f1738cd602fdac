"""pmukit encode and decode. Expected values are the manuals' worked examples."""
import json
import os
import re
import shlex

import pytest
from support import BUILD, ROOT, firmware, pmukit, run

CHIPS = [name.replace("_", "-") for name in
         re.findall(r"^CHIP\((\w+)\)", (ROOT / "src/catalogue/chips.def").read_text(), re.M)
         if not re.match("cortex_m(0|23|_systick)", name)]
STRICT = "-std=c89 -pedantic -Wall -Wextra -Wmissing-prototypes -Werror -O2 -ffreestanding -c"


def encode(chip, events, *more):
    return json.loads(pmukit("encode", "--chip", chip, "-e", events, "--format", "json",
                             *more).stdout)


def writes(chip, events, *more):
    return [(write["register"], write["value"]) for write in encode(chip, events, *more)["writes"]]


def decode(chip, operand):
    found = json.loads(pmukit("decode", "--chip", chip, "--format", "json", operand).stdout)
    return {field["name"]: field for field in found["fields"]}, " ".join(found["warnings"])


def test_the_forum_question_has_its_answer():
    text = pmukit("encode", "--chip", "p1013", "-e", "instructions,l1i-misses,l1d-misses").stdout
    assert "Unit core" in text and "device" not in text
    for line in ("PMLCa0 = 0x00020000  PMR 144", "PMLCa1 = 0x003C0000  PMR 145",
                 "PMLCa2 = 0x00290000  PMR 146", "PMGC0 = 0x00000000  PMR 400", "PMC1 (PMR 17)"):
        assert line in text


@pytest.mark.parametrize("chip, events, expected", [
    ("e500", "instructions:u", {"PMLCa0": 0x40020000}),
    ("e500", "Com:76,threshold=5,threshmul=2", {"PMLCa0": 0x004C0000, "PMLCb0": 0x205}),
    ("p1013", "device/C2:59/", {"PMLCA2": 0x007B0000}),
    ("mpc8540", "l2_data_misses", {"PMLCA4": 121 << 16}),
    ("iop310", "instructions,l1d-misses,cycles", {"PMNC": 0x00B07701, "PMN0": 0, "CCNT": 0}),
    ("cortex-a15", "instructions:u", {"PMXEVTYPER": 0x80000008}),
    ("cortex-a53", "instructions:h", {"PMXEVTYPER_EL0": 0xC8000008}),
    ("cortex-r52", "cycles", {"PMCCFILTR": 0x08000000, "PMCNTENSET": 0x80000000}),
    ("cortex-r5", "cycles,divider=1", {"PMCR": 0x9}),
    ("dmc620", "clkdiv2_rdwr,mask=0x1000000ff,inv",
     {"COUNTER0_CONTROL": 0x12 << 2 | 3, "COUNTER0_MASK_LOW": 0xFF, "COUNTER0_MASK_HIGH": 1}),
    ("riscv-sscofpmf", "r19,minh=1", {"mhpmevent3": 1 << 62 | 0x19}),
])
def test_worked_values(chip, events, expected):
    assert expected.items() <= dict(writes(chip, events)).items()


def test_the_750_is_frozen_then_set_up_then_started():
    assert writes("ppc750", "cycles,instructions,l1d-misses,branch-misses") == [
        ("MMCR0", 0x80000000), ("MMCR1", 0x2A000000), ("PMC1", 0), ("PMC2", 0), ("PMC3", 0),
        ("PMC4", 0), ("MMCR0", 0x42)]


def test_the_80312_follows_its_start_sequence():
    assert writes("iop310", "pecr3,mode=5") == [
        ("GTMR", 4), ("ESR", 0), ("ESR", 5), ("EMISR", 0x7FFF), ("GTMR", 0)]
    assert encode("iop310", "pecr3,mode=5")["reads"][0]["address"] == 0x111C


def test_arm_writes_have_no_self_check_or_repeat():
    assert writes("cortex-r5", "instructions,l1d-misses") == [
        ("PMCNTENCLR", 3), ("PMINTENCLR", 3), ("PMSELR", 0), ("PMXEVTYPER", 8), ("PMXEVCNTR", 0),
        ("PMSELR", 1), ("PMXEVTYPER", 3), ("PMXEVCNTR", 0), ("PMOVSR", 3), ("PMCNTENSET", 3),
        ("PMCR", 1)]


def test_registers_that_others_use_are_changed_bit_by_bit():
    assert [(write["action"], write["address"], write["value"])
            for write in encode("cortex-m7", "cycles")["writes"]] == [
        ("set", 0xE000EDFC, 1 << 24), ("unlock", 0xE0001FB0, 0xC5ACCE55), ("set", 0xE0001000, 1)]
    inhibit = encode("riscv", "cycles,instructions")["writes"]
    assert [(write["action"], write["number"], write["value"]) for write in inhibit] == [
        ("clear", 0x320, 5)]


def test_reads_name_halves_and_scale():
    chained = encode("cortex-m55", "instructions")["reads"][0]
    assert (chained["address"], chained["high"]["address"], chained["high"]["shift"],
            chained["bits"]) == (0xE0003000, 0xE0003004, 16, 32)
    assert encode("cortex-r5", "cycles,divider=1")["reads"][0]["scale"] == 64
    assert encode("riscv", "cycles", "--bits", "32")["reads"][0]["high"]["number"] == 0xB80


def test_a_given_address_is_used():
    found = encode("p1013", "device/C2:59/", "--pmu", "qoriq@0xFFEE1000")["writes"]
    assert {write["register"]: write["address"] for write in found}["PMLCA2"] == 0xFFEE1030


@pytest.mark.parametrize("core, offset", [("cortex-a9", 0x004), ("cortex-a53", 0x008)])
def test_a_mapped_arm_pmu_has_its_cores_layout(core, offset):
    found = encode(core, "far/instructions,counter=1/", "--pmu", "far=arm-pmu@0x80001000")
    assert found["reads"][0]["address"] == 0x80001000 + offset


def test_a_counter_specific_event_gains_64_field_case_7():
    assert ("PMLCA2", 64 << 16) in writes("p1013", "device/C2:0/")
    pmukit("encode", "--chip", "p1013", "-e", "device/instructions/", status=2)


@pytest.mark.parametrize("arguments, cause", [
    ("encode -e cycles", "--chip"),
    ("encode --chip cortex-r5 -e l2-misses", "no such event"),
    ("encode --chip cortex-r5 -e cycles:u", "filter"),
    ("encode --chip cortex-r5 --bits 64", "32-bit"),
    ("encode --chip cortex-r5 cycles", "-e cycles"),
    ("encode --chip iop310 -e pecr1", "mode="),
    ("encode --chip p1013 -e Ref:2", "unit"),
    ("decode --chip p1013 PMLCA2=0x20000", "core.PMLCa2"),
    ("decode --chip p1013 core.PMLCa7=0", "device.PMLCA7"),
    ("decode --chip p1013 core.PMLCa0", "REGISTER=VALUE"),
    ("decode --chip p1013 core.PMLCa0=00020000", "0x"),
    ("decode --chip p1013 core.PMLCa0=0x100000000", "32 bits"),
    ("decode --chip ppc750 MMRC0=1", "MMCR0"),
])
def test_bad_input_gets_one_line(arguments, cause):
    done = pmukit(*arguments.split(), status=2)
    assert done.stdout == "" and done.stderr.count("\n") == 1 and cause in done.stderr


def test_decode_names_fields_and_events():
    fields, warnings = decode("mpc8540", "device.PMLCA2=0x007B0000")
    assert (fields["EVENT"]["value"], fields["EVENT"]["notation"], fields["EVENT"]["event"],
            warnings) == (123, "C2:59", "l2_instruction_misses", "")
    fields, warnings = decode("p1013", "device.PMLCA2=0x007B0000")
    assert "event" not in fields["EVENT"] and warnings == ""
    fields, _ = decode("iop310", "pmnc=0x00B07707")
    assert (fields["evtCount0"]["portable"], fields["evtCount1"]["portable"]) == (
        "instructions", "l1d-misses")
    fields, _ = decode("ppc750", "MMCR1=0x2A000000")
    assert fields["PMC4SELECT"]["event"] == "BR_MISPREDICT"
    fields, _ = decode("cortex-r5", "PMCR=0x41151800")
    assert (fields["N"]["value"], fields["IMP"]["value"]) == (3, 0x41)


@pytest.mark.parametrize("chip, operand, words", [
    ("p1013", "device.PMLCA1=0x00020000", "other unit, core"),
    ("p1013", "PERFMON_PMLCA5=0x003C0000", "-e l1i-misses"),
    ("p1013", "device.PMLCA1=0x40090000", "other unit, core"),
    ("p1013", "device.PMLCA0=0x00090000", "other unit, core"),
    ("p1013", "core.PMLCa0=0x007B0000", "other unit, device"),
    ("p1013", "core.PMLCb1=0x04040000", "other unit, device"),
    ("iop310", "ESR=0x00B07707", "other unit, core"),
    ("mpc8540", "device.PMLCA2=0x003B0000", "add 64"),
    ("cortex-r5", "PMXEVTYPER=0x80000008", "0x80000000 are reserved"),
    ("ppc750", "MMCR1=0x01C00000", "not an event"),
])
def test_decode_warns_of_likely_mistakes(chip, operand, words):
    assert words in decode(chip, operand)[1]
    assert words in pmukit("decode", "--chip", chip, operand).stderr


def test_decode_follows_the_selector():
    text = pmukit("decode", "--chip", "cortex-a15", "PMSELR=31", "PMXEVTYPER=0x08000000").stdout
    assert "NSH" in text and "SW_INCR" not in text


def compilers_for(chip):
    arm = "arm-none-eabi-gcc -march="
    if "riscv" in chip or "esp32" in chip:
        return [f"riscv64-unknown-elf-gcc -march=rv{bits}imac_zicsr -mabi={abi}"
                for bits, abi in ((32, "ilp32"), (64, "lp64"))]
    if chip.startswith("cortex-m"):
        return [arm + "armv7-m -mthumb"]
    if chip.startswith(("arm", "cortex", "neoverse", "dmc")):
        return [arm + "armv7-r", "aarch64-linux-gnu-gcc"][:2 - has_no_aarch64(chip)]
    return ["arm-none-eabi-gcc -mcpu=xscale"] if chip == "iop310" else ["powerpc-linux-gnu-gcc"]


def has_no_aarch64(chip):
    return bool(re.fullmatch(r"cortex-(r[4578]|r52|r52plus|a[5789]|a15|a17|a32)", chip))


@pytest.mark.parametrize("chip, events", [(chip, "") for chip in CHIPS] + [
    ("dmc620", "clkdiv2_rdwr,clk_cycle_count"),
    ("p1013", "instructions,chain=1,instructions,instructions,device/C2:59/,platform_cycles"),
    ("iop310", "cycles,pecr1,mode=1"),
    ("cortex-a53", "instructions,chain=1"),
    ("riscv-sscofpmf", "r19:u"),
])
def test_the_snippet_is_strict_c89(chip, events, tmp_path):
    source = tmp_path / "snippet.c"
    pmukit("encode", "--chip", chip, "-e", events, "--format", "c", "-o", source)
    assert "#include" not in source.read_text()
    for compiler in compilers_for(chip):
        run(*shlex.split(f"{compiler} {STRICT}"), source, "-o", tmp_path / "snippet.o")


def test_the_e500_snippet_disassembles_to_its_registers(tmp_path):
    pmukit("encode", "--chip", "p1013", "-e", "instructions", "--format", "c", "-o", "s.c",
           cwd=tmp_path)
    run("powerpc-linux-gnu-gcc", *STRICT.split(), "s.c", cwd=tmp_path)
    code = run("powerpc-linux-gnu-objdump", "-d", "-Me500", "s.o", cwd=tmp_path).stdout
    assert re.findall(r"mtpmr\s+(\d+)", code) == ["272", "16", "144", "400"]
    assert re.findall(r"mfpmr\s+r3,(\d+)", code) == ["16"]


@pytest.mark.parametrize("board", ["r5", "a15", "a53", "rv32", "rv64"])
def test_the_snippet_counts_a_known_loop_on_qemu(board, tmp_path):
    source = tmp_path / "snippet.c"
    pmukit("encode", "--chip", firmware.BOARDS[board].chip, "--format", "c", "-o", source)
    elf = firmware.build(board, tmp_path / "snippet.elf", source, "tests/firmware/snippet_main.c",
                         with_library=False)
    firmware.emulate(board, elf, status=0)


def test_the_manuals_examples(tmp_path):
    page = (ROOT / "docs" / "registers.md").read_text()
    sessions = re.findall(r"```console\n\$ pmukit (\w+ --chip .*?)\n(.*?)```", page, re.S)
    assert len(sessions) == 3
    for command, shown in sessions:
        done = pmukit(*command.split())
        assert done.stdout + done.stderr == shown
    run("sh", "-ec", re.search(r"```sh\n(.*?)```", page, re.S)[1], cwd=tmp_path,
        env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
    assert (tmp_path / "counters.o").exists()


def test_a_core_with_no_counter_has_nothing_to_encode():
    assert "SysTick" in pmukit("encode", "--chip", "cortex-m0", status=3).stderr
