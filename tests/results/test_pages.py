"""Shares, builds side by side, and how the two pages fit a window."""
import csv
import io
import re

import pytest
from support import pmukit
from support.results import VERSION_1, as_lines, count, record, report, seen_in_browser


def account(scope, name, value, **more):
    return record(name, count("cycles", value), scope=scope, cumulative=True, **more)


TOTAL = account("duration", "total", 1000000)
ACCOUNTS = [account("interrupt", "uart", 18000), account("interrupt", "tick", 2620),
            account("task", "idle", 979380)]


def shares(text):
    return {row["name"]: float(row["share"]) for row in csv.DictReader(io.StringIO(text))
            if row["share"]}


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_share_is_of_the_whole_field_case_48(form):
    for log in ([TOTAL, *ACCOUNTS], [*ACCOUNTS, TOTAL]):
        shown = report(*log, options=("--format", form)).stdout
        assert set(re.findall(r"\d+\.\d%(?!\")", shown)) == {"1.8%", "0.3%", "97.9%"}
    assert not re.search(r"\d\.\d%(?!\")", report(*ACCOUNTS, options=("--format", form)).stdout)


def test_markdown_has_one_table_for_tasks_and_interrupts_even_of_one_name():
    log = as_lines(TOTAL, *ACCOUNTS, account("task", "uart", 0))
    shown = pmukit("report", "--format", "markdown", "-", input=log).stdout
    table, = shown.split("### Tasks and interrupts")[1:]
    assert re.findall(r"^\| *(\w+ \w+) +\| *cycles .*?([\d.]+%)", table, re.M) == [
        ("interrupt uart", "1.8%"), ("interrupt tick", "0.3%"), ("task idle", "97.9%"),
        ("task uart", "0.0%")]


def test_text_has_one_table_for_the_tasks_and_interrupts_of_each_build():
    log = [{**each, "build": build} for build in ("old", "new")
           for each in (TOTAL, ACCOUNTS[0], account("region", "step", 5), *ACCOUNTS[1:])]
    tables = report(*log).stdout.split("tasks and interrupts")[1:]
    assert [table.splitlines()[0] for table in tables] == [" (build old)", " (build new)"]
    for table in tables:
        assert re.findall(r"^  (\w+ \w+) +cycles .* ([\d.]+%)$", table, re.M) == [
            ("interrupt uart", "1.8%"), ("interrupt tick", "0.3%"), ("task idle", "97.9%")]


def test_a_share_is_of_the_total_of_its_own_report_core_and_boots():
    log = [account("duration", "total", 100 * (cpu + 1), cpu=cpu) for cpu in (0, 1)]
    log += [account("task", f"on {cpu}", 50, cpu=cpu) for cpu in (0, 1)]
    log += [account("duration", "total", 900, cpu=0), account("duration", "total", 50, cpu=1),
            account("task", "on 1", 25, cpu=1)]
    assert shares(report(*log, options=("--format", "csv")).stdout) == {"on 0": 50, "on 1": 30}


def test_a_share_of_a_suspect_total_says_so():
    doubt = record("total", {**count("cycles", 1000000), "status": "suspect"}, scope="duration")
    assert "?1.8%" in report(doubt, *ACCOUNTS).stdout


PROBE = """<script>
const all = kind => [...document.querySelectorAll(kind)];
const overflow = [1152, 700, 340].map(width => {
    document.body.style.width = width + 'px';
    dispatchEvent(new Event('resize'));
    return all('td, th, figure, p, li').filter(each => each.getBoundingClientRect().right >
        document.body.getBoundingClientRect().right).length;
});
document.body.style.width = '';
dispatchEvent(new Event('resize'));
document.title = JSON.stringify({overflow, text: document.body.innerText,
    names: all('tbody tr').map(row => row.cells[0].textContent),
    gates: all('td.toned').map(cell => cell.textContent),
    bars: all('.pair rect, .bars rect').map(each => each.getBoundingClientRect().width)});
</script>"""


def test_the_comparison_page_has_one_scale_and_the_largest_change_first(diff, tmp_path):
    old, new = ([account("region", name, value) for name, value in zip(("a", "<b>", "c"), values)]
                for values in ((4000, 1000, 2000), (4040, 2000, 1000)))
    page = diff(old, new, "--fail-above", "5%", "--format", "html", status=1).stdout
    seen = seen_in_browser(page, PROBE, tmp_path)
    assert seen["names"] == ["region <b>", "region c", "region a"]
    assert seen["gates"] == ["FAIL", "pass", "pass"] and "The gate failed." in seen["text"]
    assert [1000 * width / seen["bars"][0] for width in seen["bars"]] == pytest.approx(
        [1000, 2000, 2000, 1000, 4000, 4040], rel=0.01)
    assert seen["overflow"] == [0, 0, 0]


def test_the_report_has_its_builds_on_one_scale_and_cuts_no_column_off(tmp_path):
    builds = [account("function", name, value, build=build) for build, name, value in (
        ("v1", "fir", 1000), ("v1", "n" * 200, 500), ("v2", "fir", 4000))]
    page = pmukit("report", "--format", "html", "-", VERSION_1, input=as_lines(*builds)).stdout
    seen = seen_in_browser(page, PROBE, tmp_path)
    assert seen["names"][:3] == ["fir", "fir", "n" * 200]
    assert [1000 * width / seen["bars"][0] for width in seen["bars"][:3]] == pytest.approx(
        [1000, 4000, 500], rel=0.01)
    assert seen["overflow"] == [0, 0, 0]


def test_the_builds_of_a_time_plot_or_a_histogram_have_the_same_axes():
    log = [each for build, size in (("v1", 10), ("v2", 900)) for each in (
        record("app", count("cycles", size), scope="interval", time_ns=size, build=build),
        record("fir", count("cycles", size, histogram=[[size, 1]]), build=build))]
    page = report(*log, options=("--format", "html")).stdout
    for kind in ("timeline", "histogram"):
        one, other = re.findall(f'<figure class="{kind}">(.*?)</figure>', page, re.S)
        assert "build v1" in one and "build v2" in other
        assert re.findall("<text.*?</text>", one) == re.findall("<text.*?</text>", other)
