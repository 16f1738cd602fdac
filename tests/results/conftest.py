import pytest
from support import pmukit
from support.results import as_lines


@pytest.fixture
def diff(tmp_path):
    """Runs pmukit diff on two files, each given as text, a record or a list of records."""
    def compare(old, new, *options, status=0):
        for name, given in (("old", old), ("new", new)):
            records = given if isinstance(given, list) else [given]
            (tmp_path / name).write_text(given if isinstance(given, str) else as_lines(*records))
        return pmukit("diff", *options, tmp_path / "old", tmp_path / "new", status=status)
    return compare
