"""A profile's page, clicked through in a real browser."""
import json

import pytest

from support import pmukit
from support.browser import Browser
from support.profiles import saved

NASTY = "</script><img src=x onerror=alert(1)>\"'&amp"
STACKS = {"main": 100, "main;outer;leaf": 4000, "main;outer;outer;leaf": 1000, "main;leaf": 2498,
          "main;outer": 1400, f"main;{NASTY}": 1000, "main;outer;tiny": 2}
BARS = """Object.fromEntries([...document.querySelectorAll('.bars button')].map(bar => [
  bar.title + '@' + bar.offsetTop / bar.offsetHeight,
  Math.round(100 * bar.offsetWidth / bar.parentNode.offsetWidth)]))"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    source = {"part": 4, "source": [["app.c", 2, "{"], ["app.c", 3, f"    sum += {NASTY};"]]}
    text = saved(STACKS, name=NASTY, event="cycles", exact=False, parts=4, notes=[NASTY])
    text += json.dumps({"pmukit": 1, "scope": "profile", "profile": source})
    pmukit("report", "--format", "html", "-o", folder / "page.html", "-", input=text)
    with Browser(folder, folder / "page.html") as opened:
        yield opened
        assert opened.seen("Runtime.exceptionThrown") == []
        assert len(opened.seen("Network.requestWillBeSent")) == 1


def text_of(browser, selector):
    return browser.evaluate(f"document.querySelector({selector!r}).textContent")


def test_bars_are_as_wide_as_their_shares_and_zoom(browser):
    whole = {"all@0": 100, "main@1": 100, f"{NASTY}@2": 10, "leaf@2": 25, "outer@2": 64,
             "leaf@3": 40, "outer@3": 10, "leaf@4": 10}
    assert browser.evaluate(BARS) == whole
    browser.point(".bars button", "outer")
    assert text_of(browser, ".detail") == "64.02% total, 14.00% self, 6,402 samples: outer"
    browser.click(".bars button", "outer")
    assert browser.evaluate(BARS) == {"all@0": 100, "main@1": 100, "outer@2": 100, "leaf@3": 62,
                                      "outer@3": 16, "leaf@4": 16}
    browser.click("button", "Zoom out")
    assert browser.evaluate(BARS) == whole
    browser.click(".bars button", "leaf")
    assert browser.evaluate(BARS) == {"all@0": 100, "main@1": 100, "leaf@2": 100}
    browser.press("Escape")
    assert browser.evaluate(BARS) == whole


@pytest.mark.parametrize("typed, marked, found", [
    ("LEA", ["leaf"] * 3, "74.98% with callees"),
    ("outer", ["outer"] * 2, "64.02% with callees"),
    ("tiny", [], "0.02% with callees"),
    ("<img", [NASTY], "10.00% with callees"),
    ("(.*", [], "No match")])
def test_a_search_marks_bars_and_counts_each_sample_once(browser, typed, marked, found):
    browser.click("input", "")
    browser.evaluate("document.querySelector('input').select()")
    browser.type(typed)
    assert marked == browser.evaluate(
        "[...document.querySelectorAll('.match')].map(bar => bar.title)")
    assert text_of(browser, ".found") == found


def test_the_table_sorts(browser):
    assert "leaf" in text_of(browser, "tbody tr")
    browser.click("th button", "total")
    assert "main" in text_of(browser, "tbody tr")
    browser.click("th button", "margin")
    margins = browser.evaluate("[...document.querySelectorAll('tbody tr')].map("
                               "row => Number(row.cells[1].textContent.slice(2)))")
    assert margins == sorted(margins, reverse=True) and len(set(margins)) > 3


def test_the_hottest_line_is_in_its_text_and_names_stay_text(browser):
    assert text_of(browser, ".excerpt figcaption") == "74.98% in leaf app.c:3"
    assert text_of(browser, ".hot code") == f"    sum += {NASTY};"
    assert NASTY in text_of(browser, "h2") and NASTY in text_of(browser, ".notice")
    assert browser.evaluate("document.images.length") == 0


def test_a_long_name_is_shortened_and_its_bar_keeps_all_of_it(tmp_path):
    name = f"table<{'long, ' * 20}int>::find()"
    text = saved({f"main;{name}": 9})
    pmukit("report", "--format", "html", "-o", tmp_path / "page.html", "-", input=text)
    assert name in pmukit("report", "--format", "csv", "-", input=text).stdout
    assert pmukit("report", "-", input=text).stdout.count("  table<...>::find()\n") == 1
    with Browser(tmp_path, tmp_path / "page.html") as opened:
        opened.click(".bars button", "table<...>::find()")
        assert opened.evaluate("document.activeElement.title") == name


def test_it_fits_a_narrow_window(browser):
    browser.resize(360)
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360
    assert browser.evaluate(BARS)["outer@2"] == 64
