"""pmukit report: pooling, metrics, formats and -o."""
import csv
import io
import json
import os
import re
import resource
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest
from support import PMUKIT, counts, pmukit, records, run
from support.results import (VERSION_1, as_lines, count, metrics, pooled, record, report, sampled,
                             seen_in_browser)

FORMATS = ["text", "csv", "json", "markdown", "html"]
DEAD = {"event": "cycles", "status": "unavailable", "value": None, "reason": "no counter"}


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_runs_pool_into_one_spread():
    groups = [[10, 12, 17], [30], [5, 6]]
    runs = [record("a", sampled("cycles", each)) for each in groups]
    (found,), values = pooled(*runs), sum(groups, [])
    assert counts(found)["cycles"] == count("cycles", 80, samples=6, min=5, max=30,
                                            stddev=pytest.approx(statistics.stdev(values)))


def test_periodic_reports_are_not_counted_twice():
    reports = [record("a", count("cycles", 100 * passes, samples=passes), cumulative=True, cpu=cpu)
               for passes in (1, 2, 3) for cpu in (0, 1)]
    assert [(each["cpu"], each["counts"][0]["value"]) for each in pooled(*reports)] == [
        (0, 300), (1, 300)]


@pytest.mark.parametrize("cumulative", [False, True])
def test_runs_with_different_events_share_a_table(cumulative):
    found, = pooled(record("a", count("cycles", 400, samples=2), cumulative=cumulative),
                    record("a", count("INST_RETIRED", 900, samples=3, id="instructions"),
                           cumulative=cumulative))
    assert list(counts(found)) == ["cycles", "INST_RETIRED"]
    assert metrics(found)["ipc"]["value"] == 1.5


def test_chips_builds_and_modes_are_kept_apart():
    plain = count("cycles", 1)
    assert len(pooled(record("a", plain, chip="x"), record("a", plain, chip="y"),
                      record("a", plain, chip="x", build="2"),
                      record("a", plain, chip="x", emulated=True))) == 4
    found, = pooled(record("a", plain), record("a", count("cycles", 1, id="cycles:u")))
    assert len(found["counts"]) == 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_run_that_did_not_count_leaves_the_rest_suspect(order):
    found, = pooled(*[record("a", DEAD), record("a", count("cycles", 7, unit="ns"))][::order])
    assert {"status": "suspect", "value": 7, "reason": "no counter", "unit": "ns"}.items() <= (
        counts(found)["cycles"].items())


def test_a_sum_past_64_bits_is_never_a_number():
    found, = pooled(*[record("a", count("cycles", 2**63))] * 3)
    assert (found["counts"][0]["status"], found["counts"][0]["value"]) == ("unavailable", None)


def test_watched_runs_pool_their_histograms_and_keep_the_worst_pass():
    def watched(histogram, worst, misses, overruns):
        return record("a", count("cycles", 1000, samples=50, min=7, max=worst, worst=worst,
                                 budget=20, overruns=overruns, histogram=histogram),
                      count("l1d-misses", 99, samples=50, worst=misses))
    found = counts(*pooled(watched([[9, 45], [39, 5]], 38, 3, 5),
                           watched([[9, 4], [19, 41], [23, 5]], 22, 8, 2)))
    assert {"histogram": [[9, 49], [19, 41], [23, 5], [39, 5]], "overruns": 7, "worst": 38,
            "p50": 19, "p90": 19, "p99": 38}.items() <= found["cycles"].items()
    assert found["l1d-misses"]["worst"] == 3


def test_intervals_stay_a_series():
    series = [record("app", count("cycles", 1000 * step), scope="interval", time_ns=step * 10**8)
              for step in (1, 2, 3)]
    assert pooled(*series) == series
    text = report(*series).stdout
    assert text.count("cycles") == 1 and re.search(r"0\.300 +3,000\n", text)


TIMED = record("app", count("cycles", 4000, samples=2), count("instructions", 1000, samples=2),
               count("dmc620/clkdiv2_rdwr/", 500, samples=2), count("a/b=1,c/", 30, samples=2),
               scope="command", elapsed_ns=10**9)


@pytest.mark.parametrize("asked, name, value", [
    ("pipeline", "ipc", 0.25),
    ("cpi=1 / ipc", "cpi", 4),
    ("ipc=cpu-cycles - instructions", "ipc", 1500),
    ("rate=[a/b=1,c/] / seconds", "rate", 30),
    ("b=2 * a,a=cycles + 1", "b", 4002),
    ("bandwidth", "bandwidth", 64 * 500),
    ("bandwidth,bytes_per_transfer=32", "bandwidth", 32 * 500),
])
def test_metrics_are_computed_from_means(asked, name, value):
    assert metrics(*pooled(TIMED, options=("-M", asked)))[name]["value"] == pytest.approx(value)


def test_a_parameter_is_shown_saved_and_overridden():
    saved, = pooled(TIMED, options=("-M", "bytes-per-transfer=32"))
    assert "bytes-per-transfer" not in metrics(saved)
    assert re.search(r"bandwidth +16,000 +bytes-per-transfer = 32", report(saved, saved).stdout)
    again, = pooled(saved, options=("-M", "bytes-per-transfer=16"))
    assert metrics(again)["bandwidth"]["value"] == 8000


def test_a_rate_uses_the_time_of_its_own_run():
    short = record("app", count("a", 100), scope="command", elapsed_ns=10**9)
    long = record("app", count("b", 100), scope="command", elapsed_ns=10**10)
    for merged in ((short, long), pooled(short, long)):
        found = metrics(*pooled(*merged, options=("-M", "x=1 / seconds * a,y=b / seconds,z=a / b")))
        assert (found["x"]["value"], found["y"]["value"]) == (100, 10)
        assert found["z"]["status"] == "suspect"


def test_a_regions_seconds_come_from_its_cycles():
    timed = record("a", count("cycles", 1200, samples=2), clock_hz=600_000_000, elapsed_ns=10**9)
    assert metrics(*pooled(timed, options=("-M", "us=seconds * 1e6")))["us"]["value"] == 1
    assert "1.000 us" in report(timed).stdout


def test_a_metric_has_its_worst_inputs_status():
    doubt = {**count("cycles", 8), "status": "suspect", "reason": "wrapped"}
    work = count("instructions", 4)
    assert metrics(*pooled(record("a", doubt, work)))["ipc"]["reason"] == "wrapped"
    for cycles, reason in ((DEAD, "no counter"), (count("cycles", 0), "zero"),
                           (count("device/cycles/", 2), "cycles was not counted")):
        assert "ipc" not in metrics(*pooled(record("a", cycles, work)))
        ipc = metrics(*pooled(record("a", cycles, work), options=("-M", "ipc")))["ipc"]
        assert ipc["value"] is None and reason in ipc["reason"]


def test_events_in_one_mode_give_that_modes_metrics():
    found = pooled(record("a", count("cycles:u", 8), count("instructions:u", 4)))
    assert [(each["name"], each["value"]) for each in pooled(*found)[0]["metrics"]] == [
        ("ipc:u", 0.5)]


def test_a_saved_metric_with_no_formula_is_not_pooled():
    one = record("a", count("cycles", 1), metrics=[{"name": "m", "status": "ok", "value": 2}])
    assert metrics(*pooled(one))["m"]["value"] == 2
    assert metrics(*pooled(one, one))["m"]["status"] == "unavailable"


@pytest.mark.parametrize("options, cause", [
    ("-M icp", "did you mean ipc"), ("-M x=1+", "not a formula"), ("-M a=b,b=a", "itself"),
    ("-M bytes-per-transfr=32", "bytes-per-transfer"), ("-M =1", "name"),
    ("--format yaml", "markdown"), ("--each --format html", "--each"),
])
def test_a_wrong_call_gets_one_line(options, cause):
    done = pmukit("report", *options.split(), VERSION_1, status=2)
    assert cause in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("value", [2**64 - 1, 2**53 + 1])
def test_large_counts_are_exact(form, value):
    text = report(record("a", count("cycles", value)), options=("--format", form)).stdout
    assert (str(value) if form in ("csv", "json") else f"{value:,}") in text


def test_text_says_a_shared_reason_once():
    text = report(record("a", DEAD, {**DEAD, "event": "branches"}), record("b", DEAD)).stdout
    assert text.count("no counter") == 1 and text.count("unavailable [1]") == 3


def test_csv_has_a_row_for_each_count_metric_and_load():
    table = rows(pmukit("report", "--format", "csv", VERSION_1).stdout)
    assert all(None not in row and None not in row.values() for row in table)
    found = {(row["name"], row["event"] or row["metric"]): row for row in table}
    assert {"value": "3000000", "samples": "1000", "mean": "3000", "max": "7000", "p99": "4095",
            "overruns": "4", "build": "1a2b3c"}.items() <= found["control", "cycles"].items()
    assert (found["fir", "l2-misses"]["value"], found["control", "ipc"]["value"]) == ("", "0.8")
    assert (found["", "load"]["value"], found["", "load"]["mean"]) == ("55.5", "42.75")


def test_no_locale_changes_a_byte_field_case_23(tmp_path):
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8")
    german = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8",
              "ASAN_OPTIONS": "detect_leaks=0"}  # glibc's newlocale() leaks LOCPATH
    assert run("locale", "decimal_point", env=german).stdout == ",\n"
    given = record("a", count("cpu/event=1,umask=2/", 7, samples=2, scale=0.5, stddev=1.5))
    for form in ("json", "csv"):
        options = ("--format", form, "-M", "m=0.5 * [cpu/event=1,umask=2/]")
        text = report(given, options=options, env=german).stdout
        assert text == report(given, options=options).stdout
        assert '"cpu/event=1,umask=2/"' in text and "0.875" in text


NASTY = ['=cmd|"x",y', "\x1b[2J\x9b\nz", "<img src=x onerror=alert(1)>", "a|b *c* [d](e) `f` @all",
         "left\u202eright\u2028line\u2029\u2066\u200f\u061c"]


def nasty_records():
    return [record(name, {**count(name, 1, unit=name, id=name + "2"), "status": "suspect",
                          "reason": name}, chip=name, build=name, scope=scope)
            for name in NASTY for scope in ("region", "interval", name)]


@pytest.mark.parametrize("form", FORMATS)
def test_names_cannot_steer_a_terminal(form):
    text = report(*nasty_records(), options=("--format", form)).stdout
    assert not re.search("[\0-\t\v-\x1f\x7f-\x9f\u061c\u200f\u2028-\u202e\u2066]", text)
    assert "\nz" not in text


def test_names_stay_text_in_json_csv_and_markdown():
    assert {each["name"] for each in pooled(*nasty_records())} == set(NASTY)
    table = rows(report(*nasty_records(), options=("--format", "csv")).stdout)
    assert "'" + NASTY[0] in {row["name"] for row in table}
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in table for cell in row.values())
    text = report(*nasty_records(), options=("--format", "markdown")).stdout
    assert not re.search(r"[<>@]|(?<!\\)[*`\[]|a\|b", text)


PROBE = """<script>
const column = (table, at) => [...table.tBodies[0].rows].map(row => row.cells[at].textContent);
const table = [...document.querySelectorAll('table')].find(each => column(each, 0).includes('low'));
const orders = [0, 1].map(() => (table.tHead.rows[0].cells[2].click(), column(table, 0)));
const drawn = kind => [...document.querySelectorAll(kind)]
    .filter(each => each.getBoundingClientRect().height > 0).length;
document.title = JSON.stringify({orders, text: document.body.innerText, images: drawn('img'),
    fetched: performance.getEntriesByType('resource').length, bars: drawn('.bars rect'),
    buckets: drawn('.histogram rect'), over: drawn('rect.over'), budgets: drawn('.budget'),
    lines: drawn('.timeline .line')});
</script>"""


def test_html_works_in_a_browser(tmp_path):
    sortable = [record(name, count("cycles", value), scope="function")
                for name, value in (("middle", 2**64 - 2), ("high", 2**64 - 1), ("low", 999))]
    page = pmukit("report", "--format", "html", VERSION_1, "-",
                  input=as_lines(*sortable, *nasty_records())).stdout
    assert "http" not in page.replace("http-equiv", "") and "<img" not in page
    seen = seen_in_browser(page, PROBE, tmp_path)
    assert seen["orders"] == [["high", "middle", "low"], ["low", "middle", "high"]]
    assert (seen["images"], seen["fetched"], seen["buckets"], seen["over"], seen["budgets"]) == (
        0, 0, 5, 2, 1)
    assert seen["bars"] >= 8 and seen["lines"] >= 4
    for text in (NASTY[2], "the Cortex-R5 has no L2 cache event", "may have wrapped unseen"):
        assert text in seen["text"]


def test_plots_thin_their_points_and_keep_a_spike():
    series = [record("a", count("cycles", 9000 if step == 7777 else 1), scope="interval",
                     time_ns=step) for step in range(1, 20001)]
    page = report(*series, options=("--format", "html")).stdout
    assert len(page) < 20000 and ">10k<" in page and "mean and range of every 128" in page


def start_report(*options):
    return subprocess.Popen([PMUKIT, "report", *options, "-"], stdin=subprocess.PIPE,
                            stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("form", ["csv", "html"])
def test_memory_does_not_follow_the_length(form, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=0:thread_local_quarantine_size_kb=0")
    block = as_lines(*[record(str(name), count("cycles", 5), scope=scope) for name in range(5)
                       for scope in ("region", "interval")]).encode()
    peaks = []
    with start_report("--format", form) as child:
        for repeats in (1000, 6000):
            child.stdin.write(block * repeats)
            child.stdin.flush()
            peaks.append(int(re.search(r"VmHWM:\s*(\d+)",
                                       Path(f"/proc/{child.pid}/status").read_text())[1]))
    assert child.returncode == 0 and peaks[1] - peaks[0] < 1024


@pytest.fixture
def older(tmp_path):
    path = tmp_path / "results"
    path.write_text("good")
    return path


def assert_untouched(path):
    assert path.read_text() == "good" and os.listdir(path.parent) == [path.name]


def test_a_refusal_leaves_the_older_file(older):
    series = [record("a", count("cycles", 1), scope="interval")] * 5000
    report(*series, {"pmukit": 9}, options=("-o", older), status=2)
    assert_untouched(older)


def test_a_failed_write_leaves_the_older_file(older):
    done = pmukit("report", "-o", older, VERSION_1, status=3,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert str(older) in done.stderr
    assert_untouched(older)


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_signal_leaves_the_older_file(older):
    with start_report("-o", older) as child:
        child.stdin.write(VERSION_1.read_bytes() * 40)
        child.stdin.flush()
        child.terminate()
        assert child.wait(100) == -signal.SIGTERM
    assert_untouched(older)


def test_output_follows_a_link_and_keeps_the_mode(older):
    older.chmod(0o640)
    link = older.with_name("link")
    link.symlink_to(older.name)
    report(TIMED, TIMED, options=("--format", "json", "-o", link))
    assert link.is_symlink() and older.stat().st_mode & 0o777 == 0o640
    assert counts(*records(older.read_text()))["cycles"]["value"] == 8000


def test_output_to_devices(older):
    assert "cycles" in pmukit("report", "-o", "/dev/stdout", VERSION_1).stdout
    with older.open("a") as appended:
        subprocess.run([PMUKIT, "report", "-o", "/dev/stdout", VERSION_1], stdout=appended,
                       check=True)
    assert older.read_text().startswith("goodinterval")
    assert "No space" in pmukit("report", "-o", "/dev/full", VERSION_1, status=3).stderr
    pmukit("report", "-o", older.parent / "absent" / "file", VERSION_1, status=3)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_series_leaves_whole_records(number, older):
    with subprocess.Popen([PMUKIT, "stat", "-e", "task-clock", "-I", "10", "-p", str(os.getpid()),
                           "--duration", "200s", "--format", "json", "-o", older]) as child:
        wait_until(lambda: older.read_text().count("\n") >= 3 or child.poll() is not None)
        child.send_signal(number)
    text = older.read_text()
    assert len(records(text)) == text.count("\n") >= 3 and text.endswith("\n")


def test_each_record_gets_the_metrics_of_its_own_events():
    work, both = [count("instructions", 1)], [count("instructions", 1), count("cycles", 2)]
    found = pooled(*[record("a", *each) for each in (work, both, both, work)], options=["--each"])
    assert [list(metrics(each)) for each in found] == [[], ["ipc"], ["ipc"], []]


@pytest.mark.parametrize("text", ["1", "10", "1.5", "100.01", "7.125", "0.25", "1.0625", "1e+20"])
def test_reals_are_written_in_their_shortest_form(text):
    shown = report(TIMED, options=("--format", "json", "-M", f"m={text} + 0 * cycles")).stdout
    assert f'"name":"m","status":"ok","value":{text},' in shown


def test_a_divided_or_chained_counter_still_feeds_metrics():
    saved = json.dumps({"pmukit": 1, "scope": "region", "counts": [
        {"event": "cycles,divider=1", "status": "ok", "value": 6400},
        {"event": "instructions,chain=1", "status": "ok", "value": 3200}]})
    shown = json.loads(pmukit("report", "--format", "json", "-", input=saved).stdout)
    assert [(each["name"], each["value"]) for each in shown["metrics"]] == [("ipc", 0.5)]
