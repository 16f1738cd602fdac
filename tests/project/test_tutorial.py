"""Every command of the tutorial, in one shell as a reader would type them."""
import re
import shutil

from support import PMUKIT, ROOT, openocd, run
from support.running_chip import RunningChip, build_for_flash

PAGE = (ROOT / "docs" / "tutorial.md").read_text()
STEPS = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", PAGE, re.M)


def shape(text):
    """Figures depend on the compiler, and the widths of columns on the figures."""
    return re.sub(r"\d[\d,.]*( [mun]?s\b)?", "0", re.sub(" +", " ", text))


def pattern(shown):
    return "".join("(?s:.*)" if line == "..." else re.escape(shape(line)) + "\n"
                   for line in shown.splitlines())


def test_each_command_prints_what_the_tutorial_shows(tmp_path):
    home = tmp_path / "pmukit"
    shutil.copytree(ROOT / "examples", home / "examples")
    (home / "build").mkdir()
    (home / "build" / "pmukit").symlink_to(PMUKIT)
    elf = build_for_flash(home / "examples" / "tutorial" / "board.elf",
                          "examples/tutorial/logger.c", flags="-DMESSAGES=0", with_library=False)
    script = "set -e\nunset MAKEFLAGS MAKELEVEL\ntrap 'jobs -p | xargs -r kill' EXIT\n"
    for number, (command, _) in enumerate(STEPS):
        allow = "set +e\n" if "$?" in command else "set -e\n"
        script += f"{allow}{{ {command}\n}} >{tmp_path}/{number}.out 2>&1\n"
    with openocd.running(RunningChip(elf)) as server:
        script = script.replace("openocd:127.0.0.1:6666", server.target).replace("10s", "1s")
        run("timeout", 200, "bash", "-c", script.replace("gdb:127.0.0.1:3333", server.gdb_target),
            cwd=home, timeout=240)

    printed = {}
    for number, (command, shown) in enumerate(STEPS):
        printed[command] = (tmp_path / f"{number}.out").read_text()
        if not command.endswith("&"):
            assert re.fullmatch(pattern(shown), shape(printed[command])), printed[command]
    assert len(STEPS) == PAGE.count("\n$ ") > 25

    # What the text claims of the figures.
    profiles = [text for command, text in printed.items()
                if command.startswith("pmukit profile") and "-o " not in command]
    assert len(profiles) == 3
    for text in profiles:
        assert re.search(r"function.*\n +[5-9]\d\.\d+%.* length_of", text), text
    measured = next(text for command, text in printed.items() if "--function smooth" in command)
    each = re.search(r"send_line +instructions +([\d,]+)", measured)[1].replace(",", "")
    assert re.search(rf" {200 * int(each):,} +200 +send_line", profiles[0])
    assert "status 1" in next(text for command, text in printed.items() if "$?" in command)
    assert re.search(r"cycles +[\d,]+", printed["pmukit report board.json"])


def test_the_loop_that_it_quotes_is_the_examples():
    quoted = re.search(r"```c\n(.*?)\n```", PAGE, re.S)[1]
    assert quoted in (ROOT / "examples" / "tutorial" / "logger.c").read_text()
