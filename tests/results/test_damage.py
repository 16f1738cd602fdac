"""Logs that are damaged or span a restart, in report and at the gate."""
import csv
import io
import json

import pytest
from support import counts, pmukit, records, run
from support.results import as_lines, changes, check_value, count, pooled, record, report

FORMATS = ["text", "markdown", "html", "csv", "json"]
LIMIT = ("--fail-above", "5%")
NO_PASS = "nothing was measured yet"


def region(name, passes, each=1000, **more):
    return record(name, count("cycles", passes * each, samples=passes, min=each, max=each),
                  cumulative=True, **more)


def total(value, **more):
    return record("total", count("cycles", value), scope="duration", cumulative=True, **more)


def lines(number, numbered=False):
    """The firmware's report of that number."""
    more = {"sequence": number} if numbered else {}
    return as_lines(total(50000 * number, **more), region("control", 10 * number, **more),
                    region("other", 10 * number, **more)).splitlines(keepends=True)


def boot(reports):
    return [line for number in range(1, reports + 1) for line in lines(number, True)]


def cut(line):
    return line[:-25] + "\n"


GOOD = "".join(lines(1) + lines(2))
TOTAL, CONTROL, OTHER = lines(2)
ONLY_TOTAL = as_lines(total(50000, sequence=1, records=3))
HIDING = {
    "cut off": (lines(1) + [TOTAL, CONTROL[:-25]], 5),
    "split": (lines(1) + [TOTAL, CONTROL[:99] + "[ 1.5] irq\n" + CONTROL[99:], OTHER], 5),
    "cut before it": (lines(1) + [cut(TOTAL)], 4),
    "cut before any name": (lines(1) + ['{"pmukit": 1, "sco'], 4),
    "under another name": (lines(1) + [TOTAL, cut(OTHER), OTHER], 5),
    "under no known name": (lines(1)[1:2] + [cut(CONTROL).replace("control", "contro")], 2),
    "its only record": ([TOTAL, cut(CONTROL), OTHER], 2),
    "before a restart": (lines(2) + [cut(lines(3)[0])] + lines(1), 4),
    "a whole first boot": ([cut(lines(1, True)[0])] + lines(1, True), 1),
    "cut between records": (lines(1, True) + lines(2, True)[:1], 4),
    "a boot cut between records": (boot(1) + lines(2, True)[:1] + boot(2), 4),
    "a first boot cut between records": (boot(1)[:1] + boot(2), 1),
    "a last boot cut between records": (boot(2) + boot(1)[:1], 7),
    "a middle boot cut between records": (boot(1) + boot(1)[:1] + boot(1), 4),
    "the only report cut between records": ([ONLY_TOTAL, boot(1)[1]], 1),
    "the only report lacks a line": ([ONLY_TOTAL, boot(1)[2]], 1),
    "after much other damage": ([cut(TOTAL)] * 1500 + lines(1) + [TOTAL, cut(CONTROL)], 1505),
}


@pytest.mark.parametrize("side", ["old", "new"])
@pytest.mark.parametrize("name", HIDING)
def test_damage_that_could_hide_a_result_fails_the_gate_field_case_42(diff, name, side):
    log, line = HIDING[name]
    files = {"old": GOOD, "new": GOOD, side: "".join(log)}
    done = diff(files["old"], files["new"], "--fail-above", "@control=5%", status=1)
    assert any("gate failed" in said and f"/{side}:{line} " in said
               for said in done.stderr.splitlines())


HARMLESS = {
    "replaced by a later report": [*map(cut, lines(1)), *lines(2)],
    "a capture that starts in mid-line": [OTHER[40:], *lines(1, True)],
    "another name in the last report": [*lines(1), TOTAL, CONTROL, cut(OTHER)],
    "another name in the only report": [TOTAL, CONTROL, cut(OTHER)],
    "the last total is lost": boot(1) + lines(2, True)[1:],
    "another name in a report of known length": [ONLY_TOTAL, boot(1)[1], cut(boot(1)[2])],
    "a boot lacks another name": boot(2)[:-1] + boot(1),
    "much of it, long ago": [cut(CONTROL)] * 1500 + lines(1) + lines(2),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_damage_that_cannot_hide_a_gated_result_only_warns(diff, name):
    done = diff(GOOD, "".join(HARMLESS[name]), "--fail-above", "@control=5%", "--fail-above",
                "cycles@c*=1000")
    assert "Warning" in done.stdout and "The gate passed" in done.stdout


@pytest.mark.parametrize("log, line", [
    (boot(1) + lines(2, True)[1:], 4), (boot(2) + boot(1)[1:], 7),
    (boot(1) + lines(2, True)[1:] + boot(2), 4)])
def test_a_lost_total_fails_its_own_limit(diff, log, line):
    done = diff("".join(boot(2)), "".join(log), "--fail-above", "@total=5%", status=1)
    assert f"new:{line} could hide" in done.stderr


LATE = boot(1)[:2] + lines(2, True)  # "other" is added after the first report
WHOLE = {
    "a report of known length": [ONLY_TOTAL, *boot(1)[1:]],
    "that report in reverse": [*boot(1)[:0:-1], ONLY_TOTAL],
    "boots of different lengths": boot(1) + boot(3) + boot(2),
    "short boots before a name is added": boot(1)[:2] + LATE + boot(1)[:2] + LATE + boot(1)[:2],
    "sorted by name": sorted(boot(2) + boot(1), key=lambda line: json.loads(line)["name"]),
    "sorted by scope": sorted(boot(2) + boot(1), key=lambda line: json.loads(line)["scope"]),
}


@pytest.mark.parametrize("name", WHOLE)
def test_whole_boots_are_no_damage(diff, name):
    log = "".join(WHOLE[name])
    assert "lacks" not in diff(log, log, *LIMIT).stderr


def test_a_cut_that_leaves_no_trace_in_one_log_shows_against_the_other(diff):
    whole = "".join(boot(2))
    assert "report 2 and the new with report 1" in diff(whole, "".join(boot(1)), *LIMIT).stdout
    done = diff("".join(boot(1)[:2]), "".join(boot(1)), *LIMIT)
    assert "cycles of region other on, so those were not judged" in done.stdout
    assert diff(whole, whole, *LIMIT).stderr == ""


def intervals(*spans):
    return [record("app", count("cycles", 5), scope="interval", time_ns=end, elapsed_ns=length)
            for end, length in spans]


def test_intervals_that_are_missing_fail_the_gate(diff):
    even = intervals(*[(100 * step, 100) for step in range(1, 7)])
    assert "new:3 could hide" in diff(even, even[:2] + even[3:], *LIMIT, status=1).stderr
    late_or_switched_off = intervals((100, 100), (200, 10), (480, 280), (500, 20), (610, 30))
    assert "missing" not in diff(even, late_or_switched_off, *LIMIT).stderr


def test_two_builds_with_no_labels_are_not_called_a_restart(tmp_path):
    (tmp_path / "old").write_text("".join(boot(2)))
    done = pmukit("report", tmp_path / "old", "-", input="".join(boot(2)))
    assert "no build label" in done.stdout


def test_records_that_jq_put_inside_an_object_are_refused_for_that():
    wrapped = run("jq", "-s", "{results: .}", input=GOOD).stdout
    assert "inside another JSON object" in pmukit("report", "-", input=wrapped, status=2).stderr


def test_a_lost_run_or_interval_fails_the_gate(diff):
    for scope in ("command", "interval"):
        one = as_lines(record("app", count("cycles", 5), scope=scope))
        assert "new:1 " in diff(one, cut(one) + one, *LIMIT, status=1).stderr


def test_a_name_that_only_a_damaged_record_has_fails_a_ceiling(diff):
    new = "".join([TOTAL, cut(CONTROL).replace("control", "added"), CONTROL, OTHER])
    diff(GOOD, new, "--fail-above", "@[ac]*=5%")
    assert "new:2 could hide a result" in diff(GOOD, new, "--fail-above", "cycles@[ac]*=1000",
                                               status=1).stderr


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_names_the_damage_and_the_restart(diff, form, tmp_path):
    log = "".join(lines(2) + lines(1) + [TOTAL, CONTROL[:-25]])
    shown = diff(GOOD, log, *LIMIT, "--format", form, status=1).stdout
    assert "could hide" in shown
    for text in (shown, pmukit("report", "--format", form, tmp_path / "new").stdout):
        assert "new:8: skipped a damaged record" in text and text.count("new:4: the counts") == 1
        if form == "csv":
            table = list(csv.DictReader(io.StringIO(text)))
            assert all(None not in row and None not in row.values() for row in table)
            assert sum(bool(row["warning"]) for row in table) == 2


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_has_the_other_warnings_and_an_idle_limit(diff, form):
    shown = diff(region("a", 1, chip="x"), region("a", 1, chip="y"), "--fail-above", "misses=1%",
                 "--format", form, status=1).stdout
    assert "different chips" in shown and "nothing to compare" in shown


def test_a_record_that_a_lost_one_would_have_replaced_is_suspect():
    done = pmukit("report", "--format", "json", "-", input="".join(HIDING["cut off"][0]))
    assert [each["counts"][0]["status"] for each in records(done.stdout)] == [
        "ok", "suspect", "suspect"]


def test_damage_in_one_builds_log_leaves_anothers_ok(tmp_path):
    (tmp_path / "v1").write_text(as_lines(total(5, build="1"), region("control", 1, build="1")))
    done = pmukit("report", "--format", "json", tmp_path / "v1", "-", input=TOTAL + cut(CONTROL))
    assert {each["counts"][0]["status"] for each in records(done.stdout)} == {"ok"}


@pytest.mark.parametrize("options", [(), ("--each",)])
def test_passing_a_log_through_report_does_not_hide_its_damage(diff, options):
    saved = pmukit("report", "--format", "json", *options, "-", input=TOTAL + cut(CONTROL) + OTHER)
    assert "standard input:2" in diff(saved.stdout, GOOD, *LIMIT, status=1).stderr


CONTRADICTIONS = [
    {"value": 55810, "samples": 20, "min": 27905, "max": 27905},
    {"value": 558100, "samples": 2, "min": 27905, "max": 27905},
    {"value": 40, "samples": 4, "min": 10, "max": 12},
    {"value": 40, "samples": 4, "min": 12, "max": 8},
    {"value": 40, "min": 4, "max": 4},
    {"value": 40, "samples": 0},
    {"value": 5, "samples": 2**63, "min": 2, "max": 2},
    {"value": 40, "samples": 4, "min": 9, "max": 11, "stddev": 50},
    {"value": 40, "parts": [{"pmu": "big", "value": 300}, {"pmu": "little", "value": 100}]},
    {"value": 40, "samples": 4, "histogram": [[11, 3]]},
    {"value": 40, "samples": 4, "histogram": [[11, 40]]},
    {"value": 40, "samples": 4, "budget": 5, "overruns": 5},
    {"value": 40, "samples": 4, "min": 10, "max": 10, "budget": 5, "overruns": 0},
    {"value": 40, "samples": 4, "p50": 11, "p90": 1, "p99": 11},
]


@pytest.mark.parametrize("figures", CONTRADICTIONS, ids=json.dumps)
def test_a_count_that_contradicts_itself_is_damaged_field_case_44(diff, figures):
    log = [record("a", count("cycles", **figures)), region("b", 1)]
    assert [each for each in pooled(*log) if each["counts"][0]["status"] == "ok"] == log[1:]
    good = [region("a", 20, 18689), log[1]]
    for done in (diff(good, log, *LIMIT, status=1), diff(log, good, *LIMIT, status=1)):
        assert "contradicts itself" in done.stderr and "the damage at" in done.stderr


@pytest.mark.parametrize("stddevs", [[2**64], [1.5e19], [1.5e19, 1.5e19]], ids=str)
def test_the_widest_stddev_that_is_written_can_be_read_again(stddevs):
    log = [record("a", count("cycles", 2**63 * index, samples=2, stddev=stddev), scope="command")
           for index, stddev in enumerate(stddevs)]
    once = pooled(*log, region("b", 1))
    assert len(once) == (1 if stddevs == [2**64] else 2) and pooled(*once) == once


def test_a_check_value_survives_reformatting_but_no_change():
    plain = record('é😀/{"a", b}', count("cycles", 10**15), count("r1", 7), scope="system",
                   load={"last": 12.5, "mean": 0.07, "min": 0, "max": 100})
    line = as_lines({**plain, "check": check_value(plain)})
    for text in (line, run("jq", "-S", "-a", ".", input=line).stdout,
                 line.replace("12.5", "1.250e1").replace(": 7", ": 7.0").replace("/", "\\/")):
        done = pmukit("report", "--format", "json", "-", input=text)
        assert (records(done.stdout), done.stderr) == ([plain], "")
    edited = line.replace(": 7", ": 6")
    assert "check value" in pmukit("report", "-", input=edited, status=2).stderr
    pmukit("report", "-", input=run("jq", "-c", "del(.check)", input=edited).stdout)


def test_threads_are_added_up_whatever_their_numbers_field_case_46(diff):
    def run_with(*numbers):
        return [region("work (threads)", passes, each, thread=number, sequence=passes)
                for passes in (1, 2) for number, each in zip(numbers, (100, 900))]
    done = diff(run_with(1, 2), run_with(2, 1), "--fail-above", "0%", "--format", "json")
    assert [(each["new_value"], each["new_samples"]) for each in changes(done)] == [(2000, 4)]


def test_an_interrupt_that_reports_on_itself_is_kept_but_not_ok():
    found, = pooled(record("uart", count("cycles", 303, samples=4, min=100, max=100),
                           scope="interrupt"))
    assert (found["counts"][0]["value"], found["counts"][0]["status"]) == (303, "suspect")


def watched(passes, worst, **more):
    return record("control", count("cycles", 1000 * (passes - 1) + worst, samples=passes, min=1000,
                                   max=worst, budget=5000, overruns=int(worst > 5000)),
                  cumulative=True, **more)


@pytest.mark.parametrize("later", [10, 5000])
def test_both_boots_count_field_case_43(diff, later):
    log = [watched(500, 1000), watched(1000, 900000), watched(later, 1000),
           watched(2 * later, 1000)]
    found, = pooled(*log)
    assert {"samples": 1000 + 2 * later, "max": 900000, "overruns": 1,
            "status": "ok"}.items() <= found["counts"][0].items()
    done = diff(watched(1000, 1000), log, "--fail-worst-above", "5%", status=1)
    assert "new:3: the counts begin again" in done.stderr
    assert "spans a restart" in report(found).stdout


def test_a_restart_shows_in_the_reports_number_where_no_count_falls():
    log = [region("a", passes, sequence=number) for passes, number in ((5, 1), (7, 1), (9, 2))]
    found, = pooled(*log)
    assert (found["counts"][0]["samples"], found["restarts"]) == (14, 1)


def test_a_restart_shows_in_the_total_where_a_region_does_not_fall():
    found = pooled(total(90000), region("a", 5), total(10000), region("a", 7))
    assert [each["counts"][0]["value"] for each in found] == [100000, 12000]


def test_a_region_that_has_not_run_since_the_restart_keeps_its_passes():
    idle = record("a", {"event": "cycles", "status": "unavailable", "value": None,
                        "reason": NO_PASS}, cumulative=True)
    for log in ([region("a", 5), idle, region("a", 7)], [region("a", 12), idle]):
        assert {"status": "ok", "samples": 12}.items() <= pooled(*log)[0]["counts"][0].items()


def test_one_sets_restart_leaves_anothers_counts():
    def misses(value):
        return record("total", count("l1d-misses", value), scope="duration", cumulative=True)
    found = counts(*pooled(total(900), misses(5), total(100), misses(6)))
    assert (found["cycles"]["value"], found["l1d-misses"]["value"]) == (1000, 6)


def test_an_estimate_that_falls_is_no_restart():
    log = [record("total", {**count("cycles", value), "status": "estimated"}, scope="duration",
                  cumulative=True) for value in (1000, 990)]
    assert pooled(*log)[0]["counts"][0]["value"] == 990


def test_a_total_is_compared_on_its_longest_boot(diff):
    done = diff(total(100), [total(120), total(30)], *LIMIT, "--format", "json", status=1)
    assert changes(done)[0]["new_mean"] == 120
    diff([total(100), total(30)], total(100), *LIMIT)


def test_the_load_of_each_boot_counts():
    def load(seconds, percent):
        return {"pmukit": 1, "scope": "load", "cumulative": True, "elapsed_ns": seconds * 10**9,
                "load": dict.fromkeys(("last", "mean", "min", "max"), percent)}
    assert pooled(load(3, 90), load(1, 10))[0]["load"] == {
        "last": 10, "mean": 70, "min": 10, "max": 90}
