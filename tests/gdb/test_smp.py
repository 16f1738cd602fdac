"""Several cores behind one GDB port of real OpenOCD."""
import pytest

from support import counts, openocd, records
from support.gdb import complaint, start_pmukit
from support.running_chip import CYCCNT, RunningChip, workload
from support.servers import assert_as_found, exact, functions, left_running, stat


def test_each_cortex_m_is_measured_alone():
    chip = RunningChip(workload(), cores=2)
    chip.run(10_000)
    chip.cores[0].preset({CYCCNT: 0x12345678})
    with openocd.running(chip) as server:
        before = left_running(chip)
        for core, length in enumerate([201, 401]):
            assert functions(server.gdb_target, chip, "per_core", calls=2,
                             more=["--core", core]) == exact(2, per_core=length)
            assert_as_found(server, before)
        assert [core.stored(CYCCNT) for core in chip.cores] == [0x12345678, 0]
        assert "0 to 1" in complaint(stat(server.gdb_target, "--core", 2, status=2))
        # As in 0.11, where every address would be core 0's.
        server.tcl("rename read_memory {}; proc {sim.cm0 cortex_m} {args} {error none}")
        assert "use 0.12" in complaint(stat(server.gdb_target, "--core", 1, "--duration", "10ms",
                                            status=3))
        assert_as_found(server, before)


@pytest.mark.parametrize("with_threads", [("zynq.cpu0",), ("zynq.cpu0", "zynq.cpu1"), ()],
                         ids=["threads on the first", "threads on both", "no threads"])
def test_each_cortex_a_gives_its_own_cycles(with_threads):
    with openocd.zynq_smp(with_threads) as server:
        chip, before = server.chip, server.chip.state()
        for core in 1, 0:
            server.tcl(f"targets zynq.cpu{1 - core}; halt; resume")  # the port passes to that one
            process = start_pmukit("stat", "--target", server.gdb_target, "--core", core, "-e",
                                   "cycles", "--format", "json", "--clock-hz", "1kHz")
            assert "stops the core" in process.stderr.readline()
            openocd.wait_for(lambda: not any(each.halted for each in chip.cores), "both to run")
            chip.run(1000, core=0)
            chip.run(7000, core=1)
            process.terminate()
            count = counts(records(process.communicate(timeout=120)[0])[0])["cycles"]
            assert (count["status"], count["value"]) == ("ok", [1000, 7000][core])
            assert chip.state() == before
