"""diff and the gate on profiles."""
import json
import random
import re

import pytest

from support import pmukit
from support.linux import needs_perf
from support.profiles import WORKLOAD, saved

OLD = {"main": 100, "main;fir": 1000, "main;fir;mac": 9000, "main;log": 500}
SLOWER = {**OLD, "main;fir;mac": 9300}


@pytest.fixture
def diff(tmp_path):
    def compare(old, new, *options, status=0):
        for name, text in (("old", old), ("new", new)):
            (tmp_path / name).write_text(text)
        return pmukit("diff", *options, "old", "new", cwd=tmp_path, status=status)
    return compare


def sampled(stacks, **options):
    return saved(stacks, event="cycles", exact=False, period=1000, **options)


def changes(done):
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    return {(line["name"], line.get("event") or line["metric"]): line
            for line in lines if "scope" in line}


def test_what_grew_comes_first_and_what_did_not_change_is_left_out(diff):
    text = diff(saved(OLD, calls={"main;fir;mac": 30}),
                saved({**SLOWER, "main;new": 7}, calls={"main;fir;mac": 31})).stdout
    assert re.findall(r"^(\w+ \S+) +(\w+) ", text, re.M) == [
        ("profile fw.elf", "instructions"), ("function mac", "instructions"),
        ("function mac", "calls"), ("function new", "instructions"),
        ("function fir", "instructions"), ("function main", "instructions")]
    assert re.search(r"mac +instructions +9,000 +9,300 +\+300 +\+3\.33%", text)


@pytest.mark.parametrize("limit, status", [
    ("instructions@fir=3%", 0), ("instructions@fir=2.99%", 1), ("instructions@fir=+300", 0),
    ("instructions@fir=+299", 1), ("instructions@fir=10300", 0), ("instructions@fir=10299", 1),
    ("self@fir=0%", 0), ("self@mac=3%", 1), ("@log=0%", 0), ("@f*=2%", 1), ("3.4%", 0), ("3.3%", 1),
    ("instructions@fw.elf=2%", 1), ("instructions@fri=9%", 1), ("cycles@fir=9%", 1)])
def test_exact_counts_with_their_callees_are_held_to_the_plain_limit(diff, limit, status):
    done = diff(saved(OLD), saved(SLOWER), "--fail-above", limit, status=status)
    assert ("gate failed" in done.stderr) == bool(status)


def test_a_function_that_is_gone_fails_only_a_limit_that_names_it(diff):
    without = saved({stack: count for stack, count in OLD.items() if "log" not in stack})
    diff(saved(OLD), without, "--fail-above", "1%")
    assert "missing" in diff(saved(OLD), without, "--fail-above", "@log=1%", status=1).stderr


def test_a_cpp_function_is_named_with_or_without_its_parameters(diff):
    old, new = (saved({"main;dsp::fir(int*, int)": count}) for count in (100, 110))
    for name in ("dsp::fir", "dsp::fir(int*, int)"):
        assert "rose 10" in diff(old, new, "--fail-above", f"@{name}=5%", status=1).stderr


@pytest.mark.parametrize("samples, limit, verdict", [
    (9000, "2%", "pass"), (9250, "2%", "inconclusive"), (9700, "2%", "fail"),
    (9000, "10100000", "pass"), (9000, "9900000", "inconclusive"), (9000, "9500000", "fail")])
def test_sampled_counts_are_held_to_their_margins(diff, samples, limit, verdict):
    """10,000 samples vary by 100, so a rise has a margin of 277, and one side of 196."""
    words = (sampled(OLD), sampled({**OLD, "main;fir;mac": samples}), "--fail-above",
             f"cycles@fir={limit}")
    fir = changes(diff(*words, "--format", "json", status=int(verdict == "fail")))["fir", "cycles"]
    assert fir["gate"] == verdict
    assert (fir["high"] - fir["low"]) / 2 == pytest.approx(280_000, rel=0.02)
    done = diff(*words, "--strict", status=int(verdict != "pass"))
    assert bool(re.search(r"about \d+ runs", done.stderr)) == (verdict == "inconclusive")


def test_chance_seldom_fails_a_limit_on_hundreds_of_functions(diff):
    chance = random.Random(1)

    def draw(slow=1):
        means = [(slow if number == 0 else 1) * 4000 / (number + 1) for number in range(200)]
        return sampled({f"main;f{number}": max(1, round(chance.gauss(mean, mean ** 0.5)))
                        for number, mean in enumerate(means)})
    failed = [diff(draw(), draw(), "--fail-above", "2%", status=None).returncode for _ in range(40)]
    assert sum(failed) <= 3
    assert "function f0" in diff(draw(), draw(1.15), "--fail-above", "2%", status=1).stderr


def test_several_runs_a_side_bring_their_own_spread(diff):
    def runs(*counts):
        return "".join(sampled({"main;fir": count}) for count in counts)
    options = ("--fail-above", "@fir=2%")
    done = diff(runs(9000, 10000, 11000), runs(9600, 10600, 11600), *options)
    assert "inconclusive" in done.stderr
    diff(runs(10000, 10010, 9990), runs(10600, 10610, 10590), *options, status=1)


def test_stretches_of_time_are_compared_by_rate_or_by_share(diff):
    def stretch(seconds, factor, **options):
        return sampled({stack: count * factor for stack, count in OLD.items()}, whole=False,
                       record={"elapsed_ns": seconds * 10**9}, **options)
    assert "/s" in diff(stretch(1, 1), stretch(3, 3), "--fail-above", "@fir=2%").stdout
    diff(stretch(1, 1), stretch(1, 2), "--fail-above", "@fir=2%", status=1)
    done = diff(stretch(1, 1, weighted=False), stretch(1, 2, weighted=False), "--fail-above", "2%")
    assert "shares are compared" in done.stderr


def test_a_rate_of_a_few_events_a_second_is_not_rounded(diff):
    old, new = (saved({"main;load": faults}, event="page-faults", exact=False, whole=False,
                      record={"elapsed_ns": 600 * 10**9}) for faults in (960, 1440))
    done = diff(old, new, "--fail-above", "@load=10%", status=1)
    assert "rose 50.00%, from 1.600 to 2.400" in done.stderr


def test_a_run_without_a_call_does_not_lower_the_mean_of_a_call(diff):
    def stretch(each):
        return saved({"main": 10, "main;fir": 100 * each}, whole=False, calls={"main;fir": 100})
    idle = saved({"main": 10}, whole=False)
    done = diff(stretch(2000), stretch(3000) + idle, "--fail-above", "@fir=2%", status=1)
    assert "from 2,000 to 3,000" in done.stderr


def test_a_whole_run_that_lacks_a_function_counts_as_zero(diff):
    old = saved({"main;fir": 900}) + saved({"main": 1}) * 2
    fir = changes(diff(old, old, "--format", "json"))["fir", "instructions"]
    assert (fir["old_mean"], fir["old_samples"], fir["old_max"]) == (300, 3, 900)


def test_firmware_that_never_ends_is_compared_call_by_call(diff):
    def stretch(calls, each):
        return saved({"main": 10 * calls, "main;fir": calls * each}, whole=False,
                     calls={"main": 1, "main;fir": calls})
    text = diff(stretch(1000, 2000), stretch(4000, 2000), "--fail-above", "0.1%").stdout
    assert "1 checked" in text and "mean of a call" in text
    for calls in (1000, 3):
        done = diff(stretch(1000, 2000), stretch(calls, 8000), "--fail-above", "2%", status=1)
        assert "fir: instructions rose 300.00%, from 2,000 to 8,000" in done.stderr
    diff(stretch(1000, 2000), stretch(1000, 2000), "--fail-above", "@main=2%", status=1)


@pytest.mark.parametrize("new, told", [
    (sampled(OLD, whole=False), "whole run"),
    (sampled({**OLD, "[lost]": 2000}), "lost"),
    (sampled(OLD).replace('"estimated"', '"suspect", "reason": "it is biased"'), "biased")])
def test_a_profile_that_cannot_be_trusted_does_not_pass(diff, new, told):
    assert told in diff(sampled(OLD), new, "--fail-above", "@fir=50%", status=1).stderr


@pytest.mark.parametrize("beside", ["", saved(OLD)], ids=["alone", "beside a sound one"])
def test_an_old_profile_that_lost_many_samples_fails_the_gate_and_says_so(diff, beside):
    old, new = sampled({**OLD, "[lost]": 2000}) + beside, sampled(OLD) + beside
    for limit in ("5%", "@fir=5%"):
        assert "is suspect in the old results: over a tenth of its samples were lost" in diff(
            old, new, "--fail-above", limit, status=1).stderr
    diff(old, new, "--fail-above", "cycles@fir=99000000")


def test_a_command_that_now_fails_does_not_pass_for_its_saved_work(diff):
    sound = sampled(OLD, record={"exit_status": 0})
    crashed = sampled({"main": 10}, record={"exit_status": 134})
    for new in (crashed, sound + crashed):
        said = diff(sound, new, "--fail-above", "@fw.elf=5%", status=1).stderr
        assert "is now suspect: the command has begun to fail" in said and "status 134" in said
    diff(crashed, crashed, "--fail-above", "5%")


def test_the_page_puts_what_failed_before_functions_with_a_stray_sample(diff):
    page = diff(sampled(OLD), sampled({**OLD, "main;log": 1500, "main;stray": 1}),
                "--fail-above", "5%", "--format", "html", status=1).stdout
    table = page[page.index("<table"):]
    assert table.index("function log") < table.index("function stray")


def test_a_few_lost_samples_hide_no_growth(diff):
    new = sampled({"main;fir": 100_000, "[lost]": 8000})
    diff(sampled({"main;fir": 100_000}), new, "--fail-above", "@fir=5%", status=1)


def test_more_sleep_is_no_growth(diff):
    diff(*(sampled({**OLD, "[asleep]": samples}) for samples in (100, 9000)), "--fail-above", "1%")


def test_without_stacks_on_one_side_callees_are_left_out_on_both(diff):
    flat = sampled({stack.split(";")[-1]: count for stack, count in OLD.items()}, has_stacks=False)
    assert "without their callees" in diff(flat, sampled(OLD), "--fail-above", "2%").stderr
    diff(flat, sampled({**OLD, "main;fir": 2000}), "--fail-above", "@fir=2%", status=1)


def test_profiles_of_different_events_say_so(diff):
    assert "is of instructions and the new one of cycles" in diff(saved(OLD), sampled(OLD)).stderr


def test_what_does_not_compare_is_refused(diff):
    cut = "".join(saved(OLD).splitlines(keepends=True)[:-1])
    assert "new:1: " in diff(saved(OLD), cut, "--fail-above", "9%", status=2).stderr
    assert "emulator" in diff(saved(OLD), saved(OLD, record={"emulated": True}), status=2).stderr


def test_programs_are_paired_by_name_only_where_there_are_several(diff):
    diff(saved(OLD, name="main/fw.elf"), saved(SLOWER, name="branch/fw.elf"), "--fail-above", "4%")
    one, other = saved(OLD, name="one"), saved(SLOWER, name="other")
    diff(one + other, other + one, "--fail-above", "0%")
    assert "missing" in diff(one + other, one, "--fail-above", "0%", status=1).stderr


@pytest.mark.parametrize("form", ["markdown", "html", "csv"])
def test_every_format_has_the_functions(diff, form):
    assert "mac" in diff(saved(OLD), saved(SLOWER), "--format", form).stdout


@needs_perf()
def test_a_real_regression_is_found(diff):
    old, new = (pmukit("profile", "-e", "page-faults", "--format", "json", "-o", "-", WORKLOAD,
                       "faults", rounds, 100).stdout for rounds in (40, 48))
    diff(old, old, "--fail-above", "page-faults@one_round=1%")
    done = diff(old, new, "--fail-above", "page-faults@one_round=10%", status=1)
    assert re.search(r"rose (19|20)\.\d\d%, from 4,00\d to 4,80\d", done.stderr)
