"""Mapped units, over plain files. PMUKIT_SYSROOT stands in for /dev/mem, /proc and /sys, in every
test, so that none can reach this machine's own."""
import mmap
import os
import signal
import subprocess
import sys
import time

import pytest

from support import PMUKIT, ROOT, counts, pmukit, records, run

PAGE = mmap.PAGESIZE
RDWR = ("-e", "clkdiv2_rdwr")
BRIEFLY = ("--duration", "1ms")


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("PMUKIT_SYSROOT", str(tmp_path))
    return tmp_path


def write(path, content=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.fixture
def file(root):
    return write(root / "registers", bytes(0x10000))


@pytest.fixture
def dev_mem(root):
    return write(root / "dev/mem", bytes(0x10000))


def hardware(file, *steps):
    return "--", sys.executable, ROOT / "tests/support/registers.py", file, *steps


def on(file, *units):
    return "--target", f"mem:{file}", *(f"--pmu={unit}" for unit in units)


def measure(*arguments):
    return records(pmukit("stat", "--format", "json", *arguments).stderr)[-1]


def values(record):
    assert all(count["status"] == "ok" for count in record["counts"]), record
    return [count["value"] for count in record["counts"]]


def refusal(file, *arguments, status=2):
    """The one line of a refusal, which must leave the file as it was."""
    before = file.read_bytes()
    done = pmukit("stat", *arguments, *BRIEFLY, status=status)
    assert done.stdout == "" and done.stderr.count("\n") == 1 and file.read_bytes() == before
    return done.stderr


@pytest.mark.parametrize("address", ["0x3000", "0x3a00"])
def test_a_dmc620_counts_at_either_base_and_is_left_as_found(file, address):
    found = bytearray(0x10000)
    found[0x3A10:0x3A24] = bytes(range(1, 17)) + bytes([0x86, 1, 0, 0])
    found[0x3A30] = 99
    write(file, bytes(found))
    record = measure(*on(file, f"dmc620@{address}"), "-e", "clkdiv2_rdwr,mask=0xff,match=0x10,inv",
                     *hardware(file, "expect:0x3a10:0xff", "expect:0x3a18:0x10",
                               "expect:0x3a20:0x4b", "dmc:0x3a00:0x12:1000"))
    assert values(record) == [1000] and file.read_bytes() == found


def test_controllers_are_summed_and_counted_singly(file):
    record = measure(*on(file, "dmc620@0x1000", "far=dmc620@0x2a00"), "-e",
                     "clkdiv2_rdwr,far/clkdiv2_activate/",
                     *hardware(file, "dmc:0x1a00:0x12:1000", "dmc:0x2a00:0x12:234",
                               "dmc:0x1a00:0x11:50", "dmc:0x2a00:0x11:7"))
    assert values(record) == [1234, 7]
    assert [(part["pmu"], part["value"]) for part in record["counts"][0]["parts"]] == [
        ("dmc620_0", 1000), ("far", 234)]


@pytest.mark.parametrize("extra, size", [((), 64), (("-M", "bytes-per-transfer=32"), 32)])
def test_bandwidth_is_bytes_per_transfer_times_transfers_per_second(file, extra, size):
    record = measure(*on(file, "dmc620@0x1000", "dmc620@0x2000"), "-M", "bandwidth", *extra,
                     *hardware(file, "dmc:0x1a00:0x12:3000000", "dmc:0x2a00:0x12:1000000"))
    bandwidth, = (each["value"] for each in record["metrics"] if each["name"] == "bandwidth")
    assert bandwidth == pytest.approx(size * 4e6 / (record["elapsed_ns"] / 1e9), rel=1e-4)


def test_polling_misses_no_wrap_field_case_8(file):
    steps = ["dmc:0x1a00:2:0x70000000", "polled:0x1a00"] * 10
    count, = measure(*on(file, "dmc620@0x1000"), "-e", "clkdiv2_queue_depth",
                     *hardware(file, *steps))["counts"]
    assert count["value"] == 10 * 0x70000000
    # On a busy machine a poll can be late, and then it must say so.
    assert count["status"] == "ok" or "wrapped" in count["reason"]


def test_a_poll_that_comes_too_late_makes_the_count_suspect(file):
    script = 'kill -STOP $PPID; "$@"; sleep 0.2; kill -CONT $PPID'
    steps = hardware(file, "dmc:0x1a00:2:5", "put:0x1a08:1")[1:]
    count, = measure(*on(file, "dmc620@0x1000"), "-e", "clkdiv2_queue_depth",
                     "--", "sh", "-c", script, "sh", *steps)["counts"]
    assert count["status"] == "suspect" and "wrapped" in count["reason"]


def test_the_device_monitor_is_big_endian_field_case_7(file):
    record = measure(*on(file, "qoriq@0x1000"), "--chip", "p1013", "-e", "C2:0,platform_cycles",
                     *hardware(file, "expect_big:0x1030:0x00400000", "add_big:0x1038:768",
                               "add_big:0x101c:2", "add_big:0x1018:5"))
    assert [(count["pmu"], count["value"]) for count in record["counts"]] == [
        ("device", 768), ("device", 2 * 2**32 + 5)]
    message = refusal(file, *on(file, "qoriq@0x1000"), "--chip=p1013", "-e", "device/instructions/")
    assert "core" in message and "2" in message


def test_a_number_that_fits_two_units_is_refused_field_case_29(file):
    message = refusal(file, *on(file, "qoriq@0x1000"), "--chip", "p1013", "-e", "Ref:2")
    assert "core/" in message and "device/" in message


@pytest.mark.parametrize("how", [("--chip", "iop310"), ("--pmu", "iop310-pmon@0x1100")])
def test_the_80312_is_found_by_chip_or_by_address(file, how):
    record = measure(*on(file), *how, "-e", "timestamp,pecr14,mode=6",
                     *hardware(file, "expect:0x1104:6", "add:0x1110:9", "add:0x1148:77"))
    assert [count["value"] for count in record["counts"]] == [9, 77]


def test_registers_that_never_move_give_no_good_zero(file):
    done = pmukit("stat", *on(file, "dmc620@0x1000"), "-e", "clk_cycle_count,clkdiv2_rdwr",
                  *BRIEFLY, "--format", "json")
    assert [count["status"] for count in records(done.stdout)[0]["counts"]] == [
        "unavailable", "suspect"]


@pytest.mark.parametrize("units, cause", [
    (["dmc620@0x1004"], "not aligned"), (["dmc620@0x1800"], "0xa00"),
    (["qoriq@0x1100"], "not aligned"), (["iop310-pmon@0x1110"], "not aligned"),
    (["arm-pmu@0x1004"], "not aligned"), (["arm-pmu@0x1000"], "left untouched"),
    (["dmc620@0x10000"], "ends before"), (["dmc620@0xfffffffffffff000"], "ends before"),
    (["dmc620@0x1000", "dmc620@0x1a00"], "already the unit 'dmc620_0'"),
    (["dmc620@0x1000", "iop310-pmon@0x1b00"], "already the unit"), ([], "--pmu")])
def test_a_wrong_address_is_refused(file, units, cause):
    assert cause in refusal(file, *on(file, *units), *RDWR)


@pytest.mark.parametrize("kind", ["dmc620", "qoriq", "iop310-pmon"])
def test_another_devices_registers_get_no_write(file, kind):
    write(file, bytes(0x2000) + bytes(range(256)) * 16)
    message = refusal(file, *on(file, "dmc620@0x1000", f"{kind}@0x2000"), *RDWR)
    assert "at 0x2" in message and "left untouched" in message


def test_a_path_that_holds_no_registers_is_refused(file, root):
    os.mkfifo(root / "pipe")
    for path, status, cause in [("", 2, "needs a path"), (root, 2, "directory"),
                                (root / "pipe", 2, "cannot hold"), (root / "none", 3, "No such")]:
        assert cause in refusal(file, *on(path, "dmc620@0x1000"), *RDWR, status=status)
    assert "debugger" in refusal(file, *on(file, "dmc620@0x1000"), "--halt", *RDWR)


def test_a_bus_error_is_a_failure_with_its_address(file):
    done = pmukit("stat", *on(file, "dmc620@0x1000"), *RDWR, "--", "truncate", "-s", "0", file,
                  status=3)
    assert "nothing answers at 0x1a" in done.stderr


def test_two_processes_cannot_take_one_unit(file):
    def inside(unit, status):
        return pmukit("stat", *on(file, "dmc620@0x1000"), *RDWR, "--", PMUKIT, "stat",
                      *on(file, unit), *RDWR, *BRIEFLY, status=status).stderr
    assert "in use by another pmukit, process" in inside("dmc620@0x1a00", 3)
    inside("dmc620@0x2000", 0)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_frees_the_unit(file, ending):
    with subprocess.Popen([PMUKIT, "stat", *on(file, "dmc620@0x1000"), *RDWR, "--duration", "100s"],
                          stdout=subprocess.DEVNULL) as process:
        while file.read_bytes()[0x1A20] != 0x49 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(ending)
    assert any(file.read_bytes()) == (ending == signal.SIGKILL)
    record = measure(*on(file, "dmc620@0x1000"), *RDWR, *hardware(file, "dmc:0x1a00:0x12:5"))
    assert values(record) == [5]


@pytest.mark.parametrize("address, offset", [("0x10008c000", 0xA00), ("0x0", 0xA00),
                                             ("0x10018ca00", PAGE + 0xA00)])
def test_a_uio_device_takes_physical_addresses_and_offsets(root, address, offset):
    # Each map is a page of the device. Kernels differ on whether `addr` is rounded down.
    offset += 0xC000 % PAGE if address != "0x0" else 0
    device = write(root / "dev/uio3", bytes(2 * PAGE))
    for index, (first, size) in enumerate([(0x10008C000, 0x1000), (0x10018CA00, 0x200)]):
        first -= first % PAGE if address == "0x0" and index == 0 else 0
        write(root / f"sys/class/uio/uio3/maps/map{index}/addr", f"0x{first:016x}\n")
        write(root / f"sys/class/uio/uio3/maps/map{index}/size", f"0x{size:016x}\n")
    (root / "dev/dmc").symlink_to("uio3")
    record = measure(*on(root / "dev/dmc", f"dmc620@{address}"), *RDWR,
                     *hardware(device, f"dmc:{offset}:0x12:42"))
    assert values(record) == [42]
    assert "no map of" in refusal(device, *on(device, "dmc620@0x20008c000"), *RDWR)


def test_on_linux_a_mapped_unit_counts_beside_the_kernels_events(dev_mem):
    record = measure("--pmu", "dmc620@0x1000", "-e", "task-clock", "-M", "bandwidth",
                     *hardware(dev_mem, "dmc:0x1a00:0x12:1000"))
    assert counts(record)["clkdiv2_rdwr"]["value"] == 1000
    assert counts(record)["task-clock"]["value"] > 0 and record["metrics"][0]["value"] > 0
    assert not any(dev_mem.read_bytes())


def test_on_linux_the_chip_names_a_mapped_units_events(dev_mem):
    record = measure("--chip", "mpc8540", "--pmu", "qoriq@0x1000", "-e", "l2_data_misses",
                     *hardware(dev_mem, "expect_big:0x1050:0x00790000", "add_big:0x1058:12"))
    assert values(record) == [12]


OWNED = {
    "perf": ({"sys/bus/event_source/devices/arm_dmc620_1/type": "9"}, 3, "drop --pmu"),
    "claimed": ({"proc/iomem": "00000000-0000ffff : PCI Bus 0000:00\n  00001b00-00001bff : uart\n"},
                3, "as uart"),
    "bound": ({"proc/iomem": "00001a00-00001bff : ARMHD620:00\n",
               "sys/bus/platform/devices/ARMHD620:00/driver/name": ""}, 3, "ARMHD620:00"),
    "tree": ({"sys/bus/platform/devices/1000.memory/driver/name": ""}, 3, "as 1000.memory"),
    "ram": ({"proc/iomem": "00000000-7fffffff : System RAM\n"}, 2, "is RAM"),
}


@pytest.mark.parametrize("case", OWNED)
def test_what_the_kernel_owns_is_refused_in_physical_memory_only(root, dev_mem, file, case):
    files, status, cause = OWNED[case]
    for name, content in files.items():
        write(root / name, content)
    for target in (("--pmu", "dmc620@0x1000"), on(dev_mem, "dmc620@0x1000")):
        assert cause in refusal(dev_mem, *target, *RDWR, status=status)
    pmukit("stat", *on(file, "dmc620@0x1000"), *RDWR, *BRIEFLY)


def test_a_device_without_a_driver_is_free(root, dev_mem):
    write(root / "proc/iomem", "00000000-000019ff : uart\n00001a00-00001b9f : ARMHD620:00\n"
          "  00001a00-00001b9f : Reserved\n00001ba0-00001fff : timer\n")
    write(root / "sys/bus/platform/devices/ARMHD620:00/uevent")
    write(root / "sys/bus/event_source/devices/arm_dmc620_2/type")
    record = measure(*on(dev_mem, "dmc620@0x1000"), *RDWR, *hardware(dev_mem, "dmc:0x1a00:0x12:5"))
    assert values(record) == [5]


def test_the_manuals_examples_run(dev_mem):
    manual = (ROOT / "docs/hardware.md").read_text()
    examples = [line.replace("/dev/mem", str(dev_mem)).split()[1:] for line in manual.splitlines()
                if line.startswith("pmukit stat") and ("--pmu" in line or "mem:" in line)]
    os.truncate(dev_mem, 0x10008E000)  # sparse
    assert len(examples) >= 4
    for words in examples:
        done = pmukit(*words)
        assert "check that the event counts" in done.stdout + done.stderr


def test_one_controller_is_never_compared_with_the_sum(file):
    units = on(file, "dmc620@0x1000", "dmc620@0x2000")
    events = "DMC620_CD2_clkdiv2_rdwr,dmc620_0/clkdiv2_rdwr/,dmc620_1/clkdiv2_rdwr/"
    record = measure(*units, "-e", events, "true")
    assert [count.get("id", count["event"]) for count in record["counts"]] == [
        "clkdiv2_rdwr", "dmc620_0/clkdiv2_rdwr/", "dmc620_1/clkdiv2_rdwr/"]


def test_an_unreadable_list_of_owners_is_no_permission(root, dev_mem):
    (root / "proc").mkdir()
    (root / "proc/iomem").symlink_to("iomem")
    assert "cannot check" in refusal(dev_mem, "--pmu=dmc620@0x1000", *RDWR, status=3)


@pytest.mark.parametrize("closed, more", [(">&-", BRIEFLY), ("2>&-", ("true",))])
def test_results_for_a_closed_stream_do_not_reach_the_device(file, closed, more):
    run("sh", "-c", f'exec "$@" {closed}', "sh", PMUKIT, "stat", *on(file, "dmc620@0x1000"), *RDWR,
        *more, status=3)
    assert file.read_bytes() == bytes(0x10000)
