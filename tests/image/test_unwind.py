"""The stack before every instruction of a program on QEMU, against the calls and returns made."""
import bisect
import dataclasses
import re

import pytest

from support import BUILD, ROOT, firmware, run
from support.gdb import Qemu

CALL = re.compile(r"(bl|blx|blr|jal|jalr|svc|ecall)(eq|ne)?\s")
RETURN = re.compile(r"(ret|bx|mret|eret|jr\st0)|(pop|ldm|ldr|movs|subs).*pc")
WITHOUT_TABLES = ("svc_handler", "__gnu_thumb1_case", "__riscv_save")
BOARDS = {**firmware.BOARDS,
          "m0": dataclasses.replace(firmware.BOARDS["m4"], flags="-mcpu=cortex-m0 -mthumb")}
CLANG_TARGETS = {"r5": "armv7r-none-eabi", "r5-thumb": "thumbv7r-none-eabi",
                 "m0": "thumbv6m-none-eabi", "m4": "thumbv7em-none-eabi -mfloat-abi=soft",
                 "a53": "aarch64-none-elf", "rv32": "riscv32 -march=rv32imac -mno-relax",
                 "rv64": "riscv64 -march=rv64imac -mcmodel=medany -mno-relax"}


def build(folder, board, compiler, flags):
    source = ROOT / "tests" / "firmware" / "stacks.c"
    if compiler == "clang":
        run("clang", *f"--target={CLANG_TARGETS[board]} {flags}".split(), "-g", "-ffreestanding",
            "-ffunction-sections", *["-fshort-enums"] * ("eabi" in CLANG_TARGETS[board]), "-c",
            source, "-o", folder / "stacks.o")
        source, flags = folder / "stacks.o", ""
    (folder / "memset.c").write_text(
        "void *memset(volatile char *to, int byte, __SIZE_TYPE__ size)"
        "{ while (size) to[--size] = (char)byte; return (void *)to; }")
    return firmware.build(BOARDS[board], folder / "fw.elf", source, folder / "memset.c",
                          flags=f"{flags} -fno-asynchronous-unwind-tables -fno-unwind-tables",
                          with_library=False)


class Listing:
    def __init__(self, board, elf):
        text = run(BOARDS[board].compiler.replace("gcc", "objdump"), "-d", "--no-show-raw-insn",
                   elf).stdout
        self.functions = [(int(start, 16), name.split(".")[0]) for start, name
                          in re.findall(r"^(\w+) <([^.].*)>:", text, re.M)]
        self.instructions = {int(address, 16): f"{words} " for address, words
                             in re.findall(r"^ *(\w+):\t(.*)", text, re.M)}
        self.addresses = [*sorted(self.instructions), 1 << 64]

    def name(self, address):
        return self.functions[bisect.bisect(self.functions, (address, "~")) - 1][1]

    def after(self, address):
        return self.addresses[bisect.bisect(self.addresses, address)]


def steps(board, elf):
    """For each instruction: the unwinder's stack, whether it was cut short, and the true stack."""
    with Qemu(BOARDS[board], elf=elf) as qemu:
        lines = run(BUILD / "image_step", qemu.target, elf).stdout.splitlines()
    listing, calls, last = Listing(board, elf), [], None
    for verdict, *addresses in map(str.split, lines):
        pc = int(addresses[0])
        if last is not None and pc != listing.after(last):
            if CALL.match(listing.instructions[last]):
                calls.append(last)
            elif (RETURN.match(listing.instructions[last])
                  and listing.name(pc) == listing.name(calls[-1])):
                calls.pop()
        last = pc
        yield ([listing.name(int(each)) for each in addresses], verdict == "cut",
               [listing.name(each) for each in [pc, *reversed(calls)]],
               f"{pc:#x} {listing.instructions[pc]}")


@pytest.mark.parametrize("board, compiler, flags", [
    *((board, compiler, "-O2") for board in CLANG_TARGETS for compiler in ("gcc", "clang")),
    ("m4", "gcc", "-O2 -mfloat-abi=softfp -DFLOATS"), ("m4", "gcc", "-O0"), ("m0", "gcc", "-Os"),
    ("r5", "gcc", "-O2 -fno-omit-frame-pointer"), ("a53", "gcc", "-O2 -fomit-frame-pointer"),
    ("m4", "clang", "-Oz -fomit-frame-pointer"), ("rv32", "gcc", "-Os -msave-restore"),
    ("m55", "gcc", "-O2 -flto -Wl,-u,main,-u,board_exit,-u,svc_handler,-u,memset")])
def test_every_stack_is_right_or_says_that_it_is_cut_short(tmp_path, board, compiler, flags):
    seen, cut = set(), []
    for found, cut_short, true, where in steps(board, build(tmp_path, board, compiler, flags)):
        if true[0] == "_start":  # a vector
            continue
        assert found == (true[:len(found)] if cut_short else true), where
        seen.add((*found, cut_short))
        if cut_short and not found[-1].startswith(WITHOUT_TABLES):
            cut.append((found, where))
    assert ("leaf_with_frame", "recursive", "recursive", "choice", "main", False) in seen
    # Clang's assembler cannot mark a trap's frame in .debug_frame.
    crosses_traps = not board.startswith("r5") and (board, compiler) != ("a53", "clang")
    assert crosses_traps == any(each[-4:] == ("svc_handler", "trap_in_leaf", "main", False)
                                for each in seen)
    # A large frame takes two instructions, which some tables describe as one.
    assert [found for found, _ in cut] in ([], [["large_frame"]]), "\n".join(map(str, cut))
