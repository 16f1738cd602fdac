"""What the gate makes of exact counts, noisy runs and series."""
import math
import random
import re

import pytest
from support import ROOT
from support.results import changes, count, record, sampled

FORMATS = ["text", "markdown", "html", "csv", "json"]
LIMIT = ("--fail-above", "5%")


def runs(*values, name="app"):
    return record(name, sampled("task-clock", values), scope="command")


def judged(diff, old, new, *options):
    return changes(diff(old, new, *LIMIT, "--format", "json", *options, status=None))


@pytest.mark.parametrize("scope", ["function", "region", "interrupt"])
@pytest.mark.parametrize("emulated", [True, False])
@pytest.mark.parametrize("after", [[4813] * 9 + [22815], [1213] * 9 + [55215]])
def test_calls_that_differ_are_no_noise_field_case_40(diff, scope, emulated, after):
    old, new = (record("step", sampled("instructions", calls), scope=scope, emulated=emulated)
                for calls in ([1213] * 9 + [19215], after))
    done = diff(old, new, *LIMIT, status=1)
    assert "rose 119.47%" in done.stderr and "noise" not in done.stdout


def test_runs_that_repeat_exactly_are_held_to_the_plain_limit(diff):
    diff(runs(1000, 1000), runs(1050, 1050), *LIMIT, "--strict")
    diff(runs(1000, 1000), runs(1051, 1051), *LIMIT, status=1)


@pytest.mark.parametrize("old, new", [
    ((1000, 1300), (2050, 2600)), ((1000, 3100), (2020, 2100)),
    ((1000, 1040, 2900), (1990, 2080, 2100)), ((1000, 3000, 3100), (2000, 2050, 2100))])
def test_twice_the_work_in_few_runs_is_no_pass_field_case_41(diff, old, new):
    found, = judged(diff, runs(*old), runs(*new))
    assert found["gate"] != "pass"


def test_an_outlier_does_not_drown_a_rise(diff):
    done = diff(runs(1000, 1010, 1020, 1030, 9000), runs(1500, 1510, 1520, 1530, 1540), *LIMIT,
                status=1)
    assert "rose 50.00% in its lowest run, from 1,000 to 1,500" in done.stderr


UNSURE = runs(900, 1000, 1100), runs(980, 1100, 1220)


@pytest.mark.parametrize("form", FORMATS)
def test_what_noise_could_explain_is_inconclusive(diff, form):
    done = diff(*UNSURE, *LIMIT, "--format", form)
    assert "inconclusive" in done.stdout and re.search(r"about \d+ runs", done.stdout)
    assert not re.search(r'passed|[ ",>]pass[\n",<]', done.stdout.replace("worst pass", ""))
    assert "gate inconclusive: command app" in done.stderr
    diff(*UNSURE, *LIMIT, "--format", form, "--strict", status=1)


def test_the_runs_that_it_asks_for_do_settle_it(diff):
    found, = judged(diff, *UNSURE)
    times = math.ceil(found["runs_needed"] / 3)
    assert 3 < found["runs_needed"] < 40
    diff(runs(*(900, 1000, 1100) * times), runs(*(980, 1100, 1220) * times), *LIMIT, status=1)


def test_a_lone_run_is_asked_for_enough_runs_too(diff):
    found, = judged(diff, runs(1000), runs(*(980, 1100, 1220) * 2))
    times = math.ceil(found["runs_needed"] / 3)
    diff(runs(*(880, 1000, 1120) * times), runs(*(980, 1100, 1220) * times), *LIMIT, status=1)


def test_the_table_says_when_a_verdict_rests_on_the_lowest_run(diff):
    done = diff(runs(4, 5, 6, 8, 82), runs(6, 6, 6, 7, 7), *LIMIT)
    assert re.search(r"-69.52% .* inconclusive +the lowest run rose", done.stdout)


def test_the_page_puts_a_real_change_above_a_larger_one_within_noise(diff):
    page = diff([runs(0, 0, 1, name="chance"), runs(100, 100, name="real")],
                [runs(0, 0, 0, name="chance"), runs(103, 103, name="real")],
                "--format", "html").stdout
    assert page.index("command real") < page.index("command chance")


def test_strict_needs_a_limit(diff):
    assert "--fail-above" in diff(*UNSURE, "--strict", status=2).stderr


def simulated(draw, name, length, work):
    values = [round(1e6 * work * draw.gauss(1, 0.05) * (3 if draw.random() < 0.1 else 1))
              for _ in range(length)]
    mean = sum(values) / length
    stddev = math.sqrt(sum((value - mean) ** 2 for value in values) / (length - 1))
    return record(name, count("task-clock", sum(values), samples=length, min=min(values),
                              max=max(values), stddev=stddev), scope="command")


@pytest.mark.parametrize("length", [2, 3, 5, 20])
def test_the_rates_under_noise_are_those_in_the_manual(diff, length):
    trials, draw, rates = 4000, random.Random(length), []
    for work in (1, 1.2, 2):
        old, new = ([simulated(draw, str(trial), length, each) for trial in range(trials)]
                    for each in (1, work))
        verdicts = [each["gate"] for each in judged(diff, old, new)]
        rates.append([100 * verdicts.count(each) / trials
                      for each in ("pass", "inconclusive", "fail")])
    row = " | ".join(" / ".join(f"{rate:.1f}" for rate in each) for each in rates)
    assert f"| {length} | {row} |" in (ROOT / "docs" / "gate.md").read_text(), row
    unchanged, _, doubled = rates
    assert unchanged[2] <= 3 and doubled[0] <= 2
    assert length < 5 or doubled[2] >= 98


def series(*values):
    return [record("app", count("task-clock", value), scope="interval", time_ns=step * 10**8,
                   elapsed_ns=10**8) for step, value in enumerate(values, 1)]


def test_a_series_is_compared_on_its_whole_work_field_case_45(diff):
    found, = judged(diff, series(*[99] * 4), series(*[99] * 17))
    assert (found["old_mean"], found["new_mean"], found["gate"]) == (396, 1683, "fail")
    diff(series(50, 50, 50, 50), series(100, 100), *LIMIT, "--strict")


def test_each_run_of_a_series_is_one_sample(diff):
    short = record("app", count("task-clock", 198), scope="interval", time_ns=9 * 10**7,
                   elapsed_ns=9 * 10**7)
    found, = judged(diff, series(100, 100), [short, *series(101, 101), *series(100, 100)])
    assert (found["new_samples"], found["new_mean"], found["gate"]) == (3, 200, "pass")


def test_the_worst_of_a_series_is_its_highest_interval(diff):
    diff(series(50, 50), series(50, 50, 50), "--fail-worst-above", "5%")
    done = diff(series(50, 50), series(10, 90), "--fail-worst-above", "5%", status=1)
    assert "from 50 to 90" in done.stderr
