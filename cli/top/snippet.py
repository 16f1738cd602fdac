#!/usr/bin/env python3
"""Reads the counters that pmukit top showed, until Ctrl-C.

Quit top first, unless it watches Linux: a counter has one owner at a time.
"""
import json
import subprocess
import sys
from collections import defaultdict
from typing import Any, Dict, Iterator, List, Optional

Record = Dict[str, Any]

COMMAND: List[str] = [
]
# For each counter, the position of the one that its ratio is to.
RATIOS: List[Optional[int]] = [
]


def intervals() -> Iterator[Record]:
    """Yields a record per interval, whose "counts" each have a value and a status."""
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE) as pmukit:
        try:
            for line in pmukit.stdout or ():
                yield json.loads(line)
        except BaseException:
            pmukit.terminate()  # it puts the counters back as it found them
            pmukit.communicate()
            raise
    if pmukit.returncode != 0:
        raise SystemExit(pmukit.returncode)


def worst(*statuses: str) -> str:
    return max(statuses, key=["ok", "estimated", "suspect", "unavailable"].index)


def windows() -> Iterator[Record]:
    """Yields what top shows at each update: "counters", "metrics" and the firmware's "accounts".

    A counter has its interval's "value", "rate" and "ratio", with their "status", and its
    "total", "mean" and "peak" so far, with their "total_status". A missing figure is None.
    """
    sums: Dict[int, Record] = defaultdict(
        lambda: {"total": None, "seconds": 0, "peak": None, "total_status": "ok"})
    accounts = {}
    for record in intervals():
        if record["scope"] != "interval":
            accounts[record["scope"], record.get("name")] = record
            if not RATIOS:
                yield {"counters": [], "metrics": [], "accounts": list(accounts.values())}
            continue
        seconds = record["elapsed_ns"] / 1e9
        rows = [dict(count, rate=None, mean=None, ratio=None) for count in record["counts"]]
        for number, row in enumerate(rows):
            so_far = sums[number]
            if row["value"] is not None:
                row["value"] *= row.get("scale", 1)
                row["rate"] = row["value"] / seconds
                so_far["total"] = (so_far["total"] or 0) + row["value"]
                so_far["seconds"] += seconds
                so_far["peak"] = max(so_far["peak"] or 0, row["rate"])
            status = "suspect" if row["value"] is None else row["status"]
            so_far["total_status"] = worst(so_far["total_status"], status)
            row.update(so_far)
            if row["total"] is None:
                row["total_status"] = "unavailable"
            else:
                row["mean"] = row["total"] / row["seconds"]
        for row, divisor in zip(rows, RATIOS):
            if divisor is not None and row["value"] is not None and rows[divisor]["value"]:
                row["ratio"] = row["value"] / rows[divisor]["value"]
                row["ratio_to"] = rows[divisor]["event"]
                row["ratio_status"] = worst(row["status"], rows[divisor]["status"])
        yield {"counters": rows, "metrics": record.get("metrics", []),
               "accounts": list(accounts.values())}


def show(window: Record) -> None:
    for row in window["counters"]:
        words = [f"total={row['total']} ({row['total_status']})"]
        if row["rate"] is not None:
            words.append(f"rate={row['rate']:.6g}/s")
        if row["ratio"] is not None:
            words.append(f"ratio={row['ratio']:.6g} to {row['ratio_to']} ({row['ratio_status']})")
        print("interval", row["event"], row["value"], row["status"], *words, row.get("reason", ""))
    for metric in window["metrics"]:
        print("metric", metric["name"], metric["value"], metric["status"])
    for account in window["accounts"]:
        for count in account.get("counts", []):
            print(account.get("name", account["scope"]), count["event"], count["value"],
                  count["status"], count.get("reason", ""))


if __name__ == "__main__":
    try:
        for each in windows():
            show(each)
            sys.stdout.flush()
    except KeyboardInterrupt:
        pass
