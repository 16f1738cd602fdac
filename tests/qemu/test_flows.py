"""Exact counts against QEMU's own log, and stacks and calls against arithmetic.

PMUKIT_SWEEP=N tries N periods of the timer on each board, in place of three.
"""
import json
import os
import re
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from support import BUILD, ROOT, exact, firmware, pmukit, run

FOLDER = BUILD / "qemu"
PERIODS = range(301, 301 + 7 * int(os.environ.get("PMUKIT_SWEEP", 3)), 7)
TASKS = {"first_task": 6, "second_task": 12, "third_task": 18}  # and their rounds
ROUNDS = sum(TASKS.values())
CALLS = {"round_of": 1, "fibonacci": 15, "tail_caller": 1, "jump_through": 1, "ping": 10,
         "pong": 10, "choose": 6, "touch_device": 1, "faulty": 1, "descend": 4, "save_place": 1,
         "go_back": 1, "yield": 2, "swap_stacks": 2}  # in a round
ROUND = {*(";".join(["fibonacci"] * depth) for depth in range(1, 6)),
         *(";".join(["descend"] * depth) for depth in range(1, 5)),
         "call_through", "call_through;tail_caller", "call_through;tail_caller;leaf",
         "jump_through", "jump_through;leaf", "ping", "ping;pong", "choose", "choose;leaf",
         "touch_device", "faulty", "descend;leaf", "descend;descend;leaf",
         "descend;descend;save_place", "descend;descend;descend;descend;go_back",
         "yield", "yield;swap_stacks", "yield;leaf"}
NO_TAIL_CALLS = {";".join((["ping", "pong"] * 10)[:depth]) for depth in range(1, 21)}  # on Armv6-M
SCHEDULE = ("", ";call_through", ";call_through;leaf", ";restart_timer", ";restart_timer;set_timer")
EVERY_BOARD = pytest.mark.parametrize("board", exact.BOARDS)


def build(board, name, *sources, flags=""):
    FOLDER.mkdir(exist_ok=True)
    return firmware.build(board, FOLDER / f"{name}.elf", *sources, "tests/qemu/port.S",
                          with_library=False, flags=flags)


@cache
def flows(name):
    flags = "-mgeneral-regs-only" if name == "a53" else ""
    return build(exact.BOARDS[name], f"flows-{name}", "tests/qemu/flows.c", flags=flags)


def with_period(name, elf, period, *extra):
    setting = re.search(r"(\w+) . stack_top", run("nm", elf).stdout)[1]
    return firmware.qemu_command(exact.BOARDS[name], elf, *extra, "-device",
                                 f"loader,addr=0x{setting},data={period},data-len=4",
                                 icount=exact.REPEATABLE)


def flows_run(name, period=PERIODS[0], *extra):
    return flows(name), with_period(name, flows(name), period, *extra)


def by_name(rows, column):
    return Counter({row["function"]: int(row[column]) for row in rows if row[column]})


def line_key(path, line):
    return os.path.basename(path), int(line or 0)


def expected_lines(elf, ran):
    """By llvm-symbolizer: instructions by their line."""
    asked = "".join(f"{address:#x}\n" for address in ran)
    answers = run("llvm-symbolizer", "--output-style=JSON", "--obj", elf, input=asked).stdout
    lines = Counter()
    for count, answer in zip(ran.values(), answers.splitlines(), strict=True):
        place = json.loads(answer)["Symbol"][0]
        lines[line_key(place["FileName"], place["Line"])] += count
    return lines


def before_the_exit(counts):
    """After QEMU 7, a RISC-V core spins on for a while once it has asked to exit."""
    return {key: count for key, count in counts.items()
            if exact.release() < (8, 0) or not re.search("riscv_virt|board_exit", str(key))}


def measured_lines(elf, command):
    lines = Counter()
    for row in exact.rows(elf, command, "line"):
        lines[line_key(row["file"], row["line"])] += int(row["self_value"])
    return +lines


@EVERY_BOARD
def test_each_line_has_the_count_of_qemus_own_log(board, tmp_path):
    elf, command = flows_run(board)
    ran = exact.logged(command, tmp_path / "log")
    assert len(ran) > 300
    assert before_the_exit(measured_lines(elf, command)) == before_the_exit(
        expected_lines(elf, ran))


@EVERY_BOARD
def test_calls_are_as_arithmetic_says(board):
    calls = by_name(exact.rows(*flows_run(board)), "calls")
    assert {name: calls[name] for name in CALLS} == {
        name: count * ROUNDS for name, count in CALLS.items()}
    assert calls["schedule"] > 50 and calls["helper"] == calls["work"] == 3
    assert calls["call_through"] == ROUNDS + calls["schedule"]
    # Each helper is left in its last yield.
    assert calls["leaf"] == 12 * ROUNDS - 3 + calls["schedule"]


def under(stacks, prefix):
    """Armv6-M's helpers for `switch` and for division are left out."""
    return {stack.removeprefix(prefix): count for stack, count in stacks.items()
            if stack.startswith(prefix) and ";__" not in stack}


@EVERY_BOARD
def test_stacks_are_right_and_the_same_wherever_interrupts_land(board):
    seen = []
    for period in PERIODS:
        stacks = exact.stacks(*flows_run(board, period), "--by", "task")
        assert {stack.split(";")[0] for stack in stacks} - {"[outside the image]"} == {
            *TASKS, "helper", "_start", "[exceptions]"}
        rounds = {task: under(stacks, f"{task};{task};work;round_of;") for task in TASKS}
        for task, number in TASKS.items():
            assert set(rounds[task]) == ROUND | (NO_TAIL_CALLS if board == "m0" else set())
            assert {stack: count * 6 for stack, count in rounds[task].items()} == {
                stack: count * number for stack, count in rounds["first_task"].items()}
        assert set(under(stacks, "helper;helper;")) == {"yield", "yield;leaf", "yield;swap_stacks"}
        assert {stack.partition("wait_for_tasks")[2] for stack in stacks} == {
            "", ";rest_through", ";rest_through;rest"}
        handlers = under(stacks, "[exceptions];")
        assert {stack.partition(";schedule")[2] for stack in handlers} == set(SCHEDULE)
        assert not any(re.search("task|work|rest$|helper|main", stack) for stack in handlers)
        seen.append((rounds, under(stacks, "helper;"), sum(handlers.values())))
    assert all(each[:2] == seen[0][:2] for each in seen)
    assert len({each[2] for each in seen}) > 1


def test_handlers_that_are_set_at_run_time_are_known_after_their_first_run():
    elf = build("m4", "own-vectors", "tests/qemu/flows.c", flags="-DOWN_VECTORS")
    usual = under(exact.stacks(*flows_run("m4")), "third_task;work;")
    for period in range(230, 400, 13):
        done = exact.profile(elf, with_period("m4", elf, period), "--format", "folded", "--by",
                             "task")
        stacks = exact.unfolded(done.stdout)
        assert under(stacks, "third_task;third_task;work;") == usual
        astray = sum(count for stack, count in stacks.items()
                     if "_handler" in stack and not stack.startswith("[exceptions]"))
        is_told = "under the caller" in done.stderr or "callers are not known" in done.stderr
        assert (astray, is_told) in ((0, False), (4, True))  # SysTick's has four instructions


@pytest.mark.parametrize("board", ["m0", "a15-thumb", "rv32"])
def test_the_size_of_qemus_blocks_changes_nothing(board):
    stepped = exact.stacks(*flows_run(board, 250, *exact.single_step()))
    assert before_the_exit(stepped) == before_the_exit(exact.stacks(*flows_run(board, 250)))


def test_the_preemptive_scheduler_has_the_counts_of_the_log(tmp_path):
    """The two long loops are left out of the log, and are known by arithmetic."""
    elf = firmware.build("a15", tmp_path / "scheduler.elf", "tests/firmware/scheduler.c")
    command = firmware.qemu_command("a15", elf, icount=exact.REPEATABLE)
    tasks = sorted((int(start, 16), int(size, 16)) for start, size in re.findall(
        r"(\w+) (\w+) t (?:short_task|long_task|end_task)\n", run("llvm-nm", "-S", elf).stdout))
    edges = [0, *(edge for start, size in tasks for edge in (start - 1, start + size)), 2**32]
    ranges = ",".join(f"{low:#x}..{high:#x}" for low, high in zip(edges[::2], edges[1::2])
                      if low < high)
    ran = exact.logged([*command, "-dfilter", ranges], tmp_path / "log")
    stacks = exact.stacks(elf, command)
    own = {task: sum(count for stack, count in stacks.items()
                     if re.fullmatch(f"{task}(;spin|;end_task|;virt_timer_in)*", stack))
           for task in ("short_task", "long_task")}
    assert (stacks["short_task;spin"], stacks["long_task;spin"]) == pytest.approx(
        (2000000, 6000000), abs=2)
    assert sum(stacks.values()) - sum(own.values()) == sum(ran.values())
    assert {stack.split(";")[0] for stack in stacks} == {"_start", "irq_handler", *own}
    assert not any("schedule" in stack and not stack.startswith("irq_handler") for stack in stacks)


def test_the_rtos_applications_tasks_each_have_their_own_stack(tmp_path):
    elf = firmware.build("m0", tmp_path / "app.elf", "examples/freertos/main.c",
                         "tests/rtos/kernel/kernel.c", "tests/rtos/report_and_exit.c",
                         flags=f"-I{ROOT}/examples/freertos -I{ROOT}/tests/rtos/kernel "
                               "-Wl,--wrap=vTaskStartScheduler")
    command = firmware.qemu_command("m0", elf, icount="6,sleep=off")
    stacks = [stack.split(";") for stack in exact.stacks(elf, command, "--by", "task")]
    entries = {stack[0] for stack in stacks} - {"[exceptions]"}
    assert {"_start", "idle"} < entries and len(entries) == 5 and "[no task]" not in entries
    assert not any(entries & set(stack[2:]) for stack in stacks)
    assert all((stack[0] == "[exceptions]") == stack[1].endswith("_handler") for stack in stacks)


@pytest.mark.parametrize("icount", [None, 0], ids=["in parallel", "in turns"])
def test_several_cores_and_a_task_that_moves_between_them(icount):
    board = replace(exact.BOARDS["rv64"], files="riscv_virt.c")
    elf = build(board, "cores", "tests/qemu/cores.c")
    command = firmware.qemu_command(board, elf, "-smp", 3, icount=icount)
    if icount is not None and exact.release() >= (9, 2):
        assert "which core is running" in exact.profile(elf, command, status=2).stderr
        return
    stacks = exact.stacks(elf, command)
    assert {stack: count for stack, count in stacks.items() if stack.endswith("step")} == {
        "_start;run_hart;first_hart;work;step": 5 * 3000,
        "_start;run_hart;second_hart;work;step": 5 * 6000,
        "_start;run_hart;third_hart;work;step": 5 * 9000,
        "task;migrate;work;step": 5 * 3000}


def scene(name, size=0):
    elf = build("m4", f"{name}-{size}", "tests/qemu/oddities.c",
                flags=f"-DSCENE={name} -DSIZE={size}")
    return elf, firmware.qemu_command("m4", elf)


def peak_kilobytes(elf, command):
    """Of pmukit or of QEMU, whichever took more."""
    done = run("/usr/bin/time", "-f", "%M", BUILD / "pmukit", "profile", "--target", "qemu",
               "--elf", elf, "--", *command)
    return int(done.stderr.split()[-1])


def test_memory_does_not_follow_the_number_of_recursive_calls():
    long = scene("recursion", 32)  # seven million calls, each on a stack of lines of its own
    assert peak_kilobytes(*long) < peak_kilobytes(*scene("recursion", 20)) + 8000
    assert by_name(exact.rows(*long), "calls")["fibonacci"] == 7049155
    assert max(stack.count("fibonacci") for stack in exact.stacks(*long)) == 32
    assert "in deep recursion" in exact.profile(*long).stdout


def test_an_interpreters_tail_calls_do_not_pile_up():
    command = scene("interpreter", 500000)
    assert len(exact.stacks(*command)) < 16 * 16 + 30
    assert sum(calls for name, calls in by_name(exact.rows(*command), "calls").items()
               if name.startswith("operation")) == 500000


def test_a_stack_that_cannot_be_known_says_so():
    command = scene("copied_place")
    stacks = exact.stacks(*command)
    assert [stack for stack in stacks if "fibonacci" in stack] == [
        "[stack cut short];copied_place;fibonacci"]
    unknown = sum(count for stack, count in stacks.items() if stack.startswith("[stack cut"))
    assert f"{unknown} instructions ran on stacks whose" in exact.profile(*command).stdout


def saved(path, elf, command):
    path.write_text(exact.profile(elf, command, "--format", "json").stdout)
    return path


def test_a_gate_holds_one_function_to_its_limit(tmp_path):
    def version(name, period, flags=""):
        elf = build("m4", "gated", "tests/qemu/flows.c", flags=flags)
        return saved(tmp_path / name, elf, with_period("m4", elf, period))

    def gate(limit, newer, status):
        return pmukit("diff", "--fail-above", limit, older, newer, status=status)

    older, busier = version("main", 900), version("busier", 300)
    gate("instructions@round_of=0%", busier, 0)
    gate("instructions@schedule=2%", busier, 1)
    slower = version("slower", 900, "-DFIBONACCI=6")
    done = gate("instructions@round_of=2%", slower, 1)
    assert "round_of" in done.stdout + done.stderr
    gate("self@round_of=0%", slower, 0)
    gate("instructions@choose=0%", slower, 0)
    gate(f"calls@fibonacci=+{10 * ROUNDS}", slower, 0)
    gate(f"calls@fibonacci=+{10 * ROUNDS - 1}", slower, 1)


def test_a_gate_does_not_trust_totals_where_stacks_were_cut_short(tmp_path):
    both = [saved(tmp_path / "saved", *scene("copied_place"))] * 2
    done = pmukit("diff", "--fail-above", "instructions@main=2%", *both, status=1)
    assert "cut short" in done.stdout + done.stderr
    pmukit("diff", "--fail-above", "self@main=0%", *both)


def test_stacks_go_through_code_outside_the_image():
    stacks = under(exact.stacks(*scene("code_in_ram")), "_start;main;code_in_ram;")
    assert stacks.pop("[outside the image]") == 3
    assert set(stacks) == {"fibonacci", "[outside the image];fibonacci"}


def test_a_reset_begins_the_stack_anew():
    command = scene("resets")
    assert by_name(exact.rows(*command), "calls")["fibonacci"] == 3
    stacks = exact.stacks(*command, "--by", "task")
    assert all(stack.startswith("_start;_start") for stack in stacks)
