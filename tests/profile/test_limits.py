"""Saved profiles past the limits that docs/results.md states."""
import json

import pytest

from support import pmukit
from support.profiles import saved


def line(**profile):
    return json.dumps({"pmukit": 1, "scope": "profile", "profile": profile}) + "\n"


def endless(parts):
    """A profile that is still going on after these."""
    head = saved({"main": 1}, parts=10**9).splitlines(keepends=True)[0]
    return head + "".join(line(part=number, **part) for number, part in enumerate(parts, 1))


def refusal(text, *options):
    return pmukit("report", *options, "-", input=text, status=2).stderr


def test_too_many_profiles():
    assert "more than 10,000 profiles" in refusal(saved({"main": 1}) * 10_001)


def test_too_many_functions():
    parts = [{"functions": [[f"{part}_{each}", "", ""] for each in range(10_000)]}
             for part in range(26)]
    assert "more than 250,000 different functions" in refusal(endless(parts))


def test_diff_takes_fewer_functions_and_refuses_more_as_it_reads(tmp_path):
    parts = [{"functions": [[f"{part}_{each}", "", ""] for each in range(10_000)]}
             for part in range(10)]
    (tmp_path / "old").write_text(saved({"main": 1}))

    def said(*more):
        return pmukit("diff", "--format", "html", "old", "-", input=endless([*parts, *more]),
                      cwd=tmp_path, status=2).stderr
    assert "part 11 of" in said()
    assert "more than 100,000 different functions in profiles, the most that diff" in said(
        {"functions": [["one_more", "", ""]]})


def test_diff_counts_a_function_anew_in_each_program_but_not_in_each_run():
    run = saved({f"f{number}": 1 for number in range(1000)})

    def said(names):
        text = "".join(run.replace("fw.elf", name) for name in names)
        return pmukit("diff", "-", "absent", input=text, status=2).stderr
    assert "cannot read absent" in said(["same"] * 101)
    assert "more than 100,000" in said(f"program{number}" for number in range(101))


@pytest.mark.parametrize("form", ["folded", "pprof"])
def test_stacks_that_would_fill_the_memory(form):
    depth = 40_000
    frames = [[number - 1 if number else None, 0, 1, 1] for number in range(depth)]
    head, functions, places, _ = saved({"main": depth}, parts=6).splitlines(keepends=True)
    text = head + functions + places + "".join(
        line(part=3 + part, frames=frames[part * 10_000:][:10_000]) for part in range(4))
    assert "over 1 GiB" in refusal(text, "--format", form)
    assert "40,000" in pmukit("report", "-", input=text).stdout


def test_folded_stacks_are_measured_by_the_names_that_they_would_have():
    text = saved({";".join("f" * depth): 1 for depth in range(1, 201)})
    text = text.replace("app.c", "long" * 15_000)
    assert "over 1 GiB" in refusal(text, "--format", "folded", "--by", "file")
    assert pmukit("report", "--format", "folded", "-", input=text).stdout.count("\n") == 200
