"""Functions, inlined calls and lines of real builds, against llvm-symbolizer and the source."""
import json
import os
import re
import shutil
import struct

import pytest

from support import BUILD, PMUKIT, ROOT, run

FOLDER = ROOT / "tests" / "image"
RUSTC = shutil.which("rustc", path=os.defpath) or "rustc"
AT_ZERO = (f"-ffreestanding -nostdlib -static -ffunction-sections -Wl,--gc-sections "
           f"-Wl,--defsym=ram_start=0,--build-id=none -T {ROOT}/examples/boards/ram.ld")
CLANG = "clang -fuse-ld=lld"


def build(folder, command, source="program.c"):
    run(*command.split(), FOLDER / source, "-o", folder / "program", cwd=folder)
    return folder / "program"


def ask(elf, questions, *more):
    """The rows of each answer, and what was said to be lacking."""
    done = run(BUILD / "image_symbolize", elf, *more,
               input="".join(f"{each}\n" for each in questions))
    answers = [[]]
    for line in done.stdout.splitlines():
        if line:
            name, second, third = line.split("\t")
            answers[-1].append((name, second, int(third)))
        else:
            answers.append([])
    return answers[:-1], done.stderr


def functions(elf, *more):
    return [(name, int(start), end) for name, start, end in ask(elf, ["functions"], *more)[0][0]]


def start_of(elf, wanted):
    return next(start for name, start, _ in functions(elf) if name == wanted)


def frames_at(elf, addresses):
    answers, lacking = ask(elf, map(hex, addresses))
    assert lacking == ""
    return [[(name, file and os.path.normpath(file), line) for name, file, line in answer]
            for answer in answers]


def llvm_frames_at(elf, addresses):
    """Its names go through c++filt, as demanglers differ in their spaces and brackets."""
    done = run("llvm-symbolizer", "--no-demangle", "--output-style=JSON", "--obj", elf,
               input="".join(f"{each:#x}\n" for each in addresses))
    answers = [json.loads(line)["Symbol"] for line in done.stdout.splitlines()]
    symbols = sorted({frame["FunctionName"] for answer in answers for frame in answer})
    plain = (re.sub(r"(\.(constprop|isra|part|cold|llvm|lto_priv|\d+))+$", "", each)
             for each in symbols)
    names = dict(zip(symbols, run("c++filt", "--no-verbose",
                                  input="\n".join(plain) + "\n").stdout.splitlines()))
    return [[(names[frame["FunctionName"]],
              frame["FileName"] and os.path.normpath(frame["FileName"]), frame["Line"])
             for frame in answer] for answer in answers]


def compare(elf, wanted):
    """Checks every second byte of the wanted functions. Returns the frames."""
    addresses = [address for name, start, end in functions(elf) if re.search(wanted, name)
                 for address in range(start, end, 2)]
    ours = frames_at(elf, addresses)
    assert dict(zip(addresses, ours)) == dict(zip(addresses, llvm_frames_at(elf, addresses)))
    return ours


def chains(answers):
    return {tuple(name for name, _, _ in frames) for frames in answers}


@pytest.mark.parametrize("command", [
    "gcc -O2 -gdwarf-4", "gcc -O2 -gdwarf-5 -flto", "gcc -O2 -g -gz -shared -fPIC",
    "gcc -O2 -gdwarf-5 -gdwarf64", "gcc -O1 -gdwarf-2 -no-pie", "gcc -O2 -gsplit-dwarf -g",
    f"{CLANG} -O2 -gdwarf-4", f"{CLANG} -O2 -gdwarf-5 -flto -ffunction-sections",
    "powerpc-linux-gnu-gcc -O2 -g", "aarch64-linux-gnu-gcc -O2 -g"])
def test_c_agrees_with_llvm(tmp_path, command):
    elf = build(tmp_path, f"{command} -nostdlib")
    found = chains(compare(elf, "main|specialised|recursive"))
    assert {("innermost", "middle", "specialised"), ("innermost", "middle", "main")} <= found


@pytest.mark.parametrize("command", ["g++ -O2 -g", "g++ -O2 -g -flto", "clang++ -O2 -g"])
def test_cpp_agrees_with_llvm(tmp_path, command):
    found = chains(compare(build(tmp_path, command, "program.cpp"), "main|dsp"))
    assert any("tap" in chain[0] and chain[1:] == ("dsp::Filter<4>::run(int) const",)
               for chain in found)


@pytest.mark.parametrize("mangling", ["", "-C symbol-mangling-version=v0"])
def test_rust_agrees_with_llvm(tmp_path, mangling):
    elf = build(tmp_path, f"{RUSTC} -O -g -C prefer-dynamic {mangling}", "program.rs")
    found = chains(compare(elf, "program::"))
    assert any(chain[-1].startswith("program::dsp::lowpass") for chain in found)
    method = r"<\(program::dsp::Gain, ?u8\) as program::dsp::Step>::step"
    assert any(len(chain) > 2 and re.fullmatch(method, chain[-1]) for chain in found)


def lines_of_functions():
    """From the text of program.c."""
    text = (FOLDER / "program.c").read_text().replace("void start(", "void _start(")
    return {found[1]: range(text.count("\n", 0, found.start()) + 1,
                            text.count("\n", 0, found.end()) + 2)
            for found in re.finditer(r"(\w+)\([\w ,]*\)\n\{.*?\n\}", text, re.DOTALL)}


@pytest.mark.parametrize("command", [
    "arm-none-eabi-gcc -mcpu=cortex-r5 -marm -gdwarf-4", "arm-none-eabi-gcc -mcpu=cortex-m4 -g",
    "riscv64-unknown-elf-gcc -g", "aarch64-linux-gnu-gcc -fno-pie -g",
    f"{CLANG} --target=thumbv7m-none-eabi -gdwarf-4",
    f"{CLANG} --target=armv7r-none-eabi -gdwarf-5"])
def test_dropped_functions_do_not_hide_the_code_at_zero(tmp_path, command):
    """llvm-symbolizer itself can be misled here, so the source is the judge."""
    folding = "-fno-ipa-icf" if "gcc" in command else ""
    elf = build(tmp_path, f"{command} -O2 {folding} {AT_ZERO}")
    table, lines = functions(elf), lines_of_functions()
    assert table[0][:2] == ("_start", 0) and len(table) == 4
    for function, start, end in table:
        answers = frames_at(elf, range(start, end, 2))
        assert {frames[-1][0] for frames in answers} == {function} and answers[0][0][2] != 0
        for name, file, line in (frame for frames in answers for frame in frames):
            assert file == str(FOLDER / "program.c") and (line == 0 or line in lines[name])
    assert ("innermost", "middle", "main") in chains(frames_at(elf, range(0, table[-1][2], 2)))


@pytest.mark.parametrize("core, start, firsts", [
    ("cortex-r5", "start_arm.S", {"_start": "b reset", "reset": "msr cpsr_c, #0xD2 /* IRQ */"}),
    ("cortex-m4", "start_cortex_m.S", {"_start": "ldr r0, =bss_start"})])
def test_assembly_at_zero_has_its_lines_and_labels(tmp_path, core, start, firsts):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }\nvoid board_exit(void) {}\n"
                                     "int dropped(volatile int *at) { return *at / at[1]; }\n")
    start = ROOT / "examples" / "boards" / start
    elf = build(tmp_path, f"arm-none-eabi-gcc -mcpu={core} -g {AT_ZERO} main.c", start)
    text = [line.strip() for line in start.read_text().splitlines()]
    assert frames_at(elf, [start_of(elf, name) for name in firsts]) == [
        [(name, str(start), text.index(first) + 1)] for name, first in firsts.items()]


def test_aliases_entries_within_functions_and_data_among_code(tmp_path):
    (tmp_path / "code.s").write_text("""
        .macro function name, size
        .type \\name, @function; .size \\name, \\size; \\name:
        .endm
        .weak Adc_Handler; .global _start
        function Adc_Handler, 4; function Default_Handler, 4; function __Handler, 4; .skip 4
        function outer, 12; .skip 4; function inner, 4; .skip 4; label_in_outer: .skip 4
        .skip 4
        _start: .skip 4
        .type table, @object; .size table, 4; table: .skip 4
        last: .skip 4
        .section .fini, "ax"; .skip 16""")
    elf = build(tmp_path, "gcc -nostdlib -static -Wl,-Ttext=0x1000", tmp_path / "code.s")
    assert [(name, start - 0x1000, end - 0x1000) for name, start, end in functions(elf)] == [
        ("Default_Handler", 0, 4), ("outer", 4, 8), ("inner", 8, 12), ("outer", 12, 16),
        ("_start", 20, 24), ("last", 28, 32)]


def test_an_offset_in_the_file_is_as_good_as_an_address(tmp_path):
    elf = build(tmp_path, f"{CLANG} -O2 -g -nostdlib -shared -fPIC")
    offset, address = (int(each, 16) for each in re.search(
        r"LOAD +(\S+) (\S+) .* R E", run("readelf", "-lW", elf).stdout).groups())
    main = start_of(elf, "main")
    assert offset != address
    (by_offset, by_address, outside), _ = ask(
        elf, [f"+{main - address + offset:#x}", hex(main), "+0x1000000"])
    assert by_offset == by_address and by_offset[-1][0] == "main" and outside == []


def test_it_says_what_is_missing(tmp_path):
    elf = build(tmp_path, "gcc -O2 -nostdlib -shared -fPIC")
    questions = [hex(start_of(elf, name)) for name in ("main", "recursive")]
    answers, lacking = ask(elf, questions)
    assert answers == [[("main", "", 0)], [("recursive", "", 0)]] and "build it with -g" in lacking
    run("strip", elf)
    answers, lacking = ask(elf, questions)
    assert answers == [[("main", "", 0)], []] and "only the functions that it exports" in lacking
    run("strip", build(tmp_path, "gcc -O2 -nostdlib -static"))
    assert "stripped of its symbols" in ask(elf, questions)[1]


@pytest.mark.parametrize("build_id, place", [
    ("0xabcdef12", "debug/.build-id/ab/cdef12.debug"), ("0xabcdef12", "program.dbg"),
    ("none", ".debug/program.dbg"), ("none", "debug/{}/program.dbg")])
def test_separate_debug_files(tmp_path, build_id, place):
    debug_file = tmp_path / place.format(tmp_path)
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    elf = build(tmp_path, f"gcc -O2 -g -nostdlib -Wl,--build-id={build_id}")
    questions = [hex(start_of(elf, "recursive"))]
    whole = ask(elf, questions)
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", elf, debug_file)
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug_file}", elf, tmp_path / "stripped")
    assert ask(tmp_path / "stripped", questions, tmp_path / "debug") == whole

    other = build(tmp_path, "gcc -O1 -g -nostdlib -Wl,--build-id=0x12345678")
    run("objcopy", "--only-keep-debug", other, debug_file)
    answers, lacking = ask(tmp_path / "stripped", questions, tmp_path / "debug")
    assert answers == [[]] and "is stripped" in lacking


@pytest.mark.parametrize("section, at, damage", [
    (".debug_line", 0, struct.pack("<I", 1 << 30)), (".debug_line", 4, b"\x63"),
    (".debug_info", 4, b"\x63"), (".debug_info", 12, b"\x7f" * 4), (".debug_abbrev", 0, bytes(8))])
def test_damaged_debug_information_costs_only_the_lines(tmp_path, section, at, damage):
    elf = build(tmp_path, "gcc -O2 -gdwarf-5 -nostdlib")
    offset = re.search(rf"{section} +\w+ +\w+ (\w+)", run("readelf", "-SW", elf).stdout)[1]
    with open(elf, "r+b") as file:
        file.seek(int(offset, 16) + at)
        file.write(damage)
    answers, lacking = ask(elf, [hex(start_of(elf, "main"))])
    assert answers == [[("main", "", 0)]]
    assert re.search(r"debug information in \S+ is damaged \(.+\).*link or copy it again", lacking)


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    elf = build(tmp_path, "gcc -O2 -g -nostdlib")
    elf.write_bytes(elf.read_bytes()[:-100])
    assert "damaged or cut short" in run(BUILD / "image_symbolize", elf, status=2).stderr


def test_the_command_starts_without_libdw():
    assert "libdw" not in run("ldd", PMUKIT).stdout
