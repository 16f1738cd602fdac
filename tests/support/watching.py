"""`pmukit stat -I` in the background, so that a test can change the target between samples."""
import json
import os
import signal
import socket
import subprocess
import tempfile
import threading

from support import PMUKIT, counts
from support.openocd import END, wait_for


class Lines:
    """A program's output, read on demand: a thread that read a pipe could lag behind it."""

    def __init__(self, convert):
        self.file, self.convert = tempfile.TemporaryFile(), convert
        self.taken, self.lines = 0, []

    def __del__(self):
        self.file.close()

    def so_far(self):
        descriptor = self.file.fileno()
        new = os.pread(descriptor, os.fstat(descriptor).st_size - self.taken, self.taken)
        for line in new.split(b"\n")[:-1]:
            self.taken += len(line) + 1
            self.lines.append(self.convert(line.decode() + "\n"))
        return list(self.lines)


class Watching:
    def __init__(self, target, *arguments):
        # At this rate no delay can hide a wrap, and there are no reads between the samples.
        self.command = [str(word) for word in (PMUKIT, "stat", "--target", target, "-I", "20",
                                               "--format", "json", "--clock-hz", "1kHz",
                                               *arguments)]
        self.stdout, self.stderr = Lines(json.loads), Lines(str)

    def __enter__(self):
        self.process = subprocess.Popen(self.command, stdin=subprocess.DEVNULL,
                                        stdout=self.stdout.file, stderr=self.stderr.file)
        self.settle()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def records(self):
        return self.stdout.so_far()

    @property
    def notes(self):
        return self.stderr.so_far()

    def wait(self, condition, what):
        def met():
            assert self.process.poll() is None, self.notes
            return condition()
        wait_for(met, f"{what}; the notes so far are {self.notes}")

    def settle(self):
        """Waits for two samples that began after this call, as one may be under way."""
        enough = len(self.records) + 3
        self.wait(lambda: len(self.records) >= enough, "a sample")

    def wait_for_note(self, text):
        self.wait(lambda: any(text in note for note in self.notes), f"a note with '{text}'")

    def finish(self, status=0):
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(120) == status, self.notes

    def counts(self, event):
        return [counts(record)[event] for record in self.records]

    def changes(self, event):
        """The intervals in which it moved, as (value, status)."""
        return [(each["value"], each["status"]) for each in self.counts(event) if each["value"]]

    def total(self, event):
        assert {status for _, status in self.changes(event)} == {"ok"}
        return sum(value for value, _ in self.changes(event))

    def reasons(self, event):
        return " ".join(each.get("reason", "") for each in self.counts(event))


class Tap:
    """Passes one connection on to a Tcl port, and keeps the commands that go through."""

    def __init__(self, port):
        self.sent, self.server_port = bytearray(), port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.target = f"openocd:127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with self.listener, self.listener.accept()[0] as client, \
                socket.create_connection(("127.0.0.1", self.server_port)) as server:
            replies = threading.Thread(target=self.relay, args=(server, client, bytearray()))
            replies.start()
            self.relay(client, server, self.sent)
            server.shutdown(socket.SHUT_WR)
            replies.join()

    @staticmethod
    def relay(source, sink, kept):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(65536):
            kept += data
            sink.sendall(data)

    def commands(self):
        return self.sent.split(END)[:-1]


def cost_of_a_sample(server, samples, *arguments):
    """Round trips and register reads per sample, from two runs that differ in length."""
    totals = []
    for _ in range(2):
        wanted = totals[0][0] + samples if totals else 0
        tap = Tap(server.port)
        with Watching(tap.target, *arguments) as watch:
            watch.wait(lambda: len(watch.records) >= wanted, "more samples")
            watch.finish()
        totals.append((len(watch.records), len(tap.commands()), tap.sent.count(b"lappend")))
    more, trips, reads = (long - short for short, long in zip(*totals))
    return trips / more, reads / more
