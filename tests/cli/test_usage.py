"""What is common to all commands."""
import pytest

from support import ROOT, pmukit

RECORDS = ROOT / "tests" / "data" / "version1.jsonl"


def test_no_arguments_is_a_wrong_call():
    assert pmukit(status=2).stderr.startswith("Usage: pmukit COMMAND")


def test_an_unknown_command_is_named():
    assert "no command 'frobnicate'" in pmukit("frobnicate", status=2).stderr


def test_a_target_is_named_in_any_case_field_case_66():
    done = pmukit("stat", "--target", "Linux", "-e", "task-clock", "--format", "json", "--", "true")
    assert '"event":"task-clock"' in done.stderr and '"status":"ok"' in done.stderr


@pytest.mark.parametrize("name, form", [("x.html", "html"), ("x.JSON", "json"), ("x.csv", "csv"),
                                        ("x.md", "markdown")])
def test_a_file_named_as_for_another_format_gets_text_and_a_note(name, form, tmp_path):
    plain = pmukit("report", RECORDS)
    done = pmukit("report", "-o", name, RECORDS, cwd=tmp_path)
    assert (tmp_path / name).read_text() == plain.stdout
    assert done.stderr == (f"pmukit: {name} gets plain text, whatever its name: you may want "
                           f"--format {form}\n" + plain.stderr)


def test_that_note_advises_no_format_that_the_command_lacks(tmp_path):
    done = pmukit("stat", "-e", "task-clock", "-o", "x.html", "true", cwd=tmp_path)
    assert done.stderr.endswith(": this command has no --format html\n")


@pytest.mark.parametrize("words", ["-x, -o x.csv", "-j -o x.json", "--format perf -o x.csv",
                                   "--format text -o x.json", "-o x.txt", "-o html", "-o x.md.old"])
def test_a_chosen_layout_or_a_plain_name_gets_no_note(words, tmp_path):
    assert pmukit("stat", "-e", "task-clock", *words.split(), "true", cwd=tmp_path).stderr == ""
