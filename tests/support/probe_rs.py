"""A stand-in for `probe-rs gdb` in front of a RunningChip, following the source of probe-rs
(67993c4) and of gdbstub 0.7.8. Neither was run.

    with ProbeRs(chip) as server:
        pmukit("stat", "--target", server.gdb_target, ...)
        server.wait_until_idle()
        assert server.died is None

The cores are threads, and halt and run together. Much that another server would refuse ends this
one: `died` then says why, and the chip is let go with no breakpoints and DEMCR at zero. One such
thing is a client that closes without D. D itself resumes nothing, but is accepted after `c`.
`requests` lists the packets. Not modelled: flashing, and a wait of up to 10 ms for each packet.
"""
import contextlib
import re
import select
import socket

from support.debug_port import BusFault
from support.gdb import Server, frame
from support.openocd import wait_for
from support.running_chip import DEMCR, DHCSR
from support.stand_in import (BKPT, C_DEBUGEN, C_HALT, C_MASKINTS, C_STEP, GENERAL, HALTED,
                              MEMORY_MAP, Commands, DebuggedCore, piece_of, written_bytes)

# Three registers are listed twice.
MAIN = [*GENERAL, "msp", "psp", "xpsr", "extra", "xpsr"]
FEATURES = {"m-profile": MAIN, "m-system": ["msp", "psp"],
            "vfp": [*(f"d{number}" for number in range(16)), "fpscr"]}
TYPES = {"sp": "data_ptr", "pc": "code_ptr", **{f"d{each}": "ieee_double" for each in range(16)}}
ARCHITECTURES = {0xC60: "armv6-m", 0xC24: "armv7e-m", 0xD21: "armv8-m.main"}
THREAD = r"(?:p\w+\.)?(-1|\w+)"
HELP = "Supported Commands:\n\n    info\n    reset\n    reset halt\n\n"
command = Commands()


class Fatal(Exception):
    pass


def run_length_encoded(text):
    def encode(run):
        count = len(run[0])
        kept = 5 if count in (7, 8) else count - 1  # for those the count would be # or $
        return f"{run[1]}*{chr(29 + kept)}" + run[1] * (count - 1 - kept)
    return re.sub(r"(.)\1{3,97}", encode, text)


def words_of(name):
    if name[0] == "d":
        return [f"s{2 * int(name[1:]) + half}" for half in (0, 1)]
    return ["masks" if name == "extra" else name]


class Core(DebuggedCore):
    def __init__(self, core):
        super().__init__(core)
        self.reason, self.points = None, [None] * self.comparators
        if not self.read(DHCSR) & C_DEBUGEN:
            self.control(C_DEBUGEN)

    def status(self, stepped=False):
        """Why it is halted, which is remembered for as long as it stays so, or None."""
        if not self.is_halted():
            self.reason = None
        elif (reasons := self.take_reasons()) or not self.reason:
            self.reason = "breakpoint" if reasons & BKPT else \
                "step" if stepped and reasons == HALTED else "other"
        return self.reason

    def halt(self):
        if not self.status():
            self.control(C_DEBUGEN | C_HALT)
            self.status()

    def step(self):
        """Interrupts stay masked until the next run."""
        pc = self.register("pc") if self.reason == "breakpoint" else None
        if pc is not None:
            self.enable_breakpoints(False)
        self.control(C_DEBUGEN | C_HALT | C_MASKINTS)
        self.control(C_DEBUGEN | C_STEP | C_MASKINTS)
        self.status(stepped=True)
        if pc is not None:
            if self.register("pc") == pc and pc not in self.points:
                self.skip_bkpt()
            self.enable_breakpoints(True)

    def run(self):
        if self.status():
            self.step()
            self.control(C_DEBUGEN | C_HALT | C_STEP)
            self.control(C_DEBUGEN)
            self.status()


class ProbeRs(Server):
    def __init__(self, chip):
        super().__init__()
        self.chip, self.cores = chip, [Core(core) for core in chip.cores]
        self.features = {name: registers for name, registers in FEATURES.items()
                         if name != "vfp" or self.cores[0].has_fpu}
        self.requests, self.died, self.client = [], None, None

    @property
    def gdb_target(self):
        return self.target

    def wait_until_idle(self):
        wait_for(lambda: self.client is None, "probe-rs to be done with its client")

    def serve(self, connection):
        self.client, self.acks, self.multiprocess = connection, True, False
        self.running = self.interrupted = self.leaving = False
        self.thread_to_read = self.thread_to_run = 1
        try:
            self.halt_all()
            self.converse()
        except Fatal as cause:
            self.die(str(cause))
        except ConnectionError:
            self.die("the client closed the connection without detaching")
        finally:
            self.client = None

    def die(self, cause):
        self.died = cause
        self.listener.shutdown(socket.SHUT_RDWR)
        for core in self.cores:
            core.clear_comparators()
            core.control(0)
            core.write(DEMCR, 0)

    def converse(self):
        buffer = ""
        while not self.leaving:
            if found := re.match(r"\$([^#]*)#(..)|[^$]", buffer, re.DOTALL):
                buffer = buffer[found.end():]
                self.receive(found)
            elif select.select([self.client], [], [], 0.01 if self.running else None)[0]:
                if not (received := self.client.recv(65536)):
                    raise ConnectionError
                buffer += received.decode("latin-1")
            else:
                self.poll()

    def receive(self, packet):
        if packet[0] == "\x03":
            self.requests.append(packet[0])
            self.halt_all()
            # With nothing running, the reply is kept for the next resume.
            self.interrupted = not self.running
            if self.running:
                self.stopped("S02")
        elif packet[1] is not None and frame(packet[1].encode("latin-1"))[-2:].decode() == \
                packet[2].lower() and len(packet[0]) <= 4096:
            self.requests.append(packet[1])
            self.put(b"+" * self.acks)
            if (reply := command.answer(self, packet[1])) is not None:
                self.send(reply)
        elif packet[0] != "+":
            raise Fatal(f"cannot parse {packet[0]!r}")

    def put(self, data):
        """Over TCP, which the real one uses, a closed connection still takes a write."""
        with contextlib.suppress(ConnectionError):
            self.client.sendall(data)

    def send(self, reply):
        self.put(frame(run_length_encoded(reply)))

    def halt_all(self):
        for core in self.cores:
            core.halt()

    def stopped(self, reply):
        self.running = False
        self.send(reply)

    def poll(self):
        """The first core that is halted gives the reason, even if another has just stepped."""
        for thread, reason in enumerate([core.status() for core in self.cores], 1):
            if reason:
                self.halt_all()
                if reason == "step":
                    return self.stopped("S05")
                self.thread_to_read = self.thread_to_run = thread
                return self.stopped(f"T05thread:{self.name(thread)};hwbreak:;" if reason ==
                                    "breakpoint" else f"T02thread:{self.name(thread)};")

    def name(self, thread):
        return "p01." * self.multiprocess + f"{thread:02x}"

    def halted_core(self, thread):
        if thread not in range(1, len(self.cores) + 1):
            raise Fatal(f"there is no core for thread {thread}")
        if not self.cores[thread - 1].reason:
            raise Fatal("the core is not halted")
        return self.cores[thread - 1]

    @command(r"qSupported(.*)")
    def supported(self, features):
        if not re.fullmatch(r":[^;]+(;[^;]+)*", features):
            raise Fatal("qSupported must list the client's features")
        self.multiprocess = "multiprocess+" in features
        return ("PacketSize=1000;vContSupported+;multiprocess+;QStartNoAckMode+;hwbreak+;"
                "qXfer:features:read+;qXfer:memory-map:read+")

    @command(r"QStartNoAckMode")
    def stop_acknowledging(self):
        self.acks = False
        return "OK"

    @command(r"qXfer:features:read:(.*):(\w+),(\w+)")
    def description(self, annex, *piece):
        if annex != "target.xml":
            raise Fatal(f"there is no {annex}")
        features = "".join(
            f"<feature name='org.gnu.gdb.arm.{feature}'>" + "".join(
                f"<reg name='{name}' bitsize='{32 * len(words_of(name))}' "
                f"type='{TYPES.get(name, 'uint32')}'/>" for name in names) + "</feature>"
            for feature, names in self.features.items())
        architecture = ARCHITECTURES[self.chip.kind.cpuid >> 4 & 0xFFF]
        return piece_of('<?xml version="1.0"?>\n<!DOCTYPE target SYSTEM "gdb-target.dtd">\n'
                        f'<target version="1.0">\n<architecture>{architecture}</architecture>'
                        f"{features}</target>", *piece)

    @command(r"qXfer:memory-map:read::(\w+),(\w+)")
    def memory_map(self, *piece):
        return piece_of(MEMORY_MAP, *piece)

    @command(r"\?")
    def why_stopped(self):
        return f"T05thread:{self.name(1)};"

    @command(r"qAttached.*")
    def attached(self):
        return "1"

    @command(r"q([fs])ThreadInfo")
    def threads(self, which):
        names = (self.name(thread + 1) for thread in range(len(self.cores)))
        return "m" + ",".join(names) if which == "f" else "l"

    @command("T" + THREAD)
    def is_alive(self, thread):
        return "OK" if int(thread, 16) in range(1, len(self.cores) + 1) else "E01"

    @command("H([gc])" + THREAD)
    def choose_thread(self, purpose, thread):
        if (purpose, thread) == ("g", "-1"):
            raise Fatal("Hg cannot take every thread")
        setattr(self, "thread_to_read" if purpose == "g" else "thread_to_run", int(thread, 16) or 1)
        return "OK"

    def access_registers(self, names, value):
        core = self.halted_core(self.thread_to_read)
        words = [word for name in names for word in words_of(name)]
        if not value:
            return core.registers(words).hex()
        core.set_registers(words, bytes.fromhex(value))
        return "OK"

    @command(r"[gG](\w*)")
    def main_registers(self, values):
        return self.access_registers(MAIN, values)

    @command(r"[pP](\w+)=?(\w*)")
    def one_register(self, number, value):
        names = [name for each in self.features.values() for name in each][int(number, 16):][:1]
        return self.access_registers(names, value) if names else "E00"

    @command(r"m(\w+),(\w+)")
    def read_memory(self, address, size):
        """In halves of what is left, so that one word is read three times and can tear."""
        address, size, data = int(address, 16), int(size, 16), b""
        try:
            while left := size - len(data):
                piece = 1 << max(min(left, 256) // 2 - 1, 0).bit_length()
                data += self.cores[self.thread_to_read - 1].load(address + len(data), piece)
        except (BusFault, IndexError):
            return "E7a"
        return data.hex()

    @command(r"([MX])(\w+),\w+:(.*)")
    def write_memory(self, kind, address, text):
        """Always a byte at a time."""
        data = written_bytes(kind, text)
        try:
            self.cores[self.thread_to_read - 1].store(int(address, 16), data, 1)
        except (BusFault, IndexError):
            return "E7a"
        return "OK"

    @command(r"Z1,(\w+),\w+")
    def add_breakpoint(self, address):
        address = int(address, 16)
        for core in self.cores:
            core.enable_breakpoints(True)
            if address not in core.points and None not in core.points:
                raise Fatal("no hardware breakpoint is free")
            if address % 2 or address >= 0x20000000 and not core.any_address:
                raise Fatal(f"no breakpoint is possible at {address:#x}")
            slot = core.points.index(address if address in core.points else None)
            core.points[slot] = address
            core.set_comparator(slot, address)
        return "OK"

    @command(r"z1,(\w+),\w+")
    def remove_breakpoint(self, address):
        for core in (core for core in self.cores if int(address, 16) in core.points):
            slot = core.points.index(int(address, 16))
            core.points[slot] = None
            core.set_comparator(slot, None)
        return "OK"

    @command(r"vCont\?")
    def ways_to_resume(self):
        return "vCont;c;C;s;S"

    @command(r"([cs])\w*")
    def resume_chosen(self, action):
        return self.resume(f";{action}:{self.thread_to_run:x}")

    @command(r"vCont(;.*)")
    def resume(self, actions):
        """The last action that names a thread decides. To continue one is to continue all."""
        to_step = None
        for action, thread in re.findall(rf";(.)\w*(?::{THREAD})?", actions):
            named = int(thread or "0", 16) > 0
            if action not in "cCsS" or action in "sS" and not named:
                raise Fatal(f"cannot resume with {actions}")
            if named:
                to_step = int(thread, 16) if action in "sS" else None
        if to_step:
            self.halted_core(to_step).step()
        else:
            for core in self.cores:
                core.run()
        self.running = True
        if self.interrupted:  # though the cores now run
            self.interrupted = False
            self.stopped("S02")
        elif to_step:
            self.poll()

    @command(r"qRcmd,(\w*)")
    def monitor(self, text):
        text, said = bytes.fromhex(text).decode(), HELP
        if text == "info":
            said = "Target: simulated\n"
        elif text in ("reset", "reset halt"):
            with self.chip.now():
                self.chip.reset()
                if text == "reset halt":
                    self.cores[0].halt()
            for core in self.cores:
                core.status()
            said = "Resetting target\nDone\n" if text == "reset" else \
                "Resetting and halting target\nTarget halted\n"
        self.send("O" + said.encode().hex())
        return "OK"

    @command(r"(D|k|vKill).*")
    def leave(self, how):
        self.leaving = True
        return "OK" if how == "D" else None
