"""pmukit on a real terminal: a tmux server of its own, whose screen can be read."""
import os
import re
import shlex
import signal
import time
from contextlib import suppress
from pathlib import Path

from support import PMUKIT, run

# The shell outlives the signals that keys send, and notes the terminal's modes on either side.
WRAPPER = ("trap : INT QUIT; echo BEFORE; stty -g > modes.before; "
           "sh -c 'echo $$ > pid; exec \"$@\"' sh {command}; status=$?; "
           "stty -g > modes.after; echo EXIT $status; exec sleep 300")


class Terminal:
    def __init__(self, folder, *arguments, size=(80, 24), environment=()):
        self.folder, self.size = folder, size
        self.command = shlex.join(["env", "-u", "NO_COLOR", "LC_ALL=C.UTF-8", *environment,
                                   str(PMUKIT), *map(str, arguments)])

    def __enter__(self):
        (self.folder / "tmux.conf").write_text(
            "set -g status off\nset -g default-terminal screen-256color\n"
            "set -g default-shell /bin/sh\nset -g set-clipboard on\n")
        self.tmux("-f", "tmux.conf", "new-session", "-d", "-x", self.size[0], "-y", self.size[1],
                  WRAPPER.format(command=self.command))
        return self

    def __exit__(self, *_):
        # A hang-up also sends SIGCONT, which can leave LeakSanitizer waiting for ever.
        with suppress(OSError, ValueError):
            if Path(f"/proc/{self.pid}/cwd").samefile(self.folder):
                os.kill(self.pid, signal.SIGKILL)
        self.tmux("kill-server", status=None)

    def tmux(self, *arguments, status=0):
        # A relative name, since a socket's path must be short.
        return run("tmux", "-u", "-S", "./tmux.socket", *arguments, cwd=self.folder,
                   status=status).stdout

    @property
    def pid(self):
        return int((self.folder / "pid").read_text())

    def screen(self, colours=False):
        return self.tmux("capture-pane", "-p", *(["-e"] if colours else []))

    def press(self, *keys):
        for key in keys:
            self.tmux("send-keys", key)

    def type(self, text):
        self.tmux("send-keys", "-l", text)

    def mouse_reports(self, button, pattern):
        """What xterm sends for a button's press and release where the screen matches. Buttons are
        0 (left), 1 (middle), 2 (right), 64 (wheel up) and 65 (wheel down)."""
        screen = self.wait(pattern)
        start = re.search(pattern, screen, re.MULTILINE).start()
        line, column = screen.count("\n", 0, start) + 1, start - screen.rfind("\n", 0, start)
        wanted, extended = self.tmux("display", "-p", "#{mouse_any_flag} #{mouse_sgr_flag}").split()
        assert wanted == "1"
        if extended == "1":
            reports = [f"\x1b[<{button};{column};{line}{end}" for end in "Mm"]
        else:
            reports = ["\x1b[M" + "".join(chr(32 + number) for number in (code, column, line))
                       for code in (button, 3)]
        return reports[:1 if button >= 64 else 2]

    def send_at_once(self, *reports):
        self.tmux("send-keys", "-H", *(f"{ord(letter):x}" for letter in "".join(reports)))

    def mouse(self, button, pattern):
        for report in self.mouse_reports(button, pattern):
            self.send_at_once(report)

    def resize(self, columns, lines):
        self.tmux("resize-window", "-x", columns, "-y", lines)

    def wait(self, *patterns, without=None, colours=False):
        """Waits until one screen matches every pattern, and not `without`. Returns that screen."""
        deadline = time.monotonic() + 60
        while True:
            screen = self.screen(colours)
            if (all(re.search(pattern, screen, re.MULTILINE) for pattern in patterns)
                    and not (without and re.search(without, screen, re.MULTILINE))):
                return screen
            assert time.monotonic() < deadline, f"no {patterns} without {without} in:\n{screen}"
            time.sleep(0.03)

    def close_dialog(self):
        """Waits for it to go, or the next key would read as part of an escape sequence."""
        self.press("Escape")
        self.wait(without="Esc closes")

    def exit_status(self):
        """Also checks that the terminal is as it was."""
        screen = self.wait(r"EXIT \d+")
        modes = [(self.folder / f"modes.{when}").read_text() for when in ("before", "after")]
        assert modes[0] == modes[1]
        assert self.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{mouse_any_flag}") == (
            "0 1 0\n")
        return int(re.search(r"EXIT (\d+)", screen)[1])

    def quit(self):
        self.press("q")
        assert self.exit_status() == 0, self.screen()
