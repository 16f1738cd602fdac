"""Saved profiles: reading them back, their damage, and the formats that other programs take."""
import json
import re
import shutil

import pytest

from support import ROOT, pmukit, records, run
from support.linux import needs_perf
from support.profiles import WORKLOAD, rows_of, saved, stacks_of

STACKS = {"main": 100, "main;outer;leaf": 600, "main;outer": 50, "main;leaf": 250}
NASTY = ["<img src=x onerror=alert(1)>", "=cmd|\"x\",y", "a|b *c* [d](e)", "\x1b[2J\u202ez"]
FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


def report(text, *options, **more):
    return pmukit("report", *options, "-", input=text, **more)


@pytest.fixture(scope="module")
def taken(tmp_path_factory):
    """A real profile, whose program and source are gone."""
    folder = tmp_path_factory.mktemp("taken")
    shutil.copy(ROOT / "tests/profile/workload.c", folder)
    run("cc", "-O1", "-g", "-D_GNU_SOURCE", "-fno-omit-frame-pointer", "-pthread", "workload.c",
        "-o", "app", "-ldl", cwd=folder)
    pmukit("profile", "-e", "page-faults", "--format", "json", "--build", "1a2b", "-o", "p.json",
           "./app", "faults", 10, 100, ",", "thread", "faults", 10, 100, cwd=folder)
    for name in ("app", "workload.c"):
        (folder / name).unlink()
    return folder / "p.json"


@needs_perf()
def test_a_profile_opens_without_its_program_or_source(taken):
    assert re.search(r"1,200 +workload\.c:\d+ +inlined_work +app +WORK\(amount\); /\* the hottest",
                     pmukit("report", "--by", "line", taken).stdout)
    assert "build 1a2b" in pmukit("report", taken).stdout
    assert "| inlined\\_work | app |" in pmukit("report", "--format", "markdown", taken).stdout
    rows = {by: rows_of(pmukit("report", "--format", "csv", "--by", by, taken).stdout, by)
            for by in ("task", "file", "caller")}
    assert 1000 <= rows["task"]["worker"]["self_samples"] < 1020
    assert rows["file"][str(taken.with_name("workload.c"))]["self_samples"] >= 2000
    assert rows["caller"]["six_tenths"]["function"] == "inlined_work"


def test_code_that_the_compiler_gave_no_line_says_so():
    text = saved(STACKS).replace('"app.c", 3,', '"app.c", 0,')
    assert re.search(r"app\.c:0 +leaf +\[the compiler gave", report(text, "--by", "line").stdout)


@needs_perf()
def test_its_records_have_the_rows_and_read_back_the_same(taken):
    [row] = [each for each in records(taken.read_text()) if each.get("name") == "three_tenths"]
    assert row["counts"][0]["value"] == row["profile"]["self"]["samples"] == 600
    assert pmukit("report", "--format", "json", taken).stdout == taken.read_text()
    pretty = run("jq", "-S", ".", taken).stdout
    assert report(pretty, "--format", "json").stdout == taken.read_text()


@needs_perf()
def test_the_source_can_be_left_out():
    words = ("-e", "page-faults", "--format", "json", WORKLOAD, "faults", 1, 100)
    assert "the hottest line" in pmukit("profile", *words).stderr
    assert "the hottest line" not in pmukit("profile", "--no-source", *words).stderr


@needs_perf()
def test_a_profile_that_is_cut_off_or_lacks_a_line_is_refused(taken):
    lines = taken.read_text().splitlines(keepends=True)
    needed = [index for index, line in enumerate(lines) if '"scope":"profile"' in line]
    texts = ["".join(lines[:index] + lines[index + 1:]) for index in needed]
    texts += ["".join(lines[:index]) for index in (1, 2, *needed[1:])]
    texts += ["".join(lines)[:-9], "".join(lines[:3] + lines), "".join(lines + lines[-1:])]
    for text in texts:
        done = report(text, status=2)
        assert done.stdout == "" and re.search(r"standard input:\d+: .*profile", done.stderr)


@needs_perf()
def test_no_changed_digit_or_letter_gives_another_profile(taken):
    text = "".join(line for line in taken.open() if '"scope":"profile"' in line)
    right = report(text, "--format", "folded", "--by", "line").stdout
    places = [found.start() for found in re.finditer("[0-8a-y]", text)]
    for at in places[::len(places) // 150]:
        done = report(text[:at] + chr(ord(text[at]) + 1) + text[at + 1:], "--format", "folded",
                      "--by", "line", status=None)
        assert (done.returncode, done.stdout) in ((2, ""), (0, right)), text[at - 40:at + 10]


@pytest.mark.parametrize("old, new, told", [
    ("[null, 0,", "[5, 0,", "out of range"),
    ("[null, 0,", "[null, 9,", "out of range"),
    ('["outer"', '["main"', "repeated"),
    ('["outer"', '[""', "name is missing"),
    ("600, 600", "600, 601", "do not add up"),
    ("600, 600", "600, 6", "do not go with"),
    ("[1, 2, 600", '[1, "task", 600', "task")])
def test_a_profile_that_contradicts_itself_is_refused(old, new, told):
    assert old in saved(STACKS)
    assert told in report(saved(STACKS).replace(old, new), status=2).stderr


def test_an_exact_profile_has_counts_and_calls_and_no_margins():
    text = report(saved(STACKS, calls={"main;outer;leaf": 6, "main;leaf": 1})).stdout
    assert "exactly 1,000 instructions" in text and "margin" not in text
    assert re.search(r"85\.00% +85\.00% +850 +850 +7 +leaf\n +10\.00% +100\.00% +100 +1,000 +main",
                     text)


def test_runs_of_one_measurement_are_pooled_and_others_stay_apart():
    other = saved({"main": 7}, event="cycles", exact=False)
    assert stacks_of(report(saved(STACKS) * 2, "--format", "folded").stdout) == {
        stack: 2 * samples for stack, samples in STACKS.items()}
    text = report(saved(STACKS) + other + saved(STACKS)).stdout
    assert "2 runs" in text and "2,000 instructions" in text and "7 samples of cycles" in text
    assert "one profile" in report(saved(STACKS) + other, "--format", "folded", status=2).stderr


def test_a_log_can_hold_other_records_beside_a_profile():
    region = json.dumps({"pmukit": 1, "scope": "region", "name": "filter",
                         "counts": [{"event": "cycles", "status": "ok", "value": 5}]}) + "\n"
    for form in ("text", "markdown", "json", "html"):
        text = report(region + saved(STACKS), "--format", form).stdout
        assert "filter" in text and "outer" in text
    for options, shown, told in (((), "filter", "--by"),
                                 (("--by", "function"), "outer", "left out")):
        done = report(region + saved(STACKS), "--format", "csv", *options)
        assert shown in done.stdout and told in done.stderr
    for options in (("--format", "folded"), ("--by", "line")):
        assert "no profile" in report(region, *options, status=2).stderr


def test_a_long_tail_is_summed_up_and_special_rows_stay():
    stacks = {"main;hot": 9000, **{f"main;f{number:03}": 5 for number in range(200)}, "[lost]": 1}
    text = report(saved(stacks)).stdout
    assert re.search(r"805 +\[161 more", text) and "[lost]" in text and " main\n" in text
    assert "f199" in report(saved(stacks), "--rows", 300).stdout


def test_names_stay_text():
    text = saved({f"main;{name}": 1 for name in NASTY}, name=NASTY[3])
    shown = {form: report(text, "--format", form).stdout
             for form in ("text", "csv", "markdown", "html", "folded", "json")}
    assert not any(re.search("[\x1b\u202e]", each) for each in shown.values())
    assert "<img" not in shown["html"] + shown["markdown"] and "a\\|b" in shown["markdown"]
    assert "'" + NASTY[1] in rows_of(shown["csv"])


def test_names_that_are_not_utf8_read_back(tmp_path):
    (tmp_path / "p").write_bytes(saved({"main;~": 1}, event="~").encode().replace(b"~", b"\xff"))
    again = pmukit("report", "--format", "json", tmp_path / "p").stdout
    assert report(again, "--format", "folded").stdout == "main;? 1\n"


def test_a_semicolon_in_a_name_makes_no_frame():
    text = saved({"main;sum": 3}).replace('"sum"', '"sum<[u8; 4]>"')
    assert report(text, "--format", "folded").stdout == "main;sum<[u8: 4]> 3\n"


def test_flamegraph_pl_takes_the_folded_stacks():
    picture = run("perl", FLAMEGRAPH, input=report(saved(STACKS), "--format", "folded").stdout)
    assert picture.stderr == ""
    assert sorted(re.findall(r"<title>(\w+) \(([\d,]+) samples", picture.stdout)) == [
        ("all", "1,000"), ("leaf", "250"), ("leaf", "600"), ("main", "1,000"), ("outer", "650")]


def pprof(path, *options):
    done = run("go", "tool", "pprof", "-symbolize=none", "-nodefraction=0", *options, path)
    return done.stdout


def flat_and_cumulative(text):
    return {name: (flat, total) for flat, total, name in
            re.findall(r"^ *(\S+) +\S+% +\S+% +(\S+) +\S+% +(.*)$", text, re.M)}


def test_pprof_takes_an_exact_profile(tmp_path):
    report(saved(STACKS, calls={"main;outer;leaf": 6, "main;leaf": 1}), "--format", "pprof", "-o",
           tmp_path / "p")
    top = pprof(tmp_path / "p", "-top")
    assert "Type: instructions" in top and flat_and_cumulative(top) == {
        "leaf": ("850", "850"), "main": ("100", "1000"), "outer": ("50", "650")}
    assert "leaf app.c:3" in pprof(tmp_path / "p", "-top", "-lines")
    calls = flat_and_cumulative(pprof(tmp_path / "p", "-top", "-sample_index=calls"))
    assert calls["leaf"] == ("7", "7")


@needs_perf()
def test_pprof_takes_a_sampled_profile_with_its_tasks(taken, tmp_path):
    pmukit("report", "--format", "pprof", "-o", tmp_path / "p", taken)
    top = flat_and_cumulative(pprof(tmp_path / "p", "-top", "-tagfocus=task=worker"))
    assert top["inlined_work"] == ("600", "600") and top["one_round"] == ("0", "1000")
