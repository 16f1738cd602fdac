"""A trace as records: reading it again, damage and limits."""
import json
import random

import pytest

from support import pmukit, records
from support.profiles import saved as saved_profile
from support.traces import NASTY, Trace, control_loop, slices

REGION = ('{"pmukit":1,"scope":"region","name":"fir","counts":'
          '[{"event":"cycles","status":"ok","value":7}]}\n')


@pytest.fixture(scope="module")
def saved():
    return control_loop(300, name="fw.elf", clock_hz=168_000_000).report("json")


def report(text, form="text", *options, status=0):
    return pmukit("report", "--format", form, *options, "-", input=text, status=status)


def refusal(text):
    done = report(text, status=2)
    assert done.stdout == ""
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize("form", ["text", "json", "html", "chrome"])
def test_records_read_back_the_same(saved, form):
    by_hand = control_loop(300, name="fw.elf", clock_hz=168_000_000).report(form)
    rewritten = json.dumps(records(saved), indent=1, sort_keys=True).replace("\n", "\r\n")
    assert report(saved, form).stdout == report(rewritten, form).stdout == by_hand


def test_a_missing_or_cut_part_is_refused(saved):
    lines = saved.splitlines(keepends=True)
    assert "cut off or damaged after 2000 of its 2407 entries" in refusal("".join(lines[:-1]))
    assert "cut off or damaged after 2000 of" in refusal(saved[:-30])
    assert "cut off or damaged after 1000 of" in refusal("".join(lines[:-2] + lines[-1:]))
    assert "whose start is missing" in refusal("".join(lines[1:]))
    assert "cut off" in refusal("".join(lines[:-1]) + saved)


def test_a_changed_digit_or_name_is_refused(saved):
    chance = random.Random(17)
    digits = [at for at in range(saved.index('"first"'), len(saved)) if saved[at].isdigit()]
    for at in chance.sample(digits, 30):
        report(saved[:at] + str((int(saved[at]) + 1) % 10) + saved[at + 1:], status=2)
    for old, new in (('"uart"', '"uarx"'), ('"budget":20000', '"budget":29000'),
                     ("168000000", "968000000")):
        assert '"sum" does not match' in refusal(saved.replace(old, new, 1))


@pytest.mark.parametrize("entry, fault", [
    (["begin", 0, 1], "wrong account"), (["begin", 9, 1], "wrong account"),
    (["running", 0], "no known kind or length"), (["sleep", 0, 1], "no known kind or length"),
    (["running", 0, -1], "out of range"), (["running", 0, 1.5], "out of range"),
    (["running", 0, 2**53 + 1], "above 2^53"), (["doubt", 2], "wrong account"),
    (7, "out of range")])
def test_an_impossible_entry_is_refused(entry, fault):
    made = Trace("cycles")
    made.entries.append(entry)
    assert fault in refusal(made.text())


def test_limits_are_found_in_the_head():
    head = next(Trace().lines())
    for events, length in ((3, 4_000_001), (5, 3_200_001), (1, 2**64 - 1)):
        changed = {**head["trace"], "length": length,
                   "events": head["trace"]["events"][:1] * events}
        assert "4,000,000 entries" in refusal(json.dumps({**head, "trace": changed}))
    assert "more than 32 events" in refusal(Trace(",".join(["cycles"] * 33)).text())
    made = Trace()
    for number in range(1024):
        made.account("task", str(number))
    assert "more than 1,024 accounts" in refusal(made.text())
    assert "1,000 traces" in refusal(Trace().text() * 1001)


def test_names_stay_text():
    name = NASTY + "\x1b[2J\u202e\n\u00e9"
    made = Trace(f"cycles,{name}", budgets={name: 1}, name=name, chip=name)
    with made.other("task", name), made.region(name):
        made.preempt("interrupt", name, 5, 6)
    text = made.report()
    assert NASTY + "?[2J??\u00e9" in text and not set(text) & set("\x1b\u202e")
    chrome = made.report("chrome")
    assert [each["args"][name] for each in slices(chrome, name) if each["cat"] != "task"] == [6, 6]
    assert "<img" not in made.report("html")
    assert report(made.report("json")).stdout == text


def test_a_trace_goes_beside_other_results(saved):
    mixed = REGION + saved + saved_profile({"main;leaf": 9}) + saved
    for form in ("text", "html"):
        text = report(mixed, form).stdout
        assert "fir" in text and "leaf" in text and text.count("with 6 overruns") == 2
    done = report(mixed, "chrome")
    assert {each["pid"] for each in slices(done.stdout)} == {1, 2} and "left out" in done.stderr
    done = report(REGION + saved, "csv")
    assert "fir" in done.stdout and "cannot hold a trace" in done.stderr
    assert "cannot hold a trace" in report(saved, "markdown", status=2).stderr
    assert "has no trace" in report(REGION, "chrome", status=2).stderr


def test_the_clock_rate_can_be_given_afterwards():
    made = Trace("cycles")
    made.run("loop", 1000)
    done = report(made.text(), "chrome")
    assert slices(done.stdout, "loop")[0]["dur"] == 1000 and "each as a nanosecond" in done.stderr
    assert slices(made.report("chrome", "--clock-hz", "8MHz"), "loop")[0]["dur"] == 125000


def test_diff_warns_that_the_tasks_of_a_shorter_trace_cover_less_time(saved, tmp_path):
    def said(passes):
        new = control_loop(passes, clock_hz=168_000_000).report("json")
        return pmukit("diff", tmp_path / "old", "-", input=new).stderr
    (tmp_path / "old").write_text(saved)
    # A pass starts every 50,000 cycles, and the last entry comes about 10,850 into the last one.
    assert "the task records cover different times: 89.05 ms, then 44.41 ms" in said(150)
    assert said(290) == ""


def gate(tmp_path, old, new, status):
    (tmp_path / "old").write_text(old)
    return pmukit("diff", "--fail-worst-above", "cycles@loop=2%", "old", "-", input=new,
                  cwd=tmp_path, status=status)


def test_diff_refuses_a_trace_that_is_cut_off(saved, tmp_path):
    lines = saved.splitlines(keepends=True)
    for cut in ("".join(lines[:3]), "".join(lines[:-1])):
        assert "old:1: the trace that starts here is cut" in gate(tmp_path, cut, saved, 2).stderr
        gate(tmp_path, saved, cut, 2)
    gate(tmp_path, saved, saved + saved, 0)


@pytest.mark.parametrize("cause, status, told", [
    ("lost", 0, "has gaps"), ("frozen", 0, "has gaps"), ("damaged", 1, "may lack passes")])
def test_the_gate_tells_of_gaps_and_fails_on_damage(tmp_path, cause, status, told):
    made = Trace("cycles")
    made.run("loop", 1000)
    whole = made.report("json")
    made.gap(4, cause=cause)
    made.run("loop", 1000)
    for sides in ((whole, made.report("json")), (made.report("json"), whole)):
        done = gate(tmp_path, *sides, status)
        assert told in done.stdout and told in done.stderr
