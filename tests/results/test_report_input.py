"""pmukit report on logs as people capture them."""
import json
import re

import pytest
from support import counts, pmukit, records, run
from support.results import VERSION_1, as_lines, count, record

FIRST = record("größe 漢😀", count("cycles", 30, samples=3, min=9, max=11), chip="cortex-r5")
SECOND = record("b", count("instructions", 2**64 - 1), count("r1", 5), scope="command")
CLEAN = as_lines(FIRST, SECOND)
ONE, TWO = CLEAN.splitlines()


def read(tmp_path, content, status=0):
    log = tmp_path / "uart.log"
    log.write_bytes(content.encode() if isinstance(content, str) else content)
    return pmukit("report", "--format", "json", log, status=status)


def pretty(**options):
    return "".join(json.dumps(each, indent=2, **options) + "\n" for each in (FIRST, SECOND))


def stamped(text):
    return "".join(f"[{9.5 + number / 10:7.3f}] {line}\n"
                   for number, line in enumerate(text.splitlines()))


CAPTURES = {
    "boot messages": f'U-Boot {{"dram": 1}} "open\nstruct {{\n{ONE} ok\n[1] {{ x\nlogin: {TWO}\n}}',
    "other json": f'{{"event":"boot","status":"ok"}}\n{CLEAN}{{"level":{{"a":[1]}}}}\n',
    "time stamps": stamped(CLEAN),
    "colours": f"\x1b[2J\x1b[0;32m{ONE}\x1b[0m\n\x1b]0;title\x07{TWO}\x1b[K\n",
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "telnet": CLEAN.replace("\n", "\r\0\r\n"),
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 with half a surrogate": ("\ud800 x\n" + CLEAN).encode("utf-16", "surrogatepass"),
    "reset noise": b'\xff\xfc\0\0\x80{"\xf8' + CLEAN.encode(),
    "one line": ONE + TWO,
    "pretty": pretty(),
    "pretty and sorted": pretty(sort_keys=True),
    "pretty and stamped": stamped(pretty()),
    "pretty in a log of CI": "".join(f"2026-03-01T09:59:{number:02}.5Z {line}\n"
                                     for number, line in enumerate(pretty().splitlines())),
    "other json that names pmukit": f'{{"tool":"pmukit","v":{{"a":1,"pmukit":1}}}}\n{CLEAN}',
    "array": json.dumps([FIRST, SECOND], indent=1),
    "wrapped by a logger": f'{{"at":1,"line":{ONE}}}\n{{"at":2,"line":{TWO}}}\n',
}


@pytest.mark.parametrize("name", CAPTURES)
def test_a_captured_log_reads_as_a_clean_one(name, tmp_path):
    done = read(tmp_path, CAPTURES[name])
    assert records(done.stdout) == [FIRST, SECOND] and done.stderr == ""


def test_utf_16_that_begins_in_russian_is_read_field_case_50(tmp_path):
    done = read(tmp_path, ("Загрузка платы, подождите\r\n" * 300 + CLEAN).encode("utf-16"))
    assert records(done.stdout) == [FIRST, SECOND] and done.stderr == ""


def test_flow_control_inside_records_is_ignored_field_case_51(tmp_path):
    done = read(tmp_path, b"\x13\x11".join(bytes([byte]) for byte in CAPTURES["colours"].encode()))
    assert records(done.stdout) == [FIRST, SECOND] and done.stderr == ""


def test_a_character_may_straddle_two_reads(tmp_path):
    padding = 65536 // 2 - 2 - CLEAN.index("😀")
    assert records(read(tmp_path, (" " * padding + CLEAN).encode("utf-16")).stdout)[0] == FIRST


@pytest.mark.parametrize("content", [CLEAN.encode("utf-16-be"), b"\xff\xfe" + CLEAN.encode()],
                         ids=["missing", "false"])
def test_a_missing_or_false_byte_order_mark_is_named(content, tmp_path):
    assert "byte order mark" in read(tmp_path, content, status=2).stderr


def test_coloured_jq_output_is_read(tmp_path):
    assert records(read(tmp_path, run("jq", "-C", ".", input=ONE).stdout).stdout) == [FIRST]


DAMAGE = {
    "cut": ONE[:70] + "\n",
    "cut in its first key": '{"pmuk\n',
    "cut before a bracket": ONE[:-1] + "\nreset\n",
    "cut by a reset": ONE[:30],
    "cut at a list": ONE[:ONE.index("[") + 1],
    "head missing": ONE[25:] + "\n",
    "only a tail": json.dumps(FIRST, separators=",:")[-22:] + "\n",
    "interrupted": ONE[:90] + "[  1.2] irq 5\n",
    "a null byte for a digit": ONE.replace("30", "3\0") + "\n",
    "a brace for a comma": json.dumps(FIRST, separators=",:").replace(',"chip', '}"chip') + "\n",
    "spliced": ONE.replace('"min": 9', '"value": 7') + "\n",
    "negative": ONE.replace("30", "-30") + "\n",
    "fraction": ONE.replace("30", "30.5") + "\n",
    "text for a number": ONE.replace("30", '"30"') + "\n",
    "ok with no value": ONE.replace("30", "null") + "\n",
    "unknown status": ONE.replace('"ok"', '"oj"') + "\n",
    "no scope": ONE.replace("scope", "scopd") + "\n",
    "no version": ONE.replace("pmukit", "pmukht") + "\n",
    "pretty and cut": json.dumps(FIRST, indent=2)[:-30] + "\n",
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_record_is_named_and_the_rest_shown(name, tmp_path):
    done = read(tmp_path, "boot\r\n\r\n" + DAMAGE[name] + TWO + "\n")
    assert records(done.stdout) == [SECOND]
    assert re.fullmatch(r"pmukit: \S+uart.log:3: skipped a damaged record: .+\n", done.stderr)


def test_every_cut_of_a_record_is_noticed(tmp_path):
    cuts = range(4, len(TWO))
    done = read(tmp_path, "".join(f"{TWO[:cut]}\n{ONE}\n" for cut in cuts))
    assert counts(*records(done.stdout))["cycles"]["samples"] == 3 * len(cuts)
    assert f"skipped {len(cuts)} damaged records in all" in done.stderr


def test_a_record_cut_by_the_end_of_the_file_is_named(tmp_path):
    assert "uart.log:2: skipped" in read(tmp_path, CLEAN[:-9]).stderr


def test_utf_16_appended_to_utf_8_is_not_lost_silently(tmp_path):
    done = read(tmp_path, (ONE + "\n").encode() * 30 + TWO.encode("utf-16-le"))
    assert "uart.log:31" in done.stderr and "UTF-16" in done.stderr


def nested(depth):
    return '{"pmukit":1,"scope":"system","x":' + "[" * (depth - 1) + "]" * (depth - 1) + "}\n"


REFUSALS = {
    "empty": ("", "no records"),
    "only text": ("hello\n", "no records"),
    "newer": (CLEAN + '{"pmukit":2,"scope":5}', ":3: the record is of format version 2"),
    "2^64": (TWO.replace(str(2**64 - 1), str(2**64)), "larger than 2^64 - 1"),
    "10^30": (TWO.replace(str(2**64 - 1), str(10**30)), "larger than 2^64 - 1"),
    "rounded": (TWO.replace(str(2**64 - 1), "1.2e+19"), "rounded"),
    "deep": (nested(65), "deeper than 64"),
    "very deep": (nested(90_000), "deeper than 64"),
    "long line": (CLEAN + "x" * (2**24 + 1), ":3: the line is longer than 16 MiB"),
    "many values": (nested(2).replace("[]", "[" + "{}," * 200_000 + "0]"), "100,000 values"),
    "many counts": (as_lines(record("a", *[count("r1", 1)] * 4097)), "4,096"),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusals_are_one_clear_line(name, tmp_path):
    content, cause = REFUSALS[name]
    done = read(tmp_path, content, status=2)
    assert cause in done.stderr and done.stderr.count("\n") == 1 and done.stdout == ""


@pytest.mark.parametrize("names, events, cause", [(100_001, 0, "100,000 different names"),
                                                  (201, 2000, "400,000 different counts")])
def test_more_names_than_a_report_holds_are_refused(names, events, cause, tmp_path):
    line = as_lines(record("NAME", *[count(f"r{code}", 1) for code in range(events)]))
    done = read(tmp_path, "".join(line.replace("NAME", str(name)) for name in range(names)), 2)
    assert cause in done.stderr and "--each" in done.stderr and done.stdout == ""


def test_input_just_within_the_limits_is_read(tmp_path):
    line = " " * (2**24 - len(TWO)) + TWO
    unknown = ONE.replace('"scope"', f'"later": {10**30}, "scope"')
    assert len(records(read(tmp_path, f"{nested(64)}{line}\n{unknown}").stdout)) == 3


@pytest.mark.parametrize("path, cause", [("absent.log", "No such file"), (".", "directory")])
def test_a_file_that_cannot_be_read_is_named(path, cause):
    assert cause in pmukit("report", path, status=2).stderr


def test_the_version_1_file_is_read_for_good():
    done = pmukit("report", "--each", "--format", "json", VERSION_1)
    given = records(VERSION_1.read_text())
    assert len(records(done.stdout)) == len(given) == 15 and done.stderr == ""
    for before, after in zip(given, records(done.stdout)):
        for key in before.keys() - {"counts", "metrics", "a_later_key"}:
            assert after[key] == before[key]
        for key in ("counts", "metrics"):
            for old, new in zip(before.get(key, []), after.get(key, [])):
                old.pop("and_another", None)
                if old.get("samples") == 0:
                    del old["min"], old["max"]
                assert old.items() <= new.items()
        assert len(after.get("counts", [])) == len(before.get("counts", []))


@pytest.mark.parametrize("formula", ["(" * 33 + "1" + ")" * 33, "1" + "+1" * 2048])
def test_a_formula_past_its_limits(formula):
    said = pmukit("report", "-M", f"x={formula}", "-", status=2).stderr
    assert "4096 bytes and 32 levels" in said
