"""Time and memory of each format of a trace, at 100,000 and a million entries."""
import tempfile
from pathlib import Path

from peers import Figures
from support.browser import Browser
from support.traces import control_loop
from usage import seconds_and_kib

# Ten times the entries; the rest is for noise and the processor's caches.
TARGETS = {"trace_time_growth": 12, "trace_memory_growth": 10, "trace_page_frame_ms": 16}

FORMATS = ("text", "json", "html", "chrome")
SIZES = {"100k": (100_000, 10), "1m": (1_000_000, 1)}  # entries and rounds
ENTRIES_A_PASS = 8
FRAMES = 50
# Frames at one zoom, each with its pixels read back so that it is really painted.
DRAW = """(() => {
  const view = document.querySelector('.trace').view;
  for (let frame = 0; frame < %d; frame++) {
    view.show(frame * 1000, view.trace.length / %d);
    view.draw();
    view.pen.getImageData(0, 0, 1, 1);
  }
})()"""


def cost(saved: Path, form: str, rounds: int) -> tuple[float, int]:
    """Mean CPU seconds and peak KiB."""
    runs = [seconds_and_kib("report", "--format", form, "-o", "/dev/null", saved)
            for _ in range(rounds)]
    return sum(seconds for seconds, _ in runs) / rounds, max(kib for _, kib in runs)


def frame_ms(folder: Path) -> float:
    """The CPU time of the page's thread, at the zoom where that is highest."""
    (folder / "page.html").write_text(control_loop(16_700).report("html"))
    with Browser(folder, folder / "page.html") as browser:
        def spent() -> float:
            metrics = browser.call("Performance.getMetrics")["metrics"]
            return next(float(each["value"]) for each in metrics if each["name"] == "ThreadTime")

        browser.call("Performance.enable")
        worst = 0.0
        for zoom in (1, 10, 30, 100, 1000):
            before = spent()
            browser.evaluate(DRAW % (FRAMES, zoom))
            worst = max(worst, spent() - before)
    return 1000 * worst / FRAMES


def measure() -> Figures:
    figures: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "trace.json")
        for size, (entries, rounds) in SIZES.items():
            saved.write_text(control_loop(entries // ENTRIES_A_PASS).text())
            for form in FORMATS:
                key = f"trace_{form}_{size}"
                figures[f"{key}_seconds"], figures[f"{key}_kib"] = cost(saved, form, rounds)
        figures["trace_page_frame_ms"] = frame_ms(Path(folder))
    seconds = {size: sum(figures[f"trace_{form}_{size}_seconds"] for form in FORMATS)
               for size in SIZES}
    figures["trace_time_growth"] = seconds["1m"] / seconds["100k"]
    figures["trace_memory_growth"] = max(
        figures[f"trace_{form}_1m_kib"] / figures[f"trace_{form}_100k_kib"] for form in FORMATS)
    return {**figures}
