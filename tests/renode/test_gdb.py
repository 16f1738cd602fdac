"""The gdb target on Renode, whose cycles are exact: one for each instruction of calls.c."""
from types import SimpleNamespace

import pytest

from support import counts, pmukit, records
from support.gdb import calls_elf, function_command, measure, spread, symbols
from support.openocd import wait_for
from support.renode import PMU_ADDRESS, Renode

MAPPED = ["--pmu", f"arm-pmu@{PMU_ADDRESS:#x}"]
SLOW = ["--clock-hz", "1MHz"]  # as the host sees it, so that a busy one misses no wrap


def served(machine):
    return SimpleNamespace(target=machine.gdb_server(), elf=machine.elf)


def assert_goes_on(machine):
    command = f"sysbus ReadDoubleWord {symbols(machine.elf)['rounds_done']:#x}"
    done = machine.number(command)
    wait_for(lambda: machine.number(command) > done + 2, "the firmware to go on")


@pytest.mark.parametrize("core", ["r5", "r8"])
def test_calls_count_exactly_in_both_views_of_the_pmu(core):
    with Renode(core, calls_elf("r5")) as machine:
        server = served(machine)
        result = measure(server, "work", "cycles,instructions", *MAPPED, *SLOW)
        assert spread(result["cycles"]) == spread(result["instructions"]) == ("ok", 3, 2001, 2001)
        if core == "r5":
            by_cp15 = measure(server, "work", "cycles", *SLOW, timeout=280)
            assert spread(by_cp15["cycles"]) == ("ok", 3, 2001, 2001)
        done = pmukit("stat", "--target", server.target, *MAPPED, *SLOW, "--duration", "300ms",
                      "-e", "cycles,instructions,l1d-misses", "--format", "json")
        record, = records(done.stdout)
        assert (record["chip"], record["emulated"]) == (f"cortex-{core}", True)
        assert counts(record)["cycles"]["value"] == counts(record)["instructions"]["value"] > 0
        assert counts(record)["l1d-misses"]["status"] != "ok"
        assert_goes_on(machine)


def test_cycles_per_call_on_a_cortex_m():
    with Renode("m4", calls_elf("m4", "-DTICKING")) as machine:
        server = served(machine)
        # A tick that falls within a call is counted with it.
        count = measure(server, "work", "cycles", *SLOW, calls=5)["cycles"]
        assert spread(count)[:3] == ("ok", 5, 2001) and count["max"] in (2001, 2001 + 203)
        count = measure(server, "systick_handler", "cycles", *SLOW)["cycles"]
        assert spread(count) == ("ok", 3, 203, 203)
        assert machine.number("sysbus ReadDoubleWord 0xE0001000") & 1 == 0
        assert_goes_on(machine)


def test_a_handler_whose_stack_the_server_hides_is_refused():
    with Renode("m4", calls_elf("m4", "-DTICKING -DPROCESS_STACK")) as machine:
        command = function_command(machine.gdb_server(), machine.elf, "systick_handler", "cycles")
        assert "does not show the stack" in pmukit(*command, status=3).stderr
