"""A trace's page, clicked through in a real browser; and its Chrome file, in that browser's own
parser of traces."""
import json
import re

import pytest

from support.browser import Browser
from support.traces import NASTY, control_loop

PASSES = 16700  # which make over 100,000 slices
VIEW = "document.querySelector('.trace').view"
FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
DEVTOOLS = "devtools://devtools/bundled/models/trace/trace.js"
PARSE = """import(%s).then(async ({TraceModel}) => {
  const model = TraceModel.Model.createWithAllHandlers();
  await model.parse(JSON.parse(%s).traceEvents);
  const parsed = model.parsedTrace();
  const tree = node => ({name: node.entry.name, dur: node.entry.dur, args: node.entry.args,
                         inside: node.children.map(tree)});
  const [process] = (parsed.data ?? parsed).Renderer.processes.values();
  return Object.fromEntries([...process.threads.values()].filter(thread => thread.name).map(
    thread => [thread.name, [...thread.tree.roots].map(tree)]));
})"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    made = control_loop(PASSES, name=NASTY, clock_hz=100_000_000)
    made.gap(1234, length=40_000_000)
    with made.other("task", NASTY):
        made.run(NASTY, 20_000_000)
    (folder / "page.html").write_text(made.report("html"))
    with Browser(folder, folder / "page.html") as opened:
        yield opened
        assert opened.seen("Runtime.exceptionThrown") == []


def text_of(browser, selector):
    return browser.evaluate(f"{FRAME}.then(() => document.querySelector({selector!r}).innerText)")


def shown(browser):
    """The first and last cycle in view."""
    found = re.match(r"Showing (\S+) to (\S+)", text_of(browser, ".showing"))
    return [int(number.replace(",", "")) for number in found.groups()]


def place(browser, lane, depth, share):
    """The point in a row that lies that far across."""
    return browser.evaluate(f"""{FRAME}.then(() => {{
      const {{canvas, trace, box}} = {VIEW};
      canvas.scrollIntoView({{block: 'nearest'}});
      const lane = trace.lanes.find(each => trace.title(each.account) === {json.dumps(lane)});
      const {{x, y, width}} = canvas.getBoundingClientRect();
      return {FRAME}.then(() => ({{x: x + {share} * width,
                                  y: y + lane.top + {depth} * 20 + 4 - box.scrollTop}}));
    }})""")


def mouse(browser, kind, where, **more):
    browser.call("Input.dispatchMouseEvent", type=kind, **where, **more)


def hover(browser, *where):
    mouse(browser, "mouseMoved", place(browser, *where))
    return " ".join(text_of(browser, ".tip").split())


def colour(browser, *where):
    at = place(browser, *where)
    return browser.evaluate(f"""(() => {{
      const {{x, y}} = {VIEW}.canvas.getBoundingClientRect();
      return [...{VIEW}.pen.getImageData({at['x']} - x, {at['y']} - y, 1, 1).data.slice(0, 3)];
    }})()""")


def test_keys_work_before_anything_is_clicked(browser):
    browser.evaluate("document.activeElement.blur()")
    browser.press("Escape")
    _, length = shown(browser)
    browser.press("+")
    assert shown(browser) == pytest.approx([length / 4, length * 3 / 4], abs=1)


def test_each_overrun_is_a_click_away_and_shows_its_counts(browser):
    browser.click("button", "Next overrun")
    assert text_of(browser, ".chosen") == (
        "Overrun 1 of 334, region loop: it ran more code, mostly in region filter.")
    assert shown(browser) == [1_500_340 - 15251, 1_500_340 + 30502 + 15251]
    assert hover(browser, "task control", 2, 0.5) == (
        "region filter at 1,504,342 cycles (15.04 ms) cycles 26,000 instructions 20,000 "
        "l1d-misses 60")
    browser.press("n")
    assert "Overrun 2 of 334, region loop: it was preempted by interrupt uart" in text_of(
        browser, ".chosen")
    assert hover(browser, "task control", 1, 0.6).endswith(
        "own work preempted cycles 10,500 21,000 instructions 8,400 15,000 l1d-misses 30 40 "
        "Overrun: it was preempted.")
    assert hover(browser, "interrupt uart", 0, 0.6).startswith("interrupt uart at 3,510,340")
    running, preempted = (colour(browser, "task control", 1, share) for share in (0.35, 0.6))
    assert running == [0xF2, 0x76, 0x6F] and preempted[1] > 0xC0
    for _ in range(2):
        browser.click("button", "Previous overrun")
    assert text_of(browser, ".chosen") == "Overrun 334 of 334, region loop: it was preempted."
    browser.click("article button", "Show")
    assert text_of(browser, ".chosen").startswith("Overrun 1 of")


def test_zoom_and_pan(browser):
    browser.click("button", "Show all")
    _, length = whole = shown(browser)
    browser.click("button", "Zoom in")
    assert shown(browser) == pytest.approx([length / 4, length * 3 / 4], abs=1)
    start, end = (place(browser, "task main", 0, share) for share in (0.5, 0.25))
    mouse(browser, "mousePressed", start, button="left", clickCount=1)
    mouse(browser, "mouseMoved", end, button="left")
    mouse(browser, "mouseReleased", end, button="left", clickCount=1)
    assert shown(browser) == pytest.approx([length * 3 / 8, length * 7 / 8], rel=0.003)
    mouse(browser, "mouseWheel", end, deltaX=0, deltaY=-240)
    assert shown(browser) == pytest.approx([length * 7 / 16, length * 11 / 16], rel=0.003)
    browser.press("ArrowLeft")
    assert shown(browser)[0] == pytest.approx(length * (7 / 16 - 1 / 20), rel=0.003)
    browser.press("Escape")
    assert shown(browser) == whole


def test_a_frame_draws_by_the_pixel_and_not_by_the_slice(browser):
    browser.click("button", "Show all")
    assert int(text_of(browser, ".trace p").split()[0].replace(",", "")) > 100_000
    assert 10 < browser.evaluate(f"""(() => {{
      const view = {VIEW};
      let boxes = 0;
      view.pen.fillRect = () => boxes++;
      view.draw();
      delete view.pen.fillRect;
      return boxes;
    }})()""") < 5000


def test_gaps_and_names_stay_text_and_nothing_is_loaded(browser):
    browser.click("button", "Show all")
    assert hover(browser, "task main", 0, 0.95).startswith("gap: 1,234 entries lost")
    assert hover(browser, f"task {NASTY}", 1, 0.99).startswith(f"region {NASTY} at")
    assert text_of(browser, "h2").strip() == NASTY
    assert browser.evaluate("document.images.length") == 0
    assert len(browser.seen("Network.requestWillBeSent")) == 1


def test_it_fits_a_narrow_window(browser):
    browser.resize(360)
    browser.click("button", "Next overrun")
    assert "cycles" in hover(browser, "task control", 1, 0.7)
    assert browser.evaluate("""[document.documentElement.scrollWidth,
      document.querySelector('.tip').getBoundingClientRect().right].every(x => x <= innerWidth)""")


def test_devtools_takes_the_chrome_file(browser):
    chrome = control_loop(100, clock_hz=168_000_000).report("chrome")
    browser.call("Page.navigate", url=DEVTOOLS)
    while browser.evaluate("location.protocol + document.readyState") != "devtools:complete":
        browser.evaluate(FRAME)
    threads = browser.evaluate(PARSE % (json.dumps(DEVTOOLS), json.dumps(chrome)))
    assert {name: len(roots) for name, roots in threads.items()} == {
        "task main": 199, "interrupt tick": 100, "interrupt uart": 1, "task control": 101,
        "task control: regions": 100}
    loops = threads["task control: regions"]
    assert all([inner["name"] for inner in each["inside"]] == ["filter"] for each in loops)
    assert loops[70]["dur"] == pytest.approx(31500 / 168, abs=0.002)
    assert loops[70]["args"] == {
        "cycles": 31500, "instructions": 23400, "l1d-misses": 70, "overrun": True,
        "own work": {"cycles": 10500, "instructions": 8400, "l1d-misses": 30}}
