"""Results read out of running firmware's RAM. It runs on QEMU, whose RAM is a file that is also the
system bus of the simulated debug port, so real OpenOCD reads it while it changes."""
import contextlib
import mmap
import re
import struct
import subprocess

import pytest

from support import ROOT, costs, counts, debug_chips, firmware, openocd, pmukit, records, run
from support.watching import Watching

RAM_BYTES = 16 << 20
MAGIC, REQUEST, FIGURES = 0, 8, 96


class SharedRam:
    """`deaf` loses writes and `stale` holds an old byte, as a data cache would."""

    def __init__(self, path):
        path.write_bytes(b"")
        with open(path, "r+b") as file:
            file.truncate(RAM_BYTES)
            self.bytes = mmap.mmap(file.fileno(), RAM_BYTES)
        self.path, self.size, self.deaf, self.stale = path, RAM_BYTES, False, None
        self.words = memoryview(self.bytes).cast("I")

    def read(self, offset):
        return self.words[offset // 4] ^ (offset == self.stale)

    def write(self, offset, value, _):
        if not self.deaf:
            self.words[offset // 4] = value


def area_of(elf, name="pmk_live_area"):
    return int(re.search(rf"(\w+) . \S*{name}", run("nm", elf).stdout)[1], 16)


@contextlib.contextmanager
def running(command):
    process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.terminate()
        process.wait()


class Board:
    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        self.ram = server.chip.system_bus.blocks[0] = SharedRam(folder / "ram")

    def build(self, *flags, source="tests/firmware/live.c"):
        output = self.folder / f"fw{len(list(self.folder.glob('*.elf')))}.elf"
        return firmware.build("r5", output, source, flags=" ".join(flags))

    @contextlib.contextmanager
    def run(self, elf, ready=b"pmkl"):
        self.ram.bytes[:1 << 20] = bytes(1 << 20)
        with running(firmware.qemu_command(
                "r5", elf, "-machine", "memory-backend=ram", "-object",
                f"memory-backend-file,id=ram,size={RAM_BYTES},mem-path={self.ram.path},share=on")):
            at = area_of(elf) if ready else 0
            openocd.wait_for(lambda: self.ram.bytes[at:at + 4] == ready if ready
                             else self.ram.words[0], "the firmware to start")
            yield

    def stat(self, elf, *arguments, **options):
        return pmukit("stat", "--target", self.server.target, "--elf", elf, *arguments, **options)


@pytest.fixture
def board(tmp_path):
    """With a target for the system bus, which is the fastest way to it."""
    server = openocd.cortex_r5()
    server.commands += ("target create sim.bus mem_ap -dap sim.dap -ap-num 0",)
    with server:
        yield Board(tmp_path, server)


@pytest.fixture
def plain_board(tmp_path):
    with openocd.cortex_r5() as server:
        yield Board(tmp_path, server)


def passes_in(snapshot):
    """Checks that a snapshot is of one moment, and returns how many passes it covers."""
    assert [(each["scope"], each["name"]) for each in snapshot[:5]] == [
        ("duration", "total"), ("region", "first"), ("region", "second"), ("task", "control"),
        ("interrupt", "timer")]
    first, second, _, timer = (counts(each)["instructions"] for each in snapshot[1:5])
    passes = first["samples"]
    assert (first["value"], first["status"]) == (2001 * passes, "ok")
    assert (second["value"], second["samples"], timer["samples"]) == (201 * passes, passes, passes)
    assert snapshot[-1]["load"]["mean"] == 30
    return passes


def snapshots(lines):
    starts = [index for index, each in enumerate(lines) if each["scope"] == "duration"]
    return [lines[start:end] for start, end in zip(starts, starts[1:] + [None])]


def test_regions_tasks_interrupts_and_load_are_read_whole_from_a_running_r5(plain_board):
    board = plain_board
    elf = board.build()
    with board.run(elf):
        with Watching(board.server.target, "--elf", elf) as watch:
            watch.wait(lambda: len(snapshots(list(watch.records))) > 1, "a second snapshot")
            watch.finish()
        text = board.stat(elf).stdout
    passes = [passes_in(each) for each in snapshots(watch.records)]
    assert passes == sorted(set(passes)) and passes[0] > 0 and watch.notes == []
    assert all(each["cumulative"] and each["time_ns"] for each in watch.records)
    assert re.search(r"region first.*\n(.*\n)*\s+instructions\s+2,001\s", text)
    assert board.server.chip.cores[0].halts == 0
    assert set(board.server.chip.system_bus.writes) == {area_of(elf) + REQUEST}


def test_the_same_over_gdb_and_beside_a_counted_event(tmp_path):
    elf = firmware.build("r5", tmp_path / "fw.elf", "tests/firmware/live.c")
    stub = tmp_path / "gdb"
    with running(firmware.qemu_command("r5", elf, "-gdb", f"unix:{stub},server=on,wait=off")):
        openocd.wait_for(stub.exists, "QEMU to listen")
        stat = ("stat", "--target", f"gdb:{stub}", "--elf", elf, "--format", "json", "--timeout",
                "60s")
        alone = records(pmukit(*stat).stdout)
        counted, *beside = records(pmukit(*stat, "-e", "cycles", "--duration", "50ms").stdout)
    # The instructions that QEMU's stub must run to reach the PMU are counted by the firmware too.
    first = counts(beside[1])["instructions"]
    assert first["min"] == 2001 and 0 < passes_in(alone) < first["samples"]
    assert first["status"] == ("ok" if first["max"] == 2001 else "suspect")
    assert counts(beside[0])["instructions"]["status"] == "suspect"
    assert all(each["emulated"] for each in alone) and counts(counted)["cycles"]["value"] > 0


def test_with_halt_the_core_itself_reads_the_area(plain_board):
    board = plain_board
    elf = board.build()
    board.server.chip.taps[0].ports[0].identity = 0  # no port to the system bus
    with board.run(elf):
        assert "no way to the memory of sim.r5" in board.stat(elf, status=2).stderr
        assert passes_in(records(board.stat(elf, "--halt", "--format", "json").stdout)) > 0
    core = board.server.chip.cores[0]
    assert core.halts > 0 and not core.halted and core.debug.violations == []


def test_a_restart_of_the_firmware_is_told_and_survived(board):
    elf = board.build()
    with contextlib.ExitStack() as first_life:
        first_life.enter_context(board.run(elf))
        with Watching(board.server.target, "--elf", elf) as watch:
            first_life.close()
            watch.wait_for_note("the firmware has not answered")
            with board.run(elf):
                watch.wait_for_note("the firmware started again")
                watch.finish()
    assert all(passes_in(each) for each in snapshots(watch.records))


def test_too_little_room_says_how_much_to_give(board):
    small = board.build("-DROOM=100")
    with board.run(small):
        advice = re.search(r"room for 100: write PMK_LIVE\(set, (\d+)\)",
                           board.stat(small, status=3).stderr)
    enough = board.build(f"-DROOM={advice[1]}")
    with board.run(enough):
        assert passes_in(records(board.stat(enough, "--format", "json").stdout))


def test_a_set_that_did_not_open_is_explained(board):
    elf = board.build("'-DEVENTS=\"cycels\"'")
    with board.run(elf):
        assert "set is not open: cycels: no such event" in board.stat(elf, status=3).stderr


def test_nothing_is_written_until_the_area_is_found(board):
    elf, stale = board.build("-DPUBLISHES=0"), board.build("-DROOM=9000 -O0")
    with board.run(elf, ready=None):
        assert "has not set up its live area" in board.stat(elf, "--timeout", "3s", status=3).stderr
        assert "does not match the target's memory" in board.stat(stale, "--timeout", "1s",
                                                                  status=2).stderr
    assert board.server.chip.system_bus.writes == []


def test_a_data_cache_gives_a_message_and_no_numbers(board):
    elf = board.build()
    with board.run(elf), Watching(board.server.target, "--elf", elf) as watch:
        board.ram.stale = area_of(elf) + FIGURES + 60
        watch.wait_for_note("garbled: put the live area where no data cache")
        board.ram.stale = None
        watch.settle()
        board.ram.deaf = True
        watch.wait_for_note("has not answered")
        board.ram.deaf = False
        watch.finish()
    assert all(passes_in(each) for each in snapshots(watch.records))


def test_a_later_version_is_refused_by_number(board):
    elf = board.build()
    struct.pack_into("<4sI", board.ram.bytes, area_of(elf) + MAGIC, b"pmkl", 3)
    assert "of version 3" in board.stat(elf, status=2).stderr


def test_the_text_of_version_1_is_still_read(board):
    elf = board.build()
    area, ram = area_of(elf), board.ram
    text = (b'{"pmukit":1,"scope":"region","name":"old","cumulative":true,"counts":'
            b'[{"event":"cycles","status":"ok","value":77}]}\n')

    def answer(offset, request, _):
        checksum = request
        for byte in text:
            checksum = (checksum ^ byte) * 16777619 % 2**32
        struct.pack_into(f"<6I{len(text)}s", ram.bytes, offset, request, request, 2048, len(text),
                         0, checksum, text)

    struct.pack_into("<4sI", ram.bytes, area + MAGIC, b"pmkl", 1)
    ram.write = answer
    record, = records(board.stat(elf, "--format", "json").stdout)
    assert (record["name"], counts(record)["cycles"]["value"]) == ("old", 77)


@pytest.mark.parametrize("board_name", ["r5", firmware.lean("r5-thumb", 4)], ids=["full", "lean"])
def test_the_command_formats_what_the_firmware_would_have_written(board, board_name):
    elf = firmware.build(board_name, board.folder / "fw.elf", "tests/firmware/live_and_records.c",
                         optimise="-O2" if board_name == "r5" else "-Os")
    with board.run(elf):
        published = records(board.stat(elf, "--format", "json").stdout)
        at = area_of(elf, "written")
        log = board.folder / "log"
        log.write_bytes(board.ram.bytes[at:board.ram.bytes.find(b"\0", at)])
    written = records(pmukit("report", "--format", "json", log).stdout)
    for record in published + written:
        for key in ("time_ns", "sequence", "check"):
            record.pop(key, None)
        for count in record["counts"]:
            for key in ("value", "min", "max") if record["name"] == "(other)" else ():
                count.pop(key, None)  # it is still running
            if board_name != "r5":
                count.pop("reason", None)  # the command has the longer sentences
    assert published == written and len(written) == 7


@pytest.mark.parametrize("core", ["m4", "r5"])
@pytest.mark.parametrize("is_lean", [False, True], ids=["full", "lean"])
def test_publishing_takes_little_stack_field_case_36(core, is_lean, tmp_path):
    found = costs.worst_costs(core, is_lean, tmp_path, [costs.PROMISE])[costs.PROMISE]
    assert found["live"].stack <= 96
    assert found["live"].instructions > 1000


def test_publishing_links_no_report_code_even_with_a_load_meter(board):
    symbols = run("nm", "--defined-only", board.build()).stdout
    assert "pmk_load_read" in symbols
    assert not re.findall(r"pmk_(?:report|record|json|write|strerror|sentence|load_report)",
                          symbols)


def test_the_numbers_of_reasons_stay_as_firmware_publishes_them():
    rows = re.findall(r"^([A-Z]+)\((\w+),", (ROOT / "src/core/reasons.def").read_text(), re.M)
    for line in (ROOT / "tests/live/reasons").read_text().split("\n\n"):
        kind, *published = line.split()
        assert [name for each, name in rows if each == kind][:len(published)] == published


def test_perfs_columns_are_refused_as_they_cannot_name_a_region(board):
    assert "use --format csv" in board.stat(board.build(), "-x,", status=2).stderr


def test_firmware_without_the_line_is_told_so(board):
    elf = board.build(source="examples/first_region.c")
    done = board.stat(elf, "--duration", "1ms", status=None)
    assert "does not use PMK_LIVE" in done.stderr and "add --halt" in done.stderr


def test_a_big_endian_core_writes_the_same_bytes(tmp_path):
    program = tmp_path / "publisher"
    run("powerpc-linux-gnu-gcc", "-O2", "-static", "-no-pie", f"-I{ROOT}/include", f"-I{ROOT}/src",
        ROOT / "tests/live/big_endian.c", ROOT / "src/core/publish.c", "-o", program)
    chip = debug_chips.cortex_r5()
    ram = chip.system_bus.blocks[area_of(program)] = SharedRam(tmp_path / "ram")
    with openocd.OpenOcd(chip, *openocd.ONE_PORT, "target create sim.bus mem_ap -endian big -dap "
                         "sim.dap -ap-num 0") as server, \
            running(["timeout", "120", "qemu-ppc", program, ram.path]):
        openocd.wait_for(lambda: ram.bytes[:4] == b"pmkl", "the program to start")
        record, = records(pmukit("stat", "--target", server.target, "--elf", program, "--format",
                                 "json").stdout)
    assert counts(record)["cycles"]["value"] == 0x0102030405


@pytest.mark.parametrize("compiler", [
    "arm-none-eabi-gcc -O2 -flto", "clang --target=armv7r-none-eabi -O2",
    "arm-none-eabi-g++ -x c++"])
def test_the_example_in_the_manual_leaves_an_area_that_can_be_found(compiler, tmp_path):
    page = (ROOT / "docs/probe-results.md").read_text()
    example = re.search(r"```c\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "example.c").write_text(example)
    run(*compiler.split(), "-mcpu=cortex-r5", "-ffreestanding", "-Wall", "-Wextra", "-Werror",
        f"-I{ROOT}/include", "-c", tmp_path / "example.c", "-o", tmp_path / "example.o")
    run("arm-none-eabi-gcc", "-nostdlib", "-Wl,-e,main,--unresolved-symbols=ignore-all",
        tmp_path / "example.o", "-o", tmp_path / "example.elf")
    assert area_of(tmp_path / "example.elf") % 4 == 0
