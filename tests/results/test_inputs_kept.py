"""-o never replaces what a command reads."""
import os

import pytest
from support import ROOT, pmukit, run
from support.results import as_lines, count, record

RECORDS = as_lines(record("a", count("r1", 1)))
EVENTS = (ROOT / "tests/fuzz/seeds/event_files/own").read_text()
PROGRAM = "#!/bin/sh\n"
CALLS = [
    (RECORDS, "report input"), (RECORDS, "report --format json other input"),
    (RECORDS, "report -"), (RECORDS, "report /dev/stdin"),
    (RECORDS, "diff input other"), (RECORDS, "diff --format html other -"),
    ("\x7fELF", "stat --target gdb:absent.socket --elf input --function f"),
    ("\x7fELF", "doctor --target gdb:absent.socket --elf input"),
    ("\0" * 4096, "stat --target mem:input --pmu dmc620@0 --duration 1ms"),
    ("\0" * 4096, "doctor --target mem:input --pmu dmc620@0"),
    (PROGRAM, "stat ./input"), (PROGRAM, "stat input"), (PROGRAM, "stat cat input"),
    (PROGRAM, "stat cat"), (PROGRAM, "stat dd if=input"), (PROGRAM, "stat grep -finput x"),
    (PROGRAM, "stat sh -c wc<input"), (PROGRAM, "stat true loader,file=input,cpu-num=0"),
    (PROGRAM, "stat --pre ./input true"), (PROGRAM, "stat --post wc<'input' true"),
    *[(EVENTS, f"{words} --events-file input")
      for words in ("list", "encode -e cycles", "decode", "doctor", "stat -a", "report other",
                    "diff other other")],
]


@pytest.mark.parametrize("content, call", CALLS, ids=[call for _, call in CALLS])
def test_no_input_is_replaced_under_any_name_field_case_49(content, call, tmp_path):
    (tmp_path / "bin").mkdir()
    kept = tmp_path / ("bin/input" if call == "stat input" else "input")
    kept.write_text(content)
    kept.chmod(0o755)
    (tmp_path / "other").write_text(RECORDS)
    (tmp_path / "soft").symlink_to(kept)
    os.link(kept, tmp_path / "hard")
    command, *rest = call.split()
    for name in (kept, "soft", "./hard"):
        with open(kept if call.endswith(("-", "stdin", "cat")) else os.devnull) as given:
            done = pmukit(command, "-o", name, *rest, stdin=given, cwd=tmp_path, status=2,
                          env={**os.environ, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"})
        assert "name another file" in done.stderr
        assert (tmp_path / name).read_text() == content and not list(tmp_path.rglob(".pmukit-*"))


@pytest.mark.parametrize("name", ["spin.c", "spin"])
def test_a_profile_replaces_no_source_or_program_that_it_finds(name, tmp_path):
    (tmp_path / "spin.c").write_text(
        "#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 10)\n"
        "for (volatile int i = 0; i < 1000000; i++) {} }\n")
    (tmp_path / "start").write_text("exec ./spin\n")
    run("cc", "-g", "spin.c", "-o", "spin", cwd=tmp_path)
    before = (tmp_path / name).read_bytes()
    done = pmukit("profile", "--format", "json", "-o", name, "sh", "start", cwd=tmp_path, status=2)
    assert "name another file" in done.stderr
    assert (tmp_path / name).read_bytes() == before and not list(tmp_path.glob(".pmukit-*"))


def test_a_device_may_be_both_input_and_output():
    pmukit("stat", "-e", "task-clock", "-o", os.devnull, "cat", os.devnull)
