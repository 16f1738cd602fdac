"""A stand-in for a Black Magic Probe in front of a RunningChip, following the source of its
firmware 2.0.0, which was not run. It is on a pseudo-terminal, in the modes that a new one has.

    with BlackMagic(chip) as probe:       # wiring="jtag" or None makes the other scans fail
        pmukit("stat", "--target", probe.gdb_target, ...)
        probe.wait_until_idle()

A client must scan and then attach; core N is target N + 1. The probe's state outlives a client.
Closing the port drops DTR, which detaches and so resumes the core. While the core runs, every byte
but an interrupt is thrown away. `requests` lists the packets, and `resent` counts the replies that
were not acknowledged. Not modelled: flashing, semihosting, and the unwinding of a fault's frame.
"""
import contextlib
import ctypes
import fcntl
import os
import re
import select
import struct
import termios
import threading

from support.debug_port import WORD, BusFault
from support.openocd import wait_for
from support.running_chip import DCRDR, DEMCR, TRCENA
from support.stand_in import (BKPT, C_DEBUGEN, C_HALT, C_MASKINTS, C_STEP, GENERAL, HALTED,
                              MEMORY_MAP, VCATCH, Commands, DebuggedCore, piece_of, written_bytes)

INTERRUPT, HANG_UP = "\x03", "\x04"
IN_OPEN, IN_CLOSE = 0x20, 0x18
CATCHING = TRCENA | 1 << 10 | 1  # DEMCR, to halt at a HardFault and at a reset
CORE_NAMES = {0xC60: "M0+", 0xC24: "M4", 0xD21: "M33"}
# A name may be cut short, and the first that fits is taken: "halt" is halt_timeout.
MONITOR = ("version", "jtag_scan", "swd_scan", "swdp_scan", "auto_scan", "targets", "halt_timeout",
           "reset")
command = Commands()


class Unplugged(Exception):
    pass


class SerialPort:
    """A pseudo-terminal has no DTR, so this follows the opening and closing of its other end."""

    def __init__(self):
        self.ours, self.theirs = os.openpty()
        self.path, libc = os.ttyname(self.theirs), ctypes.CDLL(None)
        self.events = libc.inotify_init1(os.O_CLOEXEC)
        assert libc.inotify_add_watch(self.events, self.path.encode(), IN_OPEN | IN_CLOSE) >= 0
        self.unplugged = os.eventfd(0)
        self.users, self.received = 0, ""

    def close(self):
        for descriptor in (self.ours, self.theirs, self.events, self.unplugged):
            os.close(descriptor)

    def take_input(self):
        while select.select([self.ours], [], [], 0)[0]:
            self.received += os.read(self.ours, 65536).decode("latin-1")

    def follow_users(self):
        events = [mask for _, mask, _, _ in struct.iter_unpack("iIII", os.read(self.events, 4096))]
        for index, mask in enumerate(events, 1):
            self.users = max(self.users + (1 if mask & IN_OPEN else -1), 0)
            if self.users == 0:
                end = len(self.received)
                self.take_input()
                # If the next client has opened the port by now, what was waiting is its own.
                if index == len(events) and not select.select([self.events], [], [], 0)[0]:
                    end = len(self.received)
                self.received = self.received[:end] + HANG_UP + self.received[end:]
                termios.tcflush(self.theirs, termios.TCIFLUSH)
                fcntl.ioctl(self.theirs, termios.TIOCNXCL)

    def peek(self, seconds=None):
        """The next byte, or "" if none comes in time."""
        while not self.received:
            ready = select.select([self.unplugged, self.events, self.ours], [], [], seconds)[0]
            if self.unplugged in ready:
                raise Unplugged
            if self.events in ready:
                self.follow_users()
            elif ready:
                self.take_input()
            else:
                break
        return self.received[:1]

    def get(self, seconds=None, keep_hang_up=False):
        byte = self.peek(seconds)
        if not (keep_hang_up and byte == HANG_UP):
            self.received = self.received[1:]
        return byte

    def put(self, text):
        """A transfer that fills its last USB packet is followed by a zero byte."""
        if select.select([self.events], [], [], 0)[0]:
            self.follow_users()
        if self.users and HANG_UP not in self.received:
            os.write(self.ours, text.encode("latin-1") + b"\0" * (len(text) % 64 == 0))


class Core(DebuggedCore):
    def __init__(self, core):
        """A scan halts the core for a moment, and leaves DEMCR changed until a detach."""
        super().__init__(core)
        self.control(C_DEBUGEN | C_HALT)
        self.demcr_found = self.read(DEMCR)
        self.write(DEMCR, CATCHING)
        self.attached = self.stepping = self.at_breakpoint = False
        self.names = [*GENERAL, "xpsr", "msp", "psp", "masks"]
        if self.has_fpu:
            self.names += ["fpscr", *(f"s{number}" for number in range(32))]
        self.resume(False)

    def attach(self):
        self.control(C_DEBUGEN | C_HALT)
        self.signal()
        self.write(DEMCR, CATCHING)
        self.clear_comparators()
        self.enable_breakpoints(True)
        self.attached, self.points = True, [None] * min(self.comparators, 8)

    def detach(self):
        self.clear_comparators()
        self.write(DEMCR, self.demcr_found)
        for bits in (C_DEBUGEN | C_HALT, C_DEBUGEN, 0):
            self.control(bits)
        self.attached = False

    def resume(self, step):
        bits = C_DEBUGEN | (C_STEP | C_MASKINTS) * step
        if step != self.stepping:
            self.control(bits | C_HALT)
        self.stepping = step
        if self.at_breakpoint:
            self.skip_bkpt()
        self.control(bits)

    def signal(self):
        """None while it runs."""
        if not self.is_halted():
            return None
        reasons = self.take_reasons()
        self.at_breakpoint = bool(reasons & BKPT)
        if reasons & VCATCH and self.register("xpsr") & 0x1FF == 3:
            return 11
        return 2 if reasons & (HALTED | BKPT) == HALTED and not self.stepping else 5

    def description(self):
        def registers(names, bits, more=""):
            return "".join(f'<reg name="{name}" bitsize="{bits}"{more}/>' for name in names)
        features = {
            "m-profile": registers(GENERAL[:13], 32) + registers(["sp"], 32, ' type="data_ptr"')
            + registers(["lr", "pc"], 32, ' type="code_ptr"')
            + registers(["xpsr"], 32, ' regnum="25"'),
            "m-system": registers(["msp", "psp"], 32, ' save-restore="no" type="data_ptr"')
            + registers(["primask", "basepri", "faultmask", "control"], 8, ' save-restore="no"')}
        if self.has_fpu:
            features["vfp"] = registers(["fpscr"], 32) + registers(
                (f"d{number}" for number in range(16)), 64, ' type="float"')
        return ('<?xml version="1.0"?><!DOCTYPE target SYSTEM "gdb-target.dtd"><target>  '
                "<architecture>arm</architecture> " + "".join(
                    f'<feature name="org.gnu.gdb.arm.{name}">{text}</feature>'
                    for name, text in features.items()) + "</target>")


def in_hex(data):
    return data.hex().upper()


class BlackMagic:
    def __init__(self, chip, wiring="swd"):
        self.chip, self.wiring = chip, wiring
        self.cores, self.core, self.last_core = [], None, None
        self.acks, self.running, self.idle = True, False, True
        self.requests, self.resent, self.failure = [], 0, None

    def __enter__(self):
        self.port = SerialPort()
        self.gdb_target = f"gdb:{self.port.path}"
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()
        return self

    def __exit__(self, *_):
        os.eventfd_write(self.port.unplugged, 1)
        self.thread.join(60)
        self.port.close()
        assert self.failure is None, repr(self.failure)

    def wait_until_idle(self):
        wait_for(lambda: self.idle or self.failure, "the probe to be done with its client")

    def serve(self):
        try:
            with contextlib.suppress(Unplugged):
                while True:
                    self.wait_for_halt()
                    self.handle(self.receive())
        except Exception as failure:
            self.failure = failure

    def wait_for_halt(self):
        while self.running and self.core:
            if signal := self.core.signal():
                self.running = False
                self.send(f"T{signal:02X}thread:1;")
            elif self.port.get(0.002, keep_hang_up=True) in (INTERRUPT, HANG_UP):
                self.core.control(C_DEBUGEN | C_HALT)

    def receive(self):
        while (byte := self.port.get()) != HANG_UP:
            self.idle, text = False, ""
            if byte != "$":
                continue
            while not re.search(r"(?s)#..\Z", text[-3:]) and len(text) < 1027:
                text += self.port.get()
                if text[-1] == HANG_UP and not self.port.users:
                    return HANG_UP
            request = text[:-3].rpartition("$")[2]
            is_sound = text[-3:].lower() == f"#{sum(map(ord, request)) % 256:02x}"
            if self.acks:
                self.port.put("+" if is_sound else "-")
            if is_sound or not self.acks:
                return request
        return HANG_UP

    def handle(self, request):
        if request == HANG_UP:
            self.detach()
            self.acks = self.idle = True
            return
        self.requests.append(request)
        if self.core is None and request[:1] in tuple("gGmMXpPzZ"):
            self.send("EFF")
        elif (reply := command.answer(self, request)) is not None:
            self.send(reply)

    def send(self, reply, start="$"):
        """Whatever byte comes next is taken for the acknowledgement, and is lost if it is not."""
        for _ in range(3):
            self.port.put(f"{start}{reply}#{sum(map(ord, reply)) % 256:02X}")
            if start == "%" or not self.acks or \
                    self.port.get(2, keep_hang_up=True) in ("+", HANG_UP):
                return
            self.resent += 1

    def say(self, *lines):
        for line in lines:
            self.send("O" + in_hex(f"{line}\n".encode()))

    @command(r"qSupported.*")
    def supported(self):
        """An acknowledgement of this reply brings acknowledgements back."""
        if not self.acks:
            self.port.put("+")
        self.send("PacketSize=400;qXfer:memory-map:read+;qXfer:features:read+;vContSupported+;"
                  "QStartNoAckMode+")
        self.acks = self.acks or self.port.get(0.1, keep_hang_up=True) == "+"

    @command(r"QStartNoAckMode")
    def stop_acknowledging(self):
        if not self.acks:
            self.port.put("+")
        self.acks = False
        return "OK"

    @command(r"qXfer:(features:read:target.xml|memory-map:read:):(\w+),(\w+)")
    def document(self, name, *piece):
        if not (core := self.core or self.last_core):
            return "E01"
        return piece_of(core.description() if "features" in name else MEMORY_MAP, *piece)[:1024]

    @command(r"(!|qC|qsThreadInfo|vCont\?|vStopped)")
    def constant(self, request):
        return {"qC": "QC1", "qsThreadInfo": "l", "vCont?": "vCont;c;C;s;S;t"}.get(request, "OK")

    @command(r"qfThreadInfo")
    def threads(self):
        return "m1" if self.core else "l"

    @command(r"qAttached(.*)")
    def attached(self, process):
        return "0" if self.core and not process else "E01"

    @command(r"H.(.*)")
    def choose_thread(self, thread):
        return "OK" if re.fullmatch(r"0*[01]", thread) else "E01"

    @command(r"qRcmd,(\w*)")
    def monitor(self, text):
        word, *_ = *bytes.fromhex(text).decode().split(), ""
        name = next((name for name in MONITOR if name.startswith(word)), None)
        if name is None:
            return ""
        if name == "version":
            self.say("Black Magic Probe v2.0.0, Hardware Version 6")
        elif name == "halt_timeout":
            self.say("Cortex-M timeout to wait for device halts: 2000")
        elif name == "reset":
            self.forget_cores()
            self.chip.reset()
        elif not (self.list_cores() if name == "targets" else self.scan(name[:3])):
            return in_hex(b"Failed\n\0")
        return "OK"

    def scan(self, kind):
        self.say("Target voltage: 3.3V")
        self.forget_cores()
        if kind == "aut" and self.wiring != "jtag":
            self.say("JTAG scan found no devices, trying SWD!")
        if self.wiring and (kind == "aut" or self.wiring.startswith(kind)):
            self.cores = [Core(core) for core in self.chip.cores]
            return self.list_cores()
        self.say(*{"swd": ["SWD scan failed!"], "jta": ["JTAG device scan failed!"],
                   "aut": ["SWD scan found no devices.", "auto scan failed!"]}[kind])
        return False

    def list_cores(self):
        self.say("Available Targets:", "No. Att Driver")
        driver = "RP2040" if len(self.cores) > 1 else "STM32F40x"
        for number, core in enumerate(self.cores, 1):
            self.say(f"{number:2} {'*' * core.attached:>3}  {driver} "
                     f"{CORE_NAMES[self.chip.kind.cpuid >> 4 & 0xFFF]}")
        if not self.cores:
            self.say("No usable targets found.")
        return bool(self.cores)

    def announce_loss(self):
        self.send("Stop:W00", start="%")
        self.say("You are now detached from the previous target.")

    def forget_cores(self):
        for core in (core for core in self.cores if core.attached):
            core.detach()
        if self.core:
            self.announce_loss()
        self.cores, self.core, self.last_core = [], None, None

    @command(r"vAttach;(\w+)")
    def attach(self, number):
        """Another core that was attached stays so, and halted."""
        core = dict(enumerate(self.cores, 1)).get(int(number, 16))
        if core and core is self.core:
            self.announce_loss()
        self.core = core
        if not core:
            return "E01"
        core.attach()
        return "T05thread:1;"

    @command(r"D.*")
    def detach(self):
        if self.core:
            self.core.detach()
            self.core, self.last_core = None, self.core
        return "OK"

    @command(r"(k|vKill;).*")
    def kill(self, how):
        if self.core:
            self.chip.reset()
        self.detach()
        return None if how == "k" else "OK"

    @command(r"\?")
    def why_stopped(self):
        self.running = bool(self.core)
        return None if self.core else "W00"

    @command(r"(vCont;)?([cCs]).*")
    def resume(self, verbose, action):
        """It does not step over a breakpoint."""
        if not self.core:
            return "E01" if verbose else "X1D"
        self.core.resume(action == "s")
        self.running = True

    def access_registers(self, names, value):
        if not value:
            return in_hex(self.core.registers(names))
        self.core.set_registers(names, bytes.fromhex(value))
        return "OK"

    @command(r"[gG](\w*)")
    def all_registers(self, values):
        return self.access_registers(self.core.names, values)

    @command(r"[pP](\w+)=?(\w*)")
    def one_register(self, number, value):
        """The number counts words of `g`, whatever target.xml says: xPSR's 25 is s4 here. Past
        the last, a read gives whatever register was read before."""
        if len(value) > 8:
            return "EFF"
        if names := self.core.names[int(number, 16):][:1]:
            return self.access_registers(names, value)
        return "OK" if value else in_hex(self.core.load(DCRDR, 4))

    @command(r"m(\w+),(\w+)")
    def read_memory(self, address, size):
        if int(size, 16) > 512:
            return "E02"
        try:
            return in_hex(self.core.load(int(address, 16) & WORD, int(size, 16)))
        except BusFault:
            return "E01"

    @command(r"([MX])(\w+),\w+:(.*)")
    def write_memory(self, kind, address, text):
        address, data = int(address, 16) & WORD, written_bytes(kind, text)
        width = next(each for each in (4, 2, 1) if (address | len(data)) % each == 0)
        try:
            self.core.store(address, data, width)
        except BusFault:
            return "E01"
        return "OK"

    @command(r"([zZ])(\d),(\w+),(\d+)")
    def breakpoint(self, action, kind, address, size):
        """One in RAM is accepted even where the FPB cannot reach it."""
        if action == "Z" and kind != "1":
            return ""
        point = (kind, int(address, 16), size)
        old, new = (None, point) if action == "Z" else (point, None)
        if old not in self.core.points:
            return "E01"
        slot = self.core.points.index(old)
        self.core.points[slot] = new
        self.core.set_comparator(slot, new and new[1])
        return "OK"
