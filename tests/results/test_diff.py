"""pmukit diff and its gate, and the manual's walk-through."""
import csv
import io
import os
import re

import pytest
from support import BUILD, ROOT, pmukit, records, run
from support.results import VERSION_1, changes, count, record


def steady(mean, name="fir", event="cycles", samples=10, **more):
    return record(name, count(event, mean * samples, samples=samples, min=mean, max=mean), **more)


def noisy(mean, stddev, samples=10):
    return record("fir", count("cycles", mean * samples, samples=samples, stddev=stddev),
                  scope="command")


@pytest.mark.parametrize("new, limit, status", [
    (1020, "2%", 0), (1021, "2%", 1), (500, "0%", 0), (1001, "0%", 1), (1007, "0.7%", 0),
    (1021, "CPU_CYCLES=2%", 1), (1021, "cycles=3%,1%", 0), (1021, "@f?r=3%,cycles=1%", 0),
    (1021, "3%,cycles@fir=1%", 1), (1050, "cycles=+50", 0), (1051, "cycles=+50", 1),
    (1050, "cycles=1050", 0), (900, "cycles@fir=899", 1),
])
def test_limits(diff, new, limit, status):
    done = diff(steady(1000), steady(new, samples=7), "--fail-above", limit, status=status)
    assert ("region fir: cycles" in done.stderr) == ("FAIL" in done.stdout) == bool(status)


def test_without_a_limit_nothing_fails(diff):
    assert re.search(r"region fir +cycles +1,000 +1,500 +\+500 +\+50\.00%",
                     diff(steady(1000), steady(1500)).stdout)


def test_the_smallest_rise_in_the_largest_count_is_seen(diff):
    old, new = (steady(2**64 - less, samples=1) for less in (2, 1))
    found, = changes(diff(old, new, "--fail-above", "0%", "--format", "json", status=1))
    assert (found["change"], found["new_value"]) == (1, 2**64 - 1)
    diff(old, new, "--fail-above", f"cycles={2**64 - 2}", status=1)


def test_a_rise_from_zero_fails(diff):
    assert "from 0" in diff(steady(0), steady(1), "--fail-above", "500%", status=1).stderr
    diff(steady(0), steady(0), "--fail-above", "0%")


# Student's t at 95%, from tables: 2.101 with 18 degrees of freedom, 2.262 with 9, 2.776 with 4.
@pytest.mark.parametrize("old, new, margin", [
    (noisy(1000, 50), noisy(1040, 50), 2.101 * 50 * (2 / 10) ** 0.5),
    (steady(1000, scope="command"), noisy(1040, 50), 2.262 * 50 / 10 ** 0.5),
    (noisy(1000, 50, samples=5), steady(1040, samples=1, scope="command"),
     2.776 * 50 * (1 + 1 / 5) ** 0.5),
])
def test_the_confidence_interval_is_welchs(diff, old, new, margin):
    found, = changes(diff(old, new, "--format", "json"))
    assert (found["low"], found["high"]) == pytest.approx((40 - margin, 40 + margin), abs=0.02)


def test_noise_excuses_only_what_it_explains(diff):
    assert "within noise" in diff(noisy(1000, 50), noisy(1040, 50), "--fail-above", "5%").stdout
    assert "inconclusive" in diff(noisy(1000, 50), noisy(1040, 50), "--fail-above", "2%").stdout
    diff(noisy(1000, 50), noisy(1050, 50), "--fail-above", "2%", status=1)
    diff(noisy(1000, None), noisy(1040, None), "--fail-above", "2%", status=1)


def test_the_worst_pass_has_its_own_gate(diff):
    spike = record("fir", count("cycles", 10000, samples=10, min=900, max=1900))
    diff(steady(1000), spike, "--fail-above", "1%", "--fail-worst-above", "cycles=1900")
    assert "90.00% in its worst pass" in diff(steady(1000), spike, "--fail-worst-above", "50%",
                                              status=1).stderr
    diff(steady(1000), spike, "--fail-worst-above", "cycles=1899", status=1)
    assert "no worst pass" in diff(steady(1000, scope="command"), noisy(1000, 1),
                                   "--fail-worst-above", "50%", status=1).stderr


def test_metrics_are_compared_and_gated_only_by_name(diff):
    def work(cycles):
        return record("fir", count("cycles", cycles * 10, samples=10, stddev=cycles / 100),
                      count("instructions", 10000, samples=10, stddev=0))
    diff(work(2000), work(1000), "--fail-above", "2%")
    done = diff(work(1000), work(2000), "-M", "cpi=cycles/instructions", "--fail-above", "cpi=2%",
                "--format", "json", status=1)
    cycles, _, ipc, cpi = changes(done)
    assert (ipc["percent"], cpi["change"], cpi["gate"]) == (-50, 1, "fail")
    assert cpi["low"] == pytest.approx(cycles["low"] / 1000)


@pytest.mark.parametrize("limit", ["2%", "cycles=2%", "cycles=5000"])
@pytest.mark.parametrize("new, cause", [
    (steady(1000, name="renamed"), "missing"),
    (record("fir", count("cycles", 1, id="cycles:u")), "missing"),
    (record("fir", count("cycles", 0, samples=0)), "no samples"),
    (record("fir", {**count("cycles", 1), "status": "suspect", "reason": "wrapped"}), "wrapped"),
    (record("fir", {**count("cycles", None), "status": "unavailable", "reason": "off"}), "off"),
])
def test_a_count_that_is_no_longer_ok_fails(diff, limit, new, cause):
    done = diff([steady(1000), steady(5, "other")], [new, steady(5, "other")],
                "--fail-above", limit, status=1)
    assert re.search(f"region fir: cycles .*{cause}", done.stderr)


def test_what_was_never_ok_or_is_new_does_not_fail(diff):
    dead = record("dead", {**count("cycles", None), "status": "unavailable", "reason": "off"})
    done = diff([steady(1000), dead], [steady(1000), dead, steady(9, "new")], "--fail-above", "1%")
    assert "1 checked" in done.stdout
    assert "cycles of region dead is unavailable in the old results: off" in diff(
        dead, dead, "--fail-above", "1%", status=1).stderr


@pytest.mark.parametrize("limit, hint", [("cylces=1%", "did you mean cycles"),
                                         ("cycles@fri=1%", "did you mean fir")])
def test_a_gate_with_nothing_to_compare_fails(diff, limit, hint):
    done = diff(steady(1), steady(1), "--fail-above", "5%", "--fail-above", limit, status=1)
    assert "nothing to compare" in done.stderr and hint in done.stderr


def test_events_match_by_id_and_the_last_cumulative_record_counts(diff):
    old = [steady(100, event="instructions", samples=1, cumulative=True),
           record("fir", count("instructions", 2000, samples=10), cumulative=True)]
    new = record("fir", count("r8", 206, id="instructions"))
    assert "3.00%" in diff(old, new, "--fail-above", "instructions=2%", status=1).stderr


def test_a_baseline_with_no_id_matches_the_same_spelling_unless_modes_differ(diff):
    old, gate = steady(100, event="faults"), ("--fail-above", "faults=2%")
    assert "3.00%" in diff(old, record("fir", count("faults", 103, id="page-faults")), *gate,
                           status=1).stderr
    assert "3.00%" not in diff(old, record("fir", count("faults", 103, id="page-faults:u"))).stdout


def test_the_host_is_not_compared_with_the_hypervisors_mode(diff):
    new = steady(103, event="cycles:H")
    assert "3.00%" in diff(steady(100, event="CYCLES:H"), new).stdout
    assert "3.00%" not in diff(steady(100, event="cycles:h"), new, status=None).stdout


def test_chips_warn_and_an_emulator_against_silicon_is_refused(diff):
    assert "different chips" in diff(steady(1, chip="a"), steady(1, chip="b")).stderr
    done = diff(steady(1, emulated=True), steady(1), status=2)
    assert "emulator" in done.stderr and done.stdout == ""


def test_stretches_of_different_lengths_warn(diff):
    old, new = (steady(1, scope="duration", samples=1, elapsed_ns=time) for time in (10**9, 10**10))
    assert "different times" in diff(old, new).stderr


@pytest.mark.parametrize("limit",
                         ["2", "-2%", "2,5%", "cycles=", "cycles=1.2.3", "nan%", "2%x", ""])
def test_a_bad_limit_is_refused(diff, limit):
    assert "limit" in diff(steady(1), steady(1), "--fail-above", limit, status=2).stderr


def test_markdown_and_csv(diff, tmp_path):
    old, new = steady(1000, "<b>|"), steady(1030, "<b>|")
    diff(old, new, "--fail-above", "2%", "--format", "markdown", "-o", tmp_path / "pr.md", status=1)
    text = (tmp_path / "pr.md").read_text()
    assert text.startswith("**The gate failed.**") and "<b>" not in text
    assert r"\| | cycles | 1,000 | 1,030 | +30 | +3.00% |" in text
    row, = csv.DictReader(io.StringIO(diff(old, new, "--format", "csv").stdout))
    assert (row["name"], row["old_mean"], row["percent"]) == ("<b>|", "1000", "3")


def test_a_file_passes_against_itself():
    pmukit("diff", "--fail-above", "0%", "--fail-worst-above", "0%", VERSION_1, "-",
           input=VERSION_1.read_text())


def test_the_walk_through_fails_the_gate_naming_the_region(tmp_path):
    section = (ROOT / "docs" / "gate.md").read_text().split("## A gate for firmware")[1]
    commands, shown = re.findall(r"```\w*\n(.*?)```", section, re.S)[:2]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    done = run("sh", "-ec", commands, cwd=tmp_path, status=1, timeout=800,
               env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "CFLAGS": ""})

    def without_numbers(text):
        return re.sub(r"[+\d,.]+", "", text).split()
    assert without_numbers(done.stdout + done.stderr) == without_numbers(shown)
    rise = float(re.search(r"region filter: instructions rose ([\d.]+)%", done.stderr)[1])
    assert rise == pytest.approx(100 / 32, abs=0.3)
    assert re.search(r"checksum +instructions +([\d,]+) +\1 .* pass", done.stdout)


def test_the_manuals_other_examples(tmp_path):
    page = "".join((ROOT / "docs" / f"{name}.md").read_text()
                   for name in ("results", "gate", "formats"))
    for name in ("uart.log", "main.log", "branch.log"):
        (tmp_path / name).symlink_to(VERSION_1)
    commands = "".join(re.findall(r"```sh\n(pmukit.*?)```", page, re.S))
    done = run("sh", "-ec", commands, cwd=tmp_path,
               env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
    assert re.search(r"cpi +1\.250", done.stdout)
    assert "The gate passed" in (tmp_path / "comment.md").read_text()
    folded = re.search(r"```json\n(.*?)```", page, re.S)[1]
    assert "2,001" in pmukit("report", "-", input=folded).stdout


@pytest.mark.parametrize("measure", ["stat", "stat -r 2", "stat -I 10", "profile"])
def test_a_command_that_has_begun_to_fail_does_not_pass(measure, tmp_path):
    def saved(name, ending):
        work = 'i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done; eval "$END"'
        pmukit(*measure.split(), "-e", "cpu-clock", "--format", "json", "-o", tmp_path / name, "--",
               "sh", "-c", work, env={**os.environ, "END": ending}, status=None)
        return tmp_path / name

    def gate(old, new, status):
        return pmukit("diff", "--fail-above", "@sh *=100000%", old, new, status=status).stderr
    sound, killed = saved("sound", "true"), saved("killed", "kill -KILL $$")
    said = gate(sound, killed, 1)
    assert "the command has begun to fail" in said and "ended with status 137" in said
    assert "status" not in gate(killed, killed, 0) + gate(killed, sound, 0)
    # Pooling keeps the failure, wherever it stands.
    (tmp_path / "both").write_text(pmukit("report", "--format", "json", killed, sound).stdout)
    assert "begun to fail" in gate(sound, tmp_path / "both", 1)
    # As release 1.0 wrote it.
    sound.write_text(sound.read_text().replace('"exit_status":0,', ""))
    assert "do not tell theirs" in gate(sound, killed, 0)


def test_a_commands_series_that_lost_its_end_does_not_pass(diff):
    whole = records(pmukit("stat", "-I", 10, "-e", "duration_time", "--format", "json", "-o", "-",
                           "--", "sleep", 0.3).stdout)
    diff(whole, whole, "--fail-above", "5%")
    assert "may be cut off" in diff(whole, whole[:-1], "--fail-above", "5%", status=1).stderr
