"""What users keep from each release: firmware, its RAM and its log, saved profiles and traces."""
import struct

import pytest

from support import openocd, pmukit, records
from support.profiles import profile, rows_of, stacks_of
from support.releases import RELEASES, assert_known_results, still_chip
from support.results import as_lines, check_value
from support.running_chip import RAM, RunningChip
from support.traces import causes, slices

NEW = RELEASES["1.1"]
REQUEST, ANSWER, LENGTH, CHECKSUM = 8, 12, 20, 28  # offsets in the live area
ANSWER_STARTS = {"1.0": 32, "1.1": 96}
RING_HEAD, RING_READER = 52, 68
SAMPLES = {"control;pass": 30, "control;late_pass": 10}


def assert_known_trace(report):
    assert causes(report("text")) == ["it was preempted by interrupt timer"]
    assert [each["args"]["cycles"] for each in slices(report("chrome"), "filter")] == [
        *[2001] * 9, 6264]


def address_of(chip, area):
    return next(address for name, address in chip.symbols.items() if area in name)


def stat(server):
    return pmukit("stat", "--target", server.target, "--elf", server.chip.elf, "--format", "json",
                  "--timeout", "60s").stdout


@pytest.mark.parametrize("release", RELEASES)
def test_the_live_area_is_read_from_a_ram_image(release):
    chip = still_chip(release)
    core, area = chip.cores[0], address_of(chip, "pmk_live_area")
    image = (RELEASES[release] / "firmware.ram").read_bytes()[area - RAM:]
    answer = image[ANSWER_STARTS[release]:][:struct.unpack_from("<I", image, LENGTH)[0]]

    def checksum(request):
        for byte in answer:
            request = (request ^ byte) * 16777619 % 2**32
        return request
    assert checksum(core.word(area + REQUEST)) == core.word(area + CHECKSUM)

    def answer_again(address, request, *_):
        if address != area + REQUEST:
            return write(address, request, *_)
        for offset, value in ((REQUEST, request), (CHECKSUM, checksum(request)), (ANSWER, request)):
            core.set_word(area + offset, value)
    write, core.write = core.write, answer_again
    with openocd.running(chip) as server:
        assert_known_results(release, stat(server))


@pytest.mark.parametrize("release", RELEASES)
def test_firmware_of_that_release_answers(release):
    chip = RunningChip(RELEASES[release] / "firmware.elf", hz=0)
    chip.run(3_000_000)
    with openocd.running(chip) as server:
        chip.hz = 500_000
        assert_known_results(release, stat(server))


@pytest.mark.parametrize("release", RELEASES)
def test_its_log_opens_whole(release):
    lines = (RELEASES[release] / "firmware.log").read_text().splitlines(keepends=True)
    log = "".join(line for line in lines if '"scope":"ring"' not in line)
    done = pmukit("report", "--format", "json", "-", input=log)
    assert done.stderr == ""
    assert_known_results(release, done.stdout)


def test_its_check_values_still_find_damage():
    log = (NEW / "firmware.log").read_text().replace('"value":27771', '"value":27772')
    done = pmukit("report", "--format", "json", "-", input=log)
    assert "damaged record" in done.stderr and "27772" not in done.stdout


def test_a_frozen_trace_is_read_from_a_ram_image():
    with openocd.running(still_chip("1.1")) as server:
        assert_known_trace(lambda form: pmukit(
            "trace", "--target", server.target, "--elf", server.chip.elf, "--until-overrun",
            "--format", form).stdout)


def test_samples_are_read_from_a_ram_image():
    """Only those are taken that come after pmukit has left its mark, so the head moves then."""
    chip = still_chip("1.1")
    core, area = chip.cores[0], address_of(chip, "pmk_sampler_area")
    marked_reads = []

    def read_with_a_late_head(address):
        if address != area + RING_HEAD:
            return read(address)
        marked_reads.extend([address] * (core.word(area + RING_READER) != 0))
        return read(address) if len(marked_reads) > 1 else 0
    read, core.read = core.read, read_with_a_late_head
    with openocd.running(chip) as server:
        taken = profile("folded", "--target", server.target, "--elf", chip.elf, "--by", "task",
                        "--duration", "10ms")
    assert stacks_of(taken.stdout) == SAMPLES


@pytest.mark.parametrize("name", ["firmware.log", "trace.jsonl"])
def test_a_trace_opens(name):
    assert_known_trace(lambda form: pmukit("report", "--format", form, NEW / name).stdout)


@pytest.mark.parametrize("files", [["--elf", "firmware.elf", "firmware.log"], ["sampled.jsonl"]])
def test_samples_open(files):
    shown = pmukit("report", "--format", "folded", "--by", "task", *files, cwd=NEW).stdout
    assert stacks_of(shown) == SAMPLES


def test_an_exact_profile_opens_with_its_calls_lines_and_source():
    def report(*options):
        return pmukit("report", *options, NEW / "exact.jsonl").stdout
    stacks = stacks_of(report("--format", "folded"))
    assert (stacks["_start;main;fir"], stacks["_start;main;fir;inlined"]) == (3 * 2002, 3 * 201)
    assert rows_of(report("--format", "csv"))["fir"]["calls"] == 3
    assert "app.c:11" in report("--by", "line") and "LOOP(1000);" in report("--format", "html")


def test_an_exact_profile_is_a_baseline():
    for limit, status in ((3 * 2203, 0), (3 * 2203 - 1, 1)):
        pmukit("diff", "--fail-above", f"instructions@fir={limit}", NEW / "exact.jsonl",
               NEW / "exact.jsonl", status=status)


def test_a_kind_of_ring_from_a_later_release_is_passed_over():
    first, *_, last = records((NEW / "firmware.log").read_text())
    later = {key: value for key, value in first.items() if key != "check"} | {"name": "later"}
    shown = pmukit("report", "--each", "--format", "json", "-",
                   input=as_lines({**later, "check": check_value(later)}, last))
    assert [each["scope"] for each in records(shown.stdout)] == ["load"] and shown.stderr == ""
