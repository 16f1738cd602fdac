"""pmukit profile on a PMU: the arm64 guest's, with the static command."""
import pytest

from support import ROOT, guest, run
from support.profiles import SHARES, all_rows, assert_known_shares, rows_of, stacks_of

CSV = "pmukit profile --format csv -o -"
# A turn is two instructions, each a cycle. The test checks what a round comes to.
ROUND = 100_000
CHECKS = {
    "round": f"for n in 100 200; do pmukit stat -x, -e cycles:u workload loops $n {ROUND // 2};"
             "done 2>&1 | cut -d, -f1 | xargs | awk '{ print ($2 - $1) / 100 }' | tee /tmp/round",
    "usual": f"{CSV} workload loops 300 1000003",
    "in step": f"{CSV} -e cycles:u -c $(cat /tmp/round) workload loops 2500 {ROUND // 2}",
    "clock": f"{CSV} -e cpu-clock -F 10000 workload time 1500 100000",
    "stacks": "pmukit profile --format folded -o - -c 100000 workload child loops 50 100000",
    "late": f"{CSV} -e instructions:u -c 100000 workload loops 500 100000",
    "asleep": f"{CSV} -a -e cpu-clock -F 1000 --duration 300ms",
    "kernel": f"{CSV} -c 100000 workload faults 20 100",
    "tracepoint": "mount -t tracefs nodev /sys/kernel/tracing; "
                  f"{CSV} -e syscalls:sys_enter_madvise workload faults 25 10",
    "forbidden": guest.unprivileged(f"{CSV} workload loops 1 10"),
    "user": "sysctl -qw kernel.perf_event_paranoid=2; "
            + guest.unprivileged(f"{CSV} -c 100000 workload loops 500 100000"),
    "user clock": guest.unprivileged(f"{CSV} -e cpu-clock workload faults 100 100"),
    "hidden": f"sysctl -qw kernel.kptr_restrict=2; {CSV} -c 100000 workload faults 20 100",
    "throttled": "sysctl -qw kernel.perf_event_max_sample_rate=1000; "
                 f"{CSV} -e cycles:u -c 100000 workload loops 1000 100000",
}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    workload = tmp_path_factory.mktemp("guest") / "workload"
    run(guest.COMPILER, "-O2", "-static", "-pthread", "-D_GNU_SOURCE",
        "-fno-optimize-sibling-calls", ROOT / "tests/profile/workload.c", "-o", workload)
    return guest.boot(CHECKS, files=[guest.command(), workload])


def rows(result):
    assert result.status == 0, result
    return rows_of(result.stdout)


def events(result):
    return sum(row["self_value"] for row in all_rows(result.stdout))


def test_cycles_are_sampled_where_there_is_a_pmu(done):
    assert rows(done["usual"])["tenth"]["event"] == "cycles"
    assert_known_shares(rows(done["usual"]))


def test_a_loop_exactly_as_long_as_the_period_keeps_its_shares(done):
    cycles = float(done["round"].stdout)
    assert cycles == int(cycles) == pytest.approx(ROUND, abs=100)
    assert_known_shares(rows(done["in step"]))
    assert events(done["in step"]) == pytest.approx(2500 * cycles, rel=0.02)


def test_time_in_step_with_the_clock_keeps_its_shares(done):
    assert_known_shares(rows(done["clock"]))


def test_a_leaf_without_a_frame_keeps_its_caller(done):
    stacks = stacks_of(done["stacks"].stdout)
    assert {stack for stack in stacks if stack.endswith(tuple(SHARES))} == {
        f"main;perform;perform;all_rounds;one_round;{name}" for name in SHARES}


def test_interrupts_that_never_came_are_counted_as_lost(done):
    """QEMU raises the overflow of a lone event counter late."""
    assert events(done["late"]) == pytest.approx(500 * 200_000, rel=0.03)


def test_a_tracepoint_is_sampled_at_each_hit(done):
    """One call for each round, and one before them."""
    assert rows(done["tracepoint"])["all_rounds"]["total_samples"] == 26


def test_an_idle_cpu_is_asleep(done):
    assert rows(done["asleep"])["[asleep]"]["self_percent"] > 80


def test_the_kernel_is_named_unless_it_hides_its_symbols(done):
    assert rows(done["kernel"])["do_page_fault"]["total_percent"] > 20
    assert rows(done["hidden"])["[no symbol in kernel]"]["self_percent"] > 50
    assert "kptr_restrict" in done["hidden"].stderr


def test_a_user_gets_user_mode_and_is_told(done):
    assert done["forbidden"].status == 3 and "perf_event_paranoid is 3" in done["forbidden"].stderr
    assert rows(done["user"])["tenth"]["event"] == "cycles:u"
    assert_known_shares(rows(done["user"]))
    assert "only user mode" in done["user"].stderr
    assert "[lost]" not in done["user clock"].stdout
    assert "modes that were not sampled" in done["user clock"].stderr


def test_throttled_samples_are_counted_as_lost(done):
    assert rows(done["throttled"])["[lost]"]["self_percent"] > 50
    assert "throttled" in done["throttled"].stderr
    assert events(done["throttled"]) == pytest.approx(1000 * 200_000, rel=0.25)
