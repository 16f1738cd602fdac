"""profile --target qemu: how runs end, wrappers, and what it refuses."""
import os
import re
import shutil
import signal
import subprocess
from functools import cache

import pytest

from support import BUILD, PMUKIT, exact, firmware, pmukit, run

COUNTED = "_start;main;count_down 2001\n"


@cache
def built(name="plain", flags=""):
    (BUILD / "qemu").mkdir(exist_ok=True)
    return firmware.build("m4", BUILD / "qemu" / f"ends-{name}.elf", "tests/qemu/ends.c",
                          with_library=False, flags=flags)


def endless():
    return built("endless", "'-DENDING=for (;;) __asm__(\"wfi\")'")


def qemu(elf):
    """With no `timeout` around it."""
    return firmware.qemu_command("m4", elf)[2:]


def script(folder, text):
    path = folder / "run it.sh"
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def folded(elf, command, *options, **more):
    return exact.profile(elf, command, "--format", "folded", *options, **more)


def test_the_table_goes_to_standard_error_and_qemus_output_stays_its_own():
    done = pmukit("profile", "--target", "qemu", "--elf", built(), "-e", "instructions", "--",
                  *qemu(built()))
    assert done.stdout == "counted\n"
    assert re.search(r"exactly 2,\d+ instructions", done.stderr) and "emulated" in done.stderr
    assert re.search(r" 2,001 +2,001 +1 +count_down", done.stderr)


def test_qemus_status_is_the_commands():
    elf = built("failing", "'-DENDING=return 7'")
    assert COUNTED in folded(elf, qemu(elf), status=7).stdout


def test_a_crashed_qemu_leaves_its_counts():
    """A fault that cannot be taken locks a Cortex-M up, at which QEMU aborts."""
    elf = built("locking", "'-DENDING=__asm__(\"cpsid f; udf 0\"); return 0'")
    command = ["sh", "-c", 'ulimit -c 0; exec "$@"', "sh", *qemu(elf)]
    done = folded(elf, command, status=128 + signal.SIGABRT)
    assert COUNTED in done.stdout and "did not end in good order" in done.stderr


class Running:
    """pmukit, once the endless firmware has done its work."""

    def __init__(self, folder, wrapper, *options):
        self.pid_file = folder / "pid"
        self.process = subprocess.Popen(
            [PMUKIT, "profile", "--target", "qemu", "--elf", endless(), "--format", "folded",
             *options, "--", *wrapper, *qemu(endless()), "-pidfile", self.pid_file],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            start_new_session=True)
        assert self.process.stdout.readline() == "counted\n"
        self.qemu = int(self.pid_file.read_text())

    def end(self):
        """Standard error only ends once QEMU has."""
        shown = self.process.communicate(timeout=60)[1]
        assert COUNTED in shown
        return self.process.returncode, shown


LIMIT = ["timeout", "100"]
WRAPPERS = {"timeout": LIMIT, "a script that waits": ["sh", "-c", 'timeout 100 "$@"; :', "sh"]}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_the_duration_ends_qemu(wrapper, tmp_path):
    status, shown = Running(tmp_path, WRAPPERS[wrapper], "--duration", "3s").end()
    assert status == 0 and "good order" not in shown


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_an_interrupt_shows_what_there_is(wrapper, tmp_path):
    running = Running(tmp_path, WRAPPERS[wrapper])
    running.process.send_signal(signal.SIGINT)
    assert "good order" not in running.end()[1]


def test_ctrl_c_reaches_a_qemu_that_timeout_keeps_from_the_terminal():
    terminal, its_end = os.openpty()
    process = subprocess.Popen(
        ["setsid", "--ctty", "--wait", PMUKIT, "profile", "--target", "qemu", "--elf", endless(),
         "--format", "folded", "--", "sh", "-c", 'exec timeout 100 "$@" </dev/null', "sh",
         *qemu(endless())],
        stdin=its_end, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "counted\n"
    os.write(terminal, b"\x03")
    shown = process.communicate(timeout=60)[1]
    os.close(terminal)
    os.close(its_end)
    assert COUNTED in shown and "interrupt again" not in shown


def test_a_killed_qemu_leaves_its_counts(tmp_path):
    running = Running(tmp_path, LIMIT)
    os.kill(running.qemu, signal.SIGKILL)
    status, shown = running.end()
    assert status == 128 + signal.SIGKILL and "did not end in good order" in shown


def test_paths_may_hold_commas_and_spaces(tmp_path):
    folder = tmp_path / "a, b=c"
    folder.mkdir()
    for each in (PMUKIT, BUILD / "pmukit-qemu.so", built()):
        shutil.copy(each, folder)
    elf = folder / built().name
    wrapper = script(folder, 'exec "$@"')
    shown = run(folder / "pmukit", "profile", "--target", "qemu", "--elf", elf, "--format",
                "folded", "--", wrapper, *qemu(built())).stderr
    assert COUNTED in shown


def test_the_installed_command_finds_its_plugin_under_any_prefix(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    (tmp_path / "link").symlink_to(prefix / "bin/pmukit")
    command = [tmp_path / "link", "profile", "--target", "qemu", "--elf", built(), "--format",
               "folded", "--", *qemu(built())]
    assert COUNTED in run(*command).stderr
    plugin = next(prefix.glob("**/pmukit-qemu.so")).rename(tmp_path / "elsewhere.so")
    assert "PMUKIT_QEMU_PLUGIN" in run(*command, status=3).stderr
    assert COUNTED in run(*command, env={**os.environ, "PMUKIT_QEMU_PLUGIN": str(plugin)}).stderr


def test_the_plugin_needs_only_the_c_library_and_exports_only_its_entry():
    plugin = BUILD / "pmukit-qemu.so"
    assert set(re.findall(r"NEEDED.*\[(\w+)", run("readelf", "-d", plugin).stdout)) <= {
        "libc", "libpthread"}
    assert run("nm", "-D", "--defined-only", "-j", plugin).stdout.split() == [
        "qemu_plugin_install", "qemu_plugin_version"]


@pytest.mark.parametrize("text, status", [
    ("true", 2),
    ("{qemu}", 2),  # it drops its arguments
    # What a QEMU that was built without plugins does.
    ("echo 'qemu-system-arm: -plugin: invalid option' >&2; exit 1", 1)])
def test_a_command_that_loads_no_plugin_is_told_why(text, status, tmp_path):
    wrapper = script(tmp_path, text.format(qemu=" ".join(qemu(built()))))
    done = folded(built(), [wrapper], status=status)
    assert "ended without loading the plugin" in done.stderr and '"$@"' in done.stderr
    assert "count_down" not in done.stdout


def test_two_runs_in_one_command_are_refused(tmp_path):
    done = folded(built(), [script(tmp_path, '"$@"; "$@"; true'), *qemu(built())], status=2)
    assert "more than once" in done.stderr and "count_down" not in done.stdout


def test_another_build_is_refused():
    other = built("other", "-DROUNDS=1004")
    done = folded(other, qemu(built()), status=2)
    assert f"{other} does not match the code that QEMU ran at 0x" in done.stderr
    assert "[outside the image]" in done.stdout and "not that of the ELF file" in done.stderr


def test_an_image_that_never_ran_is_refused_and_an_offset_finds_it(tmp_path):
    moved = tmp_path / "moved.elf"
    run("arm-none-eabi-objcopy", "--change-addresses", "0x40000", built(), moved)
    done = folded(moved, qemu(built()), status=2)
    assert "ran no function of" in done.stderr and done.stdout == "counted\n"
    assert COUNTED in folded(moved, qemu(built()), "--elf-offset=-0x40000").stdout


def test_a_qemu_that_runs_nothing_is_told_why():
    command = "qemu-system-arm -M mps2-an386 -S -display none -nic none -serial none -monitor stdio"
    done = folded(built(), [*LIMIT, *command.split()], status=3, input="quit\n")
    assert "QEMU ran no instruction" in done.stderr


@pytest.mark.parametrize("arguments, words", [
    ("profile --target qemu --elf ELF", "add its command line"),
    ("profile --target qemu -- true", "add --elf"),
    ("profile --target qemu:1234 --elf ELF -- true", "--target gdb:1234"),
    ("profile --target qemu --elf ELF -e cycles -- true", "counts only instructions"),
    ("profile --target qemu --elf ELF -F 100 -- true", "takes no -F"),
    ("profile --target qemu --elf ELF --core 1 -- true", "counts all cores"),
    ("profile --target qemu --elf /bin/true -- true", "only Arm and RISC-V|no symbols|stripped"),
    ("profile --way exact -- true", "needs --target qemu"),
    ("stat --target qemu -- true", "is for pmukit profile"),
    ("doctor --target qemu", "is for pmukit profile"),
    ("list --target qemu", "is for pmukit profile")])
def test_what_cannot_work_is_refused(arguments, words):
    done = pmukit(*(built() if word == "ELF" else word for word in arguments.split()), status=2)
    assert re.search(words, done.stderr)
