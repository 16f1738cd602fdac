"""What a trace says about late passes, from entries made by hand."""
import json
import statistics

import pytest

from support import counts, pmukit
from support.traces import Trace, control_loop, findings, rows, slices


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def with_usual_passes(events="cycles,instructions,l1d-misses", budget=15000, **options):
    made = Trace(events, budgets={"loop": budget}, **options)
    for _ in range(5):
        made.run("loop", 10000, 8000, 20)
        made.work(500)
    return made


@pytest.mark.parametrize("third, counted, taken, words", [
    ("l1d-misses", (30000, 24000, 60), 0, "it ran more code"),
    ("l1d-misses", (10050, 8040, 20), 20000, "it was preempted by interrupt uart"),
    ("l1d-misses", (30000, 8000, 420), 0, "it missed the cache"),
    ("L2D_CACHE_REFILL", (30000, 8000, 420), 0, "it missed the cache"),
    ("dtlb-misses", (30000, 8000, 420), 0, "it missed the TLB"),
    ("BR_MIS_PRED", (30000, 8000, 1500), 0, "it mispredicted branches"),
    ("l1d-misses", (30000, 8000, 30), 0, "it stalled"),  # ten misses cannot cost so much
    ("l1d-accesses", (30000, 8000, 420), 0, "it stalled"),
    ("l1d-misses", (40000, 16000, 440), 0, "it ran more code, and it missed the cache"),
    ("l1d-misses", (20000, 16000, 40), 15000,
     "it was preempted by interrupt uart, and it ran more code"),
    ("l1d-misses", (25000, 20000, 50), 10000,
     "it ran more code, and it was preempted by interrupt uart"),
    ("l1d-misses", (30000, 24000, 60), 300, "it ran more code")])
def test_the_cause_is_named(third, counted, taken, words):
    made = with_usual_passes(f"cycles,instructions,{third}")
    with made.region("loop"):
        made.work(*counted)
        if taken:
            made.preempt("interrupt", "uart", taken)
    assert f"  Cause: {words}.\n" in made.report()


@pytest.mark.parametrize("others, words", [
    ({"IDLE": 20000}, "it waited while task IDLE ran"),
    ({"logger": 19000, "idle 00": 1000}, "it waited while task logger ran"),
    ({"idler": 20000}, "it was preempted by task idler")])
def test_a_pass_in_which_the_idle_task_ran_has_waited(others, words):
    made = with_usual_passes()
    with made.region("loop"):
        made.work(10000, 8000, 20)
        for name, cycles in others.items():
            made.preempt("task", name, cycles)
    text = made.report()
    assert f"  Cause: {words}.\n" in text
    assert ("a trace has no priorities" in text) == ("preempted" in words)
    assert findings(made.report("json"))[0]["causes"] == [
        "waited" if "waited" in words else "preempted"]


@pytest.mark.parametrize("usual", ["control", "IDLE"])
def test_what_takes_as_much_of_a_usual_pass_is_not_blamed(usual):
    made = Trace(budgets={"loop": 45000})
    for number in range(100):
        with made.region("loop"):
            made.work(10000, 8000, 20)
            made.preempt("task", usual, 30000)
            if number == 70:
                made.preempt("task", "radio", 8000)
    assert "  Cause: it was preempted by task radio.\n" in made.report()


def test_a_pass_that_never_ends_is_told_with_its_length():
    made = with_usual_passes()
    made.add("begin", made.account("region", "loop"))
    made.work(90000)
    made.preempt("interrupt", "watchdog", 50)
    assert "still open at the end: loop for 90,050 cycles" in made.report()


def test_an_overrun_is_told_in_full():
    made = with_usual_passes(clock_hz=100_000_000)
    with made.region("loop"):
        made.work(10100, 8050, 19)
        with made.other("task", "radio"):
            made.work(3000, 2000, 1)
            with made.other("interrupt", "uart"):
                made.work(4000, 3000, 5)
                made.preempt("interrupt", "tick", 100, 90)
                made.work(4000, 3000)
        made.preempt("interrupt", "uart", 8000, 6000)
    lines = squeezed(made.report())
    assert lines[3:14] == [
        "Overrun 1: region loop in task main, at 52,500 cycles (525.0 us); its worst pass",
        "Cause: it was preempted by interrupt uart.",
        "It took 29,200 cycles (292.0 us); a usual pass takes 10,000, and the budget is 15,000.",
        "cycles instructions l1d-misses",
        "own work 10,100 8,050 19",
        "usual own work 10,000 8,000 20",
        "difference +100 +50 -1",
        "interrupt uart, 2 times 16,000 12,000 5",
        "task radio 3,000 2,000 1",
        "interrupt tick 100 90 0", ""]
    uart = counts(rows(made.report("json"))["uart"])["cycles"]
    assert (uart["samples"], uart["min"], uart["max"]) == (2, 8000, 8000)


def test_without_instructions_it_does_not_guess():
    made = with_usual_passes("cycles")
    made.run("loop", 30000)
    text = made.report()
    assert "Cause: its own work took longer." in text and "does not count instructions" in text


def test_a_budget_on_misses_is_explained_by_misses():
    made = with_usual_passes(budget=100, watched=2)
    made.run("loop", 10000, 8000, 400)
    assert "Cause: it missed the cache.\n  It took 400 l1d-misses" in made.report()


def test_preemption_is_no_cause_for_a_region_of_own_work():
    made = with_usual_passes(own_work=["loop"])
    with made.region("loop"):
        made.work(20000, 16000, 40)
        made.preempt("interrupt", "uart", 90000)
    (found,) = findings(made.report("json"))
    assert found["causes"] == ["more code"] and found["own"] == [20000, 16000, 40]
    assert found["preempted_by"][0]["counts"] == [90000, 0, 0]


def test_passes_that_are_all_alike_or_alone_get_no_cause():
    made = with_usual_passes(budget=9000)
    made.run("once", 700)
    saved = made.report("json")
    assert [each["causes"] for each in findings(saved)] == [["none"]] * 5
    assert [(each["name"], each["causes"]) for each in findings(saved, "worst")] == [
        ("once", ["unknown"])]


def test_overruns_do_not_set_what_is_usual():
    made = with_usual_passes()
    for _ in range(9):
        made.run("loop", 30000, 24000, 60)
    assert {(*each["causes"], *each["usual"]) for each in findings(made.report("json"))} == {
        ("more code", 10000, 8000, 20)}


def test_many_overruns_are_summed_up_and_the_inner_region_is_named():
    made = control_loop(300)
    lines = squeezed(made.report("text", "--rows", 2))
    assert {"region loop 3 it ran more code", "region loop 3 it was preempted",
            "Cause: it ran more code, mostly in region filter."} <= set(lines)
    assert any("only the first 2 of the overruns" in line for line in lines)
    # The sixth is the worst.
    assert [line.split(":")[0] for line in lines if "region loop in task control" in line] == [
        "Overrun 1", "Overrun 2", "Overrun 6"]


def test_periods_and_jitter_leave_out_gaps():
    made, periods = Trace("cycles", clock_hz=1_000_000), [1000, 1010, 980, 1030, 980]
    for period in periods:
        made.preempt("interrupt", "tick", 100)
        made.work(period - 100)
    made.preempt("interrupt", "tick", 100)
    made.gap(7, length=55555)
    made.preempt("interrupt", "tick", 100)
    assert rows(made.report("json"))["tick"]["trace"]["period"] == {
        "event": "cycles", "samples": 5, "mean": 1000, "min": 980, "max": 1030,
        "jitter": pytest.approx(statistics.stdev(periods))}
    assert "interrupt tick 7 100 100 1,000 21.2 980 1,030 1,000 Hz" in squeezed(made.report())


@pytest.mark.parametrize("cause, length, title", [
    ("lost", 90000, "gap: 12 entries lost, as the ring was overwritten before it was read"),
    ("damaged", 0, "gap of unknown length: 12 entries lost, as the ring or its log was damaged")])
def test_a_gap_is_marked_and_stretches_nothing(cause, length, title):
    made = with_usual_passes(budget=15000)
    with made.region("loop"):
        made.work(20000)
        made.gap(12, length, cause)
        made.work(100)
    chrome = made.report("chrome")
    assert [each["dur"] for each in slices(chrome, "loop")] == [10000] * 5
    assert [(each["ts"], each["dur"], each["args"]["partial"]) for each in slices(chrome, "main")
            ] == [(0, 52500, True), (52500 + length, 100, True)]
    assert [(each["name"], each["args"]) for each in json.loads(chrome)["traceEvents"]
            if each["ph"] == "i"] == [(title, {"lost": 12})]
    text = made.report()
    assert "1 gap may hide overruns: 12 entries lost" in text
    assert "1 overrun has no begin in the trace" in text and "with 1 overrun." in text


def test_edges_that_do_not_pair_give_no_slice():
    made = Trace("cycles")
    outer, inner = made.account("region", "outer"), made.account("region", "inner")
    other = made.account("task", "other")
    for kind, subject, *took in [
            ("end", outer, 10),  # never begun
            ("begin", outer), ("drop", outer), ("end", outer, 10),
            ("begin", outer), ("end", outer, 11),  # more than lies between them
            ("begin", outer), ("begin", inner), ("end", outer, 20), ("end", inner, 20),
            ("begin", outer), ("switch", other), ("end", outer, 20),  # in another task
            ("begin", inner)]:
        made.work(10)
        made.add(kind, subject, *took)
    assert [(each["name"], each["ts"], each["dur"]) for each in slices(made.report("chrome"))
            if each["cat"] == "region"] == [("outer", 70, 20)]
    assert "still open at the end: inner" in made.report()


def test_doubts_reach_only_the_slices_that_they_fall_in():
    made = with_usual_passes()
    made.events[1]["reason"] = "it may have wrapped"
    made.events[2].update(status="unavailable", reason="the core lacks it")
    with made.region("loop"):
        made.work(30000, 24000)
        made.entries.append(["doubt", 2])
    passes = [each["args"] for each in slices(made.report("chrome"), "loop")]
    assert [each.get("suspect") for each in passes] == [None] * 5 + [["instructions"]]
    assert "l1d-misses" not in passes[0]
    assert {"own work 30,000 24,000?", "Note: l1d-misses is unavailable: the core lacks it",
            "Note: some counts of instructions are suspect: it may have wrapped"} <= set(
                squeezed(made.report()))
    assert [each["status"] for each in rows(made.report("json"))["loop"]["counts"]] == [
        "ok", "suspect", "unavailable"]


def test_two_traces_can_be_compared_and_gated(tmp_path):
    for name, cycles in (("old", 10000), ("new", 12000)):
        made = Trace("cycles")
        made.run("loop", cycles)
        (tmp_path / name).write_text(made.report("json"))
    done = pmukit("diff", "--fail-above", "cycles@loop=10%", tmp_path / "old", tmp_path / "new",
                  status=1)
    assert "region loop: cycles rose 20.00%" in done.stderr and "trace" not in done.stdout
