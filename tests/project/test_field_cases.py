"""Every known kind of fault in counter tools has a test named after it."""
import re

from support import ROOT

FIELD_CASES = 66


def test_each_field_case_has_a_test():
    covered = set()
    for path in (ROOT / "tests").rglob("test_*"):
        if path.suffix in (".c", ".py"):
            for numbers in re.findall(r"field_cases?_(\d+(?:_(?:and_)?\d+)*)", path.read_text()):
                covered.update(map(int, re.findall(r"\d+", numbers)))
    assert covered >= set(range(1, FIELD_CASES + 1))
