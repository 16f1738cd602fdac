"""report and diff on the largest inputs that they take, and on one that is ten times too large."""
import tempfile
from pathlib import Path

from support.profiles import saved
from usage import seconds_and_kib

TARGETS: dict[str, float] = {}

MOST_NAMES = MOST_FUNCTIONS = 100_000


def log(names: int, mean: int) -> str:
    counts = ",".join(f'{{"event":"r{code}","status":"ok","value":{mean * 10},"samples":10,'
                      f'"min":{mean - 12},"max":{mean + 100}}}' for code in range(1, 5))
    return "".join(f'{{"pmukit":1,"scope":"region","name":"region{number}","counts":[{counts}]}}\n'
                   for number in range(names))


def profile(prefix: str, samples: int) -> str:
    """main is one of the functions."""
    return str(saved({f"main;{prefix}{number}": samples for number in range(MOST_FUNCTIONS - 1)}))


def measure() -> dict[str, float]:
    cases = {
        "names_text": ("report", "text", 0, lambda: [log(MOST_NAMES, 1000)]),
        "names_html": ("report", "html", 0, lambda: [log(MOST_NAMES, 1000)]),
        "names_refused": ("report", "html", 2, lambda: [log(10 * MOST_NAMES, 1000)]),
        "names_diff": ("diff", "html", 0, lambda: [log(MOST_NAMES, 1000), log(MOST_NAMES, 1100)]),
        "functions_diff": ("diff", "html", 0, lambda: [profile("f", 10), profile("f", 11)]),
        "functions_apart": ("diff", "html", 0, lambda: [profile("f", 10), profile("g", 11)]),
    }
    figures: dict[str, float] = {}
    for key, (command, form, status, make_inputs) in cases.items():
        with tempfile.TemporaryDirectory() as folder:
            files = []
            for text in make_inputs():
                files.append(Path(folder) / f"{len(files)}.json")
                files[-1].write_text(text)
            seconds, kib = seconds_and_kib(command, "--format", form, "-o", "/dev/null", *files,
                                           status=status)
        figures.update({f"limit_{key}_seconds": seconds, f"limit_{key}_mib": kib // 1024})
    return figures
