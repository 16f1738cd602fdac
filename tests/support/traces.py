"""Traces made by hand, as docs/formats.md defines their records, and ways to read the results.

    made = Trace("cycles,instructions", budgets={"loop": 500})
    with made.region("loop"):
        made.work(100, 80)
    findings(made.report("json"))
"""
import contextlib
import json

from support import pmukit, records

NASTY = "</script><img src=x onerror=alert(1)>\"'&amp\\"


class Trace:
    def __init__(self, events="cycles,instructions,l1d-misses", budgets=None, own_work=(),
                 watched=0, **head):
        self.events = [{"name": name, "status": "ok", "cycles": name == "cycles"}
                       for name in events.split(",")]
        self.budgets, self.own_work, self.watched = budgets or {}, own_work, watched
        self.head = head
        self.accounts, self.entries = {}, []
        self.now, self.last = [0] * len(self.events), [0] * len(self.events)
        self.charged = {}
        self.running = self.account("task", "main")
        self.add("running", self.running)

    def account(self, kind, name):
        return self.accounts.setdefault((kind, name), len(self.accounts))

    def add(self, kind, subject, *more):
        self.entries.append([kind, subject, *difference(self.now, self.last), *more])
        self.last = self.now

    def work(self, *counts):
        """The running task or interrupt counts these; the events after them count nothing."""
        counts = [*counts, *[0] * len(self.now)]
        self.now = [old + new for old, new in zip(self.now, counts)]
        self.charged[self.running] = [old + new for old, new in zip(self.own(), counts)]

    def own(self):
        return self.charged.get(self.running, [0] * len(self.now))

    @contextlib.contextmanager
    def region(self, name):
        counts = self.own if name in self.own_work else lambda: self.now
        number, began = self.account("region", name), counts()
        self.add("begin", number)
        yield
        took = difference(counts(), began)
        overran = took[self.watched] > self.budgets.get(name, float("inf"))
        self.add("overrun" if overran else "end", number, *took)

    def run(self, name, *counts):
        with self.region(name):
            self.work(*counts)

    @contextlib.contextmanager
    def other(self, kind, name):
        """Another task or an interrupt runs, and then this one again."""
        before, self.running = self.running, self.account(kind, name)
        self.add("switch" if kind == "task" else "enter", self.running)
        yield
        self.running = before
        self.add("switch" if kind == "task" else "exit", before)

    def preempt(self, kind, name, *counts):
        with self.other(kind, name):
            self.work(*counts)

    def gap(self, lost, length=0, cause="lost"):
        self.entries.append([cause, lost])
        self.last = self.now
        self.work(length)
        self.add("running", self.running)

    def lines(self):
        accounts = [{"name": name, "kind": kind, "own_work": name in self.own_work,
                     "budget": self.budgets.get(name, 0), "watched": self.watched}
                    for kind, name in self.accounts]
        head = {"length": len(self.entries), "events": self.events, "accounts": accounts}
        yield {"pmukit": 1, "scope": "trace", **self.head, "trace": head}
        for first in range(0, len(self.entries), 1000):
            yield {"pmukit": 1, "scope": "trace",
                   "trace": {"first": first, "entries": self.entries[first:first + 1000]}}

    def text(self):
        return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in self.lines())

    def report(self, form="text", *options):
        return pmukit("report", "--format", form, *options, "-", input=self.text()).stdout


def difference(later, earlier):
    return [new - old for new, old in zip(later, earlier)]


def control_loop(passes, **head):
    """Six slices in eight entries a pass. Of each hundred, one has a slow path and one is hit."""
    made = Trace(budgets={"loop": 20000}, **head)
    for number in range(passes):
        made.preempt("interrupt", "tick", 300, 250, 2)
        made.work(40, 30)
        with made.other("task", "control"), made.region("loop"):
            made.work(4000 + number % 7, 3000, 10)
            made.run("filter", *(26000, 20000, 60) if number % 100 == 30 else (6000, 5000, 20))
            if number % 100 == 70:
                made.preempt("interrupt", "uart", 21000, 15000, 40)
            made.work(500, 400)
        made.work(max(50000 * (number + 1) - made.now[0], 0), 900)
    return made


def findings(text, kind="overrun"):
    """The findings among a trace's records, each with its region as "name"."""
    return [{"name": each["name"], **each["trace"]} for each in records(text)
            if each.get("trace", {}).get("finding") == kind]


def rows(text):
    """The records of a trace's accounts, by name."""
    return {each["name"]: each for each in records(text)
            if each["scope"] in ("region", "task", "interrupt")}


def slices(text, name=None):
    """Those of a Chrome file, with times in nanoseconds."""
    return [{**each, "ts": round(each["ts"] * 1000), "dur": round(each["dur"] * 1000)}
            for each in json.loads(text)["traceEvents"]
            if each["ph"] == "X" and name in (None, each["name"])]


def assert_slices_add_up(log, names, but=()):
    """A log with a whole trace and then the firmware's own records. Those in `but` ran before or
    after the trace too."""
    chrome = pmukit("report", "--format", "chrome", "-", input=log).stdout
    assert [each for each in json.loads(chrome)["traceEvents"] if each["ph"] == "i"] == []
    accounts = {name: each for name, each in rows(log).items() if name not in but}
    assert set(accounts) == set(names)
    for name, account in accounts.items():
        for count in account["counts"]:
            values = [each["args"][count["event"]] for each in slices(chrome, name)]
            assert (count["status"], count["value"]) == ("ok", sum(values)), (name, count)
            if account["scope"] != "task":
                assert (count["samples"], count["min"], count["max"]) == (
                    len(values), min(values), max(values)), (name, count)


def causes(text):
    """The words of each overrun's cause, in the text format."""
    return [block.split("Cause: ")[1].split(".\n")[0] for block in text.split("\n\n")
            if block.startswith("Overrun ")]
