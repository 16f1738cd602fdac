"""Makes records, and runs report and diff on them."""
import html
import json
import os
import re
import statistics

from support import ROOT, pmukit, records, run

VERSION_1 = ROOT / "tests" / "data" / "version1.jsonl"


def count(event, value, **more):
    return {"event": event, "status": "ok", "value": value, **more}


def sampled(event, values, **more):
    """A count of these runs or calls, as stat writes it."""
    return count(event, sum(values), samples=len(values), min=min(values), max=max(values),
                 stddev=statistics.stdev(values) if len(values) > 1 else None, **more)


def record(name, *counts, scope="region", **more):
    return {"pmukit": 1, "scope": scope, "name": name, **more, "counts": list(counts)}


def as_lines(*all_records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in all_records)


def report(*all_records, options=(), **more):
    return pmukit("report", *options, "-", input=as_lines(*all_records), **more)


def pooled(*all_records, options=()):
    return records(report(*all_records, options=("--format", "json", *options)).stdout)


def metrics(of):
    return {metric["name"]: metric for metric in of.get("metrics", [])}


def changes(done):
    """The comparisons among the lines of diff --format json."""
    return [each for each in map(json.loads, done.stdout.splitlines()) if "scope" in each]


def seen_in_browser(page, probe, folder):
    """What a script, run at the end of the page in Chromium, puts in its title as JSON."""
    (folder / "page.html").write_text(page + probe)
    dom = run("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
              "--disable-background-networking", "--disable-component-update", "--disable-sync",
              *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={folder / 'profile'}",
              "--window-size=1200,800", "--dump-dom", (folder / "page.html").as_uri(),
              timeout=300).stdout
    return json.loads(html.unescape(re.search("<title>(.*?)</title>", dom, re.S)[1]))


def check_value(of):
    """A record's check value, by the steps in docs/formats.md."""
    said = {key: value for key, value in of.items() if key != "check"}
    text = json.dumps(said, ensure_ascii=False, separators=",:")
    total = piece = 0
    for byte in (text[:-1] + ",").encode():
        ends = byte in b",{}"
        piece = (piece + (0 if ends else byte)) * 0x9E3779B1 % 2**32
        piece ^= piece >> 15
        if ends:
            total, piece = (total + piece + byte) % 2**32, 0
    return total
