"""Helpers for the tests of profiles."""
import csv
import io

from support import BUILD, pmukit

WORKLOAD = BUILD / "tests" / "profile" / "profile_workload"
PLUGIN = BUILD / "tests" / "profile" / "libprofile_plugin.so"
SHARES = {"tenth": 10, "three_tenths": 30, "six_tenths": 60}


def all_rows(text):
    """The rows of a profile's CSV, with its numbers as numbers."""
    def typed(name, cell):
        return float(cell) if cell and name.startswith(("self_", "total_", "calls")) else cell
    return [{name: typed(name, cell) for name, cell in row.items()}
            for row in csv.DictReader(io.StringIO(text))]


def rows_of(text, key="function"):
    """The same by one column. Of several rows with one name, it has the hottest."""
    return {row[key]: row for row in reversed(all_rows(text))}


def stacks_of(text):
    """The counts of folded stacks."""
    return {stack: int(number)
            for stack, number in (line.rsplit(" ", 1) for line in text.splitlines())}


def profile(form, *arguments, **options):
    """Takes a profile in that format, on standard output."""
    return pmukit("profile", "--format", form, "-o", "-", *arguments, **options)


def assert_known_shares(rows, margins=2.0):
    """The workload's functions divide their sum as they should. A margin fails once in 20 times,
    and two of them once in 10,000."""
    whole = sum(rows[name]["total_percent"] for name in SHARES)
    assert whole > 80, rows
    for name, share in SHARES.items():
        row = rows[name]
        assert row["total_margin"] < 5, row
        assert abs(row["total_percent"] - share * whole / 100) <= margins * row["total_margin"], row
