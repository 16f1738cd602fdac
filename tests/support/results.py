"""Makes records, and runs report and diff on them."""
import json

from support import ROOT, pmukit, records

VERSION_1 = ROOT / "tests" / "data" / "version1.jsonl"


def count(event, value, **more):
    return {"event": event, "status": "ok", "value": value, **more}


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
