"""Firmware behind QEMU's GDB stub, the tests' own client to look at it, and scripted servers."""
import functools
import os
import re
import select
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

from support import PMUKIT, counts, firmware, pmukit, records, run
from support.openocd import wait_for

BUILT = tempfile.TemporaryDirectory()
PACKET = re.compile(rb"\$([^#]*)#..|\x03", re.DOTALL)


@functools.cache
def calls_elf(board, flags=""):
    """tests/firmware/calls.c, built once."""
    output = Path(tempfile.mkdtemp(dir=BUILT.name), "fw.elf")
    return firmware.build(board, output, "tests/firmware/calls.c", flags=flags, with_library=False)


@functools.cache
def symbols(elf):
    lines = (line.split() for line in run("readelf", "-sW", elf).stdout.splitlines())
    return {words[7]: int(words[1], 16) for words in lines
            if len(words) == 8 and words[0] != "Num:"}


def frame(data):
    data = data if isinstance(data, bytes) else data.encode()
    return b"$%s#%02x" % (data, sum(data) & 255)


class Packets:
    """Splits what a socket receives into packets; an interrupt is the packet "\x03"."""

    def __init__(self, connection):
        self.connection, self.buffer = connection, b""

    def take(self):
        """The next one that has arrived, with the bytes that it came as."""
        if found := PACKET.search(self.buffer):
            raw, self.buffer = self.buffer[:found.end()], self.buffer[found.end():]
            return (found[0] if found[1] is None else found[1]).decode("latin-1"), raw
        return None

    def fill(self):
        received = self.connection.recv(65536)
        if not received:
            raise ConnectionError("closed")
        self.buffer += received

    def read(self):
        while not (found := self.take()):
            self.fill()
        return found[0]


def connect(path):
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(60)
    connection.connect(str(path))
    return connection


class Debugger:
    """Stops QEMU for as long as it is open, and leaves it running if it was."""

    def __init__(self, path):
        self.packets = Packets(connect(path))
        self.was_running = False
        self.registers = {}
        for name in re.findall(r'href="(.*?)"', self.read_file("target.xml")):
            number = max(self.registers.values(), default=-1)
            for tag in re.findall(r"<reg [^>]*>", self.read_file(name)):
                given = re.search(r'regnum="(\d+)"', tag)
                number = int(given[1]) if given else number + 1
                self.registers[re.search(r'name="(.*?)"', tag)[1]] = number

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.was_running:
            self.ask("D;1")
        self.packets.connection.close()

    def ask(self, request):
        self.packets.connection.sendall(b"+" + frame(request))
        while (reply := self.packets.read()).startswith("T02"):
            self.was_running = True
        return reply

    def read_file(self, name):
        text, reply = "", "m"
        while reply[0] == "m":
            reply = self.ask(f"qXfer:features:read:{name}:{len(text):x},7f0")
            text += reply[1:]
        return text

    def register(self, name):
        return int.from_bytes(bytes.fromhex(self.ask(f"p{self.registers[name]:x}")), "little")

    def memory(self, address, size):
        return b"".join(bytes.fromhex(self.ask(f"m{at:x},{min(1024, address + size - at):x}"))
                        for at in range(address, address + size, 1024))

    def word(self, address):
        return int.from_bytes(self.memory(address, 4), "little")

    def set_word(self, address, value):
        assert self.ask(f"M{address:x},4:{value.to_bytes(4, 'little').hex()}") == "OK"

    def run_to(self, address):
        assert self.ask(f"Z1,{address & ~1:x},2") == "OK"
        assert self.ask("c").startswith("T05")
        assert self.ask(f"z1,{address & ~1:x},2") == "OK"

    def set_up(self):
        """The PMU's registers, but for the counters and their flags."""
        return {name: self.register(name) for name in self.registers
                if re.match(r"PM(?!EVCNTR|CCNTR|OVS)|mhpmevent|mcountinhibit", name)}


class Qemu:
    """Runs an ELF, by default that of calls.c. Unless `running`, it is stopped as main() begins."""

    def __init__(self, board, flags="", *extra, elf=None, running=False, icount=0, **variables):
        self.board, self.extra, self.running, self.icount = board, extra, running, icount
        self.elf = elf or calls_elf(board, flags)
        self.variables = variables

    def __enter__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.socket = Path(self.folder.name, "gdb")
        self.target = f"gdb:{self.socket}"
        self.symbols = symbols(self.elf)
        self.start()
        return self

    def start(self):
        self.socket.unlink(missing_ok=True)
        command = firmware.qemu_command(self.board, self.elf, "-S", "-gdb",
                                        f"unix:{self.socket},server=on,wait=off", *self.extra,
                                        icount=self.icount, seconds=600)
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL,
                                        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        def attach():
            assert self.process.poll() is None, command
            try:
                return Debugger(self.socket)
            except (FileNotFoundError, ConnectionRefusedError):
                return None
        with wait_for(attach, "QEMU to listen") as debugger:
            debugger.run_to(self.symbols["main"])
            for name, value in self.variables.items():
                debugger.set_word(self.symbols[name], value)
            debugger.was_running = self.running

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def __exit__(self, *_):
        self.stop()
        self.folder.cleanup()

    def debugger(self):
        return Debugger(self.socket)

    def snapshot(self, with_data=True):
        """What must be the same after pmukit as before: code, PMU set-up and the stub's modes; and
        initialised data, which has a page of its own, unless the firmware writes to that."""
        with self.debugger() as debugger:
            start = self.symbols["_start"] & ~0xFFF
            end = self.symbols["bss_start"] & (~0 if with_data else ~0xFFF)
            assert end > self.symbols["main"]
            return (debugger.memory(start, end - start), debugger.set_up(),
                    debugger.ask("qqemu.sstep"), debugger.was_running)

    def assert_unharmed(self):
        """Has the firmware go once more round its checks, which no breakpoint may stop, and end."""
        with self.debugger() as debugger:
            debugger.was_running = False
            debugger.run_to(self.symbols["may_reset"])
            debugger.run_to(self.symbols["recurse"])
            debugger.set_word(self.symbols["finish"], 1)
            debugger.run_to(self.symbols["finish_now"])
            assert debugger.register("pc") == self.symbols["finish_now"] & ~1


def real_gdb(target, *commands, elf=None):
    """What GDB itself prints, errors included, for commands on a "gdb:" target."""
    commands = ["set osabi none", f"file {elf or ''}", "set remotetimeout 60",
                f"target extended-remote {target.removeprefix('gdb:')}", *commands]
    done = run("sh", "-c", 'ulimit -c 0; exec "$@" 2>&1', "-", "gdb-multiarch", "-nx", "-batch",
               *(word for each in commands for word in ("-ex", each)), status=None)
    assert done.returncode >= 0, f"GDB crashed:\n{done.stdout}"
    return done.stdout


def function_command(target, elf, name, events, calls=3):
    return ["stat", "--target", target, "--elf", elf, "--function", name, "--calls", calls,
            "-e", events, "--format", "json"]


def measure(machine, name, events="instructions", *more, calls=3, target=None, **options):
    """The counts of a function by event, with what pmukit said as "said"."""
    done = pmukit(*function_command(target or machine.target, machine.elf, name, events, calls),
                  *more, **options)
    return {"said": done.stderr, **counts(records(done.stdout)[0])}


def start_pmukit(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen([str(PMUKIT), *map(str, arguments)], stdin=subprocess.DEVNULL,
                            text=True, **options)


def spread(count):
    return count["status"], count["samples"], count["min"], count["max"]


def complaint(done):
    """The one line that a failure may print."""
    lines = [line for line in done.stderr.splitlines() if "stops the core" not in line]
    assert len(lines) == 1 and done.stdout == "", (done.stdout, done.stderr)
    return lines[0]


class Server:
    """Listens on a Unix socket, and gives one connection after another to serve()."""

    def __init__(self, serve=None):
        self.serve = serve or self.serve
        self.connections, self.failure = 0, None

    def __enter__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.path = os.path.join(self.folder.name, "server")
        self.target = f"gdb:{self.path}"
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(self.path)
        self.listener.listen()
        self.thread = threading.Thread(target=self.accept, daemon=True)
        self.thread.start()
        return self

    def accept(self):
        while True:
            try:
                connection, _ = self.listener.accept()
            except OSError:
                return
            self.connections += 1
            try:
                with connection:
                    self.serve(connection)
            except OSError:
                pass
            except Exception as failure:
                self.failure = failure

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.thread.join(60)
        self.folder.cleanup()
        assert self.failure is None, repr(self.failure)


class Relay(Server):
    """Passes packets to and from QEMU. `meddle(request)` sees each of the client's first, and may
    return "before" or "after" to cut the connection then, or another request to send instead."""

    def __init__(self, qemu, meddle=lambda request: None):
        super().__init__()
        self.qemu, self.meddle, self.requests = qemu, meddle, []

    def serve(self, client):
        packets = Packets(client)
        with connect(self.qemu.socket) as server:
            while True:
                ready, _, _ = select.select([client, server], [], [])
                if server in ready:
                    if not (received := server.recv(65536)):
                        return
                    client.sendall(received)
                if client in ready:
                    packets.fill()
                while found := packets.take():
                    self.requests.append(found[0])
                    verdict = self.meddle(found[0])
                    if verdict != "before":
                        server.sendall(found[1] if verdict in (None, "after") else frame(verdict))
                    if verdict in ("before", "after"):
                        return self.let_finish(server)

    @staticmethod
    def let_finish(server):
        """QEMU acts on what it was sent, and only then sees the end."""
        server.shutdown(socket.SHUT_WR)
        while server.recv(65536):
            pass
