"""What is common to all commands."""
from support import pmukit


def test_no_arguments_is_a_wrong_call():
    assert pmukit(status=2).stderr.startswith("Usage: pmukit COMMAND")


def test_an_unknown_command_is_named():
    assert "no command 'frobnicate'" in pmukit("frobnicate", status=2).stderr


def test_a_target_is_named_in_any_case_field_case_66():
    done = pmukit("stat", "--target", "Linux", "-e", "task-clock", "--format", "json", "--", "true")
    assert '"event":"task-clock"' in done.stderr and '"status":"ok"' in done.stderr
