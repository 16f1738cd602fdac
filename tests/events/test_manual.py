"""The examples of docs/events.md are what the command really prints."""
import re
import shlex

from support import ROOT, pmukit

MANUAL = (ROOT / "docs" / "events.md").read_text()


def test_each_example_prints_what_the_manual_shows():
    examples = re.findall(r"^\$ pmukit (.*)\n((?:(?!\$ |```).*\n)*)", MANUAL, re.M)
    assert len(examples) >= 6
    for command, shown in examples:
        done = pmukit(*shlex.split(command), cwd=ROOT,
                      status=2 if shown.startswith("pmukit: ") else 0)
        # A line of three dots stands for lines that are left out.
        pattern = "".join("(?s:.*)" if line == "..." else re.escape(line) + "\n"
                          for line in shown.splitlines())
        assert re.fullmatch(pattern, done.stdout + done.stderr), command


def test_the_events_file_is_the_example():
    assert (ROOT / "examples" / "board.events").read_text() in MANUAL
