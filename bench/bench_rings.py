"""What a trace and the sampler add to firmware on a Cortex-M4 at -Os, call sites included."""
from support import BUILD, firmware, run
from support.running_chip import RunningChip, build_for_flash

IN_LEAN = {"trace_entry_instructions": 25, "trace_bytes": 1024,
           "profile_sample_instructions": 45, "profile_sampler_bytes": 768}
TARGETS = {**IN_LEAN, **{f"{key}_full": target for key, target in IN_LEAN.items()}}
CASES = ("begin", "end", "switch", "enter", "exit", "enclosing_end", "watched_end", "interrupt",
         "no_interrupt")


def costs_of(board: firmware.Board, flags: str) -> dict[str, int]:
    elf = build_for_flash(BUILD / "rings.elf", "bench/firmware/rings.c", board=board,
                          optimise="-Os", flags=flags)
    chip = RunningChip(elf, hz=0)
    chip.run(200_000)
    text, data = run("arm-none-eabi-size", elf).stdout.splitlines()[1].split()[:2]
    costs = {name: chip.variable("costs", index) for index, name in enumerate(CASES)}
    assert all(costs.values()), costs
    return {**costs, "bytes": int(text) + int(data)}


def added_in(board: firmware.Board) -> dict[str, float]:
    bare, traced, sampled = (costs_of(board, flags) for flags in ("", "-DTRACE", "-DSAMPLER"))
    added = {name: traced[name] - bare[name] for name in bare}
    return {
        "trace_entry_instructions": max(added[name] for name in CASES[:5]),
        "trace_watched_end_instructions": added["watched_end"],
        "trace_enclosing_end_instructions": added["enclosing_end"],
        "trace_bytes": added["bytes"],
        "profile_sample_instructions": sampled["interrupt"] - sampled["no_interrupt"],
        "profile_sampler_bytes": sampled["bytes"] - bare["bytes"],
    }


def measure() -> dict[str, float]:
    lean, full = added_in(firmware.lean("m4", 1)), added_in(firmware.as_board("m4"))
    return {**lean, **{f"{key}_full": value for key, value in full.items()}}
