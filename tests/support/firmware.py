"""Builds firmware against the library, as a user's CMake project would, and runs it on QEMU."""
import fcntl
import functools
import hashlib
import os
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from support import BUILD, CROSS_BUILD, ROOT, run

BOARDS_FOLDER = ROOT / "examples" / "boards"
QUIET = "-display none -monitor none -nic none"
SEMIHOSTING = "-serial none -chardev stdio,id=o -semihosting-config enable=on,chardev=o"


@dataclass(frozen=True)
class Board:
    chip: str
    compiler: str
    flags: str
    files: str  # in examples/boards
    ram: int
    qemu: str = ""  # "{}" stands for the ELF; empty where QEMU lacks the core
    unicorn: str = ""  # the machine in tests/unicorn, where no emulator has the counters
    script: Path = BOARDS_FOLDER / "ram.ld"


def arm(chip, flags, ram=0, qemu=""):
    return Board(chip, "arm-none-eabi-gcc", flags, "start_arm.S semihosting.c", ram, qemu)


def cortex_m(chip, machine):
    return Board(chip, "arm-none-eabi-gcc", f"-mcpu={chip} -mthumb",
                 "start_cortex_m.S semihosting.c", 0,
                 f"qemu-system-arm -M {machine} -kernel {{}} {SEMIHOSTING}")


def riscv(bits, abi):
    return Board("riscv", "riscv64-unknown-elf-gcc",
                 f"-march=rv{bits}imac -misa-spec=2.2 -mabi={abi} -mcmodel=medany",
                 "start_riscv.S riscv_virt.c", 0x80000000,
                 f"qemu-system-riscv{bits} -M virt -bios none -kernel {{}} -serial stdio")


def powerpc(chip, cpu, machine):
    return Board(chip, "powerpc-linux-gnu-gcc",
                 f"-mcpu={cpu} -mno-isel -msoft-float -fno-pie -fno-stack-protector",
                 "start_powerpc.S powerpc_prep.c", 0x100000, unicorn=machine)


R5_QEMU = ("qemu-system-arm -M none -cpu cortex-r5 -m 16M -device loader,file={},cpu-num=0 "
           + SEMIHOSTING)

BOARDS = {
    "r5": arm("cortex-r5", "-mcpu=cortex-r5 -marm", 0, R5_QEMU),
    "r5-thumb": arm("cortex-r5", "-mcpu=cortex-r5 -mthumb", 0, R5_QEMU),
    "r52": arm("cortex-r52", "-mcpu=cortex-r52 -mthumb"),
    "a15": arm("cortex-a15", "-mcpu=cortex-a15 -marm", 0x40100000,
               "qemu-system-arm -M virt -cpu cortex-a15 -kernel {} " + SEMIHOSTING),
    "a53": Board("cortex-a53", "aarch64-linux-gnu-gcc",
                 "-mcpu=cortex-a53 -mstrict-align -fno-pie", "start_aarch64.S semihosting.c",
                 0x40100000,
                 "qemu-system-aarch64 -M virt -cpu cortex-a53 -kernel {} " + SEMIHOSTING),
    "m0": cortex_m("cortex-m0", "mps2-an385"),  # whose Cortex-M3 runs its code
    "m4": cortex_m("cortex-m4", "mps2-an386"),
    "m55": cortex_m("cortex-m55", "mps3-an547"),
    "rv32": riscv(32, "ilp32"),
    "rv64": riscv(64, "lp64"),
    # The Unicorn board takes no compressed instructions.
    "esp32c3": Board("esp32-c3", "riscv64-unknown-elf-gcc",
                     "-march=rv32im -misa-spec=2.2 -mabi=ilp32 -mcmodel=medany",
                     "start_riscv.S riscv_virt.c", 0x80000000, unicorn="esp32c3"),
    "ppc750": powerpc("ppc750", "750", "ppc750"),
    "e500": powerpc("p1013", "8548", "e500v2"),
    "xscale": Board("iop310", "arm-none-eabi-gcc", "-mcpu=xscale -marm",
                    "start_arm.S semihosting.c", 0xA0010000, unicorn="xscale"),
}


def as_board(board):
    return BOARDS[board] if isinstance(board, str) else board


def lean(board, events):
    """The board, with the lean build for that many events."""
    board = as_board(board)
    return replace(board, flags=f"{board.flags} -DPMUKIT_LEAN={events}")


@functools.cache
def library(board, optimise="-O2", target="pmukit"):
    """Builds one of the project's libraries for a board, or a board's name. Returns its path."""
    board = as_board(board)
    flags = f"{board.flags} {optimise}"
    digest = hashlib.sha1(f"{board.compiler} {flags}".encode()).hexdigest()[:8]
    folder = CROSS_BUILD / "firmware" / f"{board.chip}-{digest}"
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "Makefile").exists():
            run("cmake", "-G", "Unix Makefiles", "-S", ROOT, "-B", folder,
                "-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
                f"-DCMAKE_C_COMPILER={board.compiler}", f"-DCMAKE_C_FLAGS={flags}",
                f"-DPMUKIT_CHIP={board.chip}", "-DPMUKIT_WERROR=ON",
                "-DCMAKE_RULE_MESSAGES=OFF", timeout=600)
        run("cmake", "--build", folder, "--target", target, timeout=600)
    return folder / f"lib{target}.a"


def build(board, output, *sources, optimise="-O2", flags="", with_library=True):
    """Links sources (absolute, or from the project's root) into an ELF with no libc."""
    board = as_board(board)
    libraries = [library(board, optimise)] if with_library else []
    run(board.compiler, *shlex.split(f"{board.flags} {optimise} {flags}"), "-g", "-Wall", "-Wextra",
        "-Werror", "-ffreestanding", "-ffunction-sections", "-fdata-sections", "-nostdlib",
        "-static", "-Wl,--gc-sections,--build-id=none,--no-warn-rwx-segments",
        f"-Wl,--defsym=ram_start={board.ram:#x}", "-T", board.script,
        *(f"-I{ROOT / folder}" for folder in ("include", "examples", "tests")),
        *(BOARDS_FOLDER / name for name in board.files.split()),
        *(ROOT / source for source in sources), *libraries, "-lgcc", "-o", output, timeout=600)
    return output


def qemu_command(board, elf, *extra, icount=0, seconds=120):
    """QEMU's command line, under a time limit. `icount` is its shift, or None to go without."""
    words = [word.format(elf) for word in f"{as_board(board).qemu} {QUIET}".split()]
    counting = [] if icount is None else ["-icount", f"shift={icount}"]
    return ["timeout", str(seconds), *words, *counting, *map(str, extra)]


def emulate(board, elf, *extra, icount=0, status=0):
    """Runs firmware to its exit and returns what it printed. On Unicorn, `extra` may be the cycles
    per instruction."""
    if as_board(board).unicorn:
        return run(BUILD / "unicorn_board", as_board(board).unicorn, elf, *extra,
                   status=status).stdout
    return run(*qemu_command(board, elf, *extra, icount=icount), status=status, timeout=150,
               env={**os.environ, "QEMU_AUDIO_DRV": "none"}).stdout


def on_rig(core, is_lean):
    """The board for tests/unicorn/rig.c: "m4" with cycles, or "r5" with all four counters."""
    board = replace(BOARDS[{"m4": "m4", "r5": "r5-thumb"}[core]], files="", qemu="")
    return lean(board, {"m4": 1, "r5": 4}[core]) if is_lean else board


def run_on_rig(core, elf, *seeds):
    return run(BUILD / "unicorn_rig", core, elf, *seeds, timeout=300).stdout
