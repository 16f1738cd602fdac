"""Runs Renode, from the conda environment that PMUKIT_RENODE names or from PATH.

    elf = build("r5", tmp_path / "fw.elf", "tests/firmware/regions.c")
    with Renode("r5", elf) as machine:      # paused, with the firmware loaded
        target = machine.gdb_server()       # for --target; or machine.run_to_exit()

Its GDB server binds every interface, so the test process first moves to a network namespace with
only loopback, and stays there. tests/renode/conftest.py does that, or skips without Renode.
"""
import ctypes
import dataclasses
import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

from support import firmware, run
from support.openocd import wait_for

PMU_ADDRESS = 0xF0000000
INSTRUCTIONS_PER_SECOND = 100_000_000  # of virtual time; each takes one cycle
CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
confined = threading.Event()

COMMON = """
uart: UART.PL011 @ sysbus 0x40000000
ram: Memory.MappedMemory @ sysbus 0x0
    size: 0x400000
"""
ARMV7_R = """
cpu: CPU.ARMv7R @ sysbus
    cpuType: "cortex-%s"
pmu: Miscellaneous.ArmPerformanceMonitoringUnit @ {
        cpu;
        sysbus new Bus.BusRangeRegistration { address: 0xF0000000; size: 0x1000 }
    }
    peripheralId: 0x4000BB9A5
"""
PLATFORMS = {
    "r5": ARMV7_R % "r5",
    "r8": ARMV7_R % "r8",
    "r52": """
cpu: CPU.ARMv8R @ sysbus
    cpuType: "cortex-r52"
    genericInterruptController: gic
gic: IRQControllers.ARM_GenericInterruptController @ {
        sysbus new Bus.BusMultiRegistration { address: 0xAF000000; size: 0x10000; region: "distributor" };
        sysbus new IRQControllers.ArmGicRedistributorRegistration { attachedCPU: cpu; address: 0xAF100000 }
    }
    supportsTwoSecurityStates: false
    architectureVersion: .GICv3
""",  # noqa: E501
    "m4": f"""
nvic: IRQControllers.NVIC @ sysbus 0xE000E000
    -> cpu@0
cpu: CPU.CortexM @ sysbus
    cpuType: "cortex-m4"
    nvic: nvic
dwt: Miscellaneous.DWT @ sysbus 0xE0001000
    frequency: {INSTRUCTIONS_PER_SECOND}
""",
}


def build(platform, output, *sources, lean=0, **options):
    """As firmware.build(), with a console that Renode has. `lean` is that build's events."""
    board = firmware.arm("cortex-r8", "-mcpu=cortex-r8 -marm") if platform == "r8" \
        else firmware.BOARDS[platform]
    board = dataclasses.replace(board, files=board.files.replace("semihosting.c", ""))
    board = firmware.lean(board, lean) if lean else board
    return firmware.build(board, output, "tests/firmware/renode_board.c", *sources, **options)


def program():
    """Renode's path and the variables that it needs, or None if it is absent."""
    prefix = os.environ.get("PMUKIT_RENODE")
    if prefix and Path(prefix, "bin/renode").exists():
        return f"{prefix}/bin/renode", {"CONDA_PREFIX": prefix,
                                        "DOTNET_ROOT": f"{prefix}/lib/dotnet"}
    return (shutil.which("renode"), {}) if shutil.which("renode") else None


def confine_to_loopback():
    """Call it before starting threads: a user namespace is refused to a process that has any."""
    user, group = os.geteuid(), os.getegid()
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.unshare(CLONE_NEWNET) != 0:
        assert libc.unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0, (
            f"cannot make a network namespace: {os.strerror(ctypes.get_errno())}; "
            "allow unprivileged user namespaces, or run as root")
        for name, text in (("setgroups", "deny"), ("uid_map", f"0 {user} 1"),
                           ("gid_map", f"0 {group} 1")):
            Path("/proc/self", name).write_text(text)
    run("ip", "link", "set", "lo", "up")
    confined.set()


class Renode:
    def __init__(self, platform, elf):
        assert confined.is_set(), "call confine_to_loopback() first"
        self.platform, self.elf = platform, elf
        self.lock = threading.Lock()

    def __enter__(self):
        self.temporary = tempfile.TemporaryDirectory()
        self.folder = folder = Path(self.temporary.name)
        (folder / "board.repl").write_text(PLATFORMS[self.platform] + COMMON)
        path, variables = program()
        self.process = subprocess.Popen(
            ["timeout", "-k", "5", "300", path, "--disable-gui", "--console", "--plain"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            errors="replace", cwd=folder,
            env={**os.environ, **variables, "HOME": str(folder), "TMPDIR": str(folder),
                 "XDG_CONFIG_HOME": str(folder), "DOTNET_CLI_TELEMETRY_OPTOUT": "true"})
        try:
            self.read_to_version()
            self.monitor("logLevel 3", "mach create",
                         f"machine LoadPlatformDescription @{folder}/board.repl",
                         f"uart CreateFileBackend @{folder}/console.txt true",
                         "uart WriteDoubleWord 0x2c 0x60", "uart WriteDoubleWord 0x30 0x301",
                         f"cpu PerformanceInMips {INSTRUCTIONS_PER_SECOND // 1_000_000}",
                         f"sysbus LoadELF @{self.elf}")
            if self.platform == "m4":
                self.monitor("cpu VectorTableOffset 0")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=60)
        self.temporary.cleanup()

    def read_to_version(self):
        """The line with its version is the greeting, and marks the end of each reply."""
        output = ""
        while "Renode, version" not in (line := self.process.stdout.readline()):
            assert line, f"Renode ended:\n{output}"
            output += line
        return output

    def monitor(self, *commands):
        """Runs commands and returns their output. A failure changes no status, so it is sought."""
        with self.lock:
            self.process.stdin.write("".join(f"{each}\n" for each in (*commands, "version")))
            self.process.stdin.flush()
            output = self.read_to_version()
        assert not re.search(r"There was an error|No such command|Error E\d", output), output
        return output

    def number(self, command):
        output = self.monitor(command)
        found = re.search(r"^\s*(0x[0-9A-Fa-f]+)\s*$", output, re.MULTILINE)
        assert found, output
        return int(found[1], 16)

    def run_for(self, seconds):
        """Runs for that much virtual time, and pauses."""
        self.monitor(f'emulation RunFor "{seconds:.6f}"')

    def console(self):
        return (self.folder / "console.txt").read_text()

    def run_to_exit(self):
        """Runs firmware from build() until it returns 0, and gives what it printed."""
        def ended():
            self.run_for(0.02)
            return self.console().endswith("exit\n")
        wait_for(ended, "the firmware to end", 120)
        assert not self.console().endswith("failed exit\n"), self.console()
        return self.console().removesuffix("exit\n")

    def gdb_server(self):
        """Starts it, and returns the value for --target."""
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        self.monitor(f"machine StartGdbServer {port}")
        return f"gdb:127.0.0.1:{port}"
