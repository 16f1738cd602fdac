"""Each debug server in front of a RunningChip, and measuring through one."""
from support import counts, openocd, pmukit, records
from support.black_magic import BlackMagic
from support.gdb import spread
from support.probe_rs import ProbeRs
from support.pyocd import PyOcd

SERVERS = {"openocd": openocd.running, "pyocd": PyOcd, "probe-rs": ProbeRs,
           "black-magic": BlackMagic}
# Far above the simulated rate, and low enough that a busy host misses no wrap.
SLOW = ("--clock-hz", "10MHz")


def stat(target, *more, status=0):
    return pmukit("stat", "--target", target, "-e", "cycles", "--format", "json", *SLOW, *more,
                  status=status)


def functions(target, chip, *names, calls=3, more=()):
    """The status, samples, lowest and highest cycles of each function, by name."""
    done = stat(target, "--elf", chip.elf, "--calls", calls, *more,
                *(word for name in names for word in ("--function", name)))
    return {record["name"]: spread(counts(record)["cycles"]) for record in records(done.stdout)}


def exact(calls=3, **lengths):
    return {name: ("ok", calls, length, length) for name, length in lengths.items()}


def left_running(chip):
    """The chip's state as it must be after pmukit, even if the server has halted it meanwhile."""
    state = chip.state()
    for core in state["cores"]:
        core["running"] = True
    return state


def assert_as_found(server, before):
    if hasattr(server, "wait_until_idle"):
        server.wait_until_idle()
    assert getattr(server, "died", None) is None
    assert server.chip.state() == before
    assert "errors" not in server.chip.symbols or server.chip.variable("errors") == 0
