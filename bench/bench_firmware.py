"""The library's cost in firmware: instructions, masked time, stack, flash and RAM."""
from support import BUILD, costs, firmware, run

BUILDS = ("full_m4", "full_r5", "lean_m4", "lean_r5")
LIMITS = {
    "pass": (100, 185, 85, 165),
    "pass_no_promise": (100, 185, 85, 165),
    "nested_pass": (120, 235, 100, 215),
    "switch": (75, 120, 65, 105),
    "interrupt": (165, 300, 150, 275),
    "masked": (200, 600, 150, 500),
    "masked_worst": (200, 600, 150, 500),
    "stack": (320, 320, 320, 320),
    "stack_rings": (320, 320, 320, 320),
    # The lean build lacks these calls.
    **{f"stack_{case}": (320, 320) for case in ("names", "self_test", "metric", "metric_worst")},
    "live_stack": (96, 96, 96, 96),
    "live_stack_worst": (96, 96, 96, 96),
    "flash_least": (7766, 9386, 2560, 3584),
    "flash_records": (15278, 16894, 4608, 6144),
    "ram_least": (2272, 4600, 768, 1792),
}
TARGETS = {"region_vs_hand": 2.0,
           **{f"{build}_{key}": limit for key, limits in LIMITS.items()
              for build, limit in zip(BUILDS, limits)}}
CALLS = ("pass", "lowest_pass", "nested_pass", "nested_lowest_pass", "first_pass", "watched_pass",
         "switch", "interrupt", "read", "live")
PLAIN = ("open", "pass", "lowest_pass", "nested_pass", "nested_lowest_pass", "switch", "interrupt",
         "read", "reset", "report", "live")
WORST = ("pass", "switch", "interrupt", "read")


def sizes(core: str, is_lean: bool, level: int) -> tuple[int, int]:
    elf = firmware.build(firmware.on_rig(core, is_lean), BUILD / "size.elf",
                         "bench/firmware/size.c", optimise="-Os", flags=f"-DLEVEL={level}")
    firmware.run_on_rig(core, elf)
    text, data = map(int, run("arm-none-eabi-size", elf).stdout.splitlines()[1].split()[:2])
    # By its variables, as the linker script rounds RAM up.
    symbols = [line.split() for line in run("arm-none-eabi-nm", "-S", elf).stdout.splitlines()]
    return text + data, sum(int(each[1], 16) for each in symbols
                            if len(each) == 4 and each[2] in "bBdD")


def most_instructions(call: str, setups: list[dict[str, costs.Cost]]) -> int:
    return max(cost.instructions for cases in setups for case, cost in cases.items()
               if case.endswith(call))


def measure_build(core: str, is_lean: bool) -> dict[str, int]:
    found = costs.worst_costs(core, is_lean, BUILD, range(costs.CLOCK if is_lean else 4))
    promised = found[costs.PROMISE]
    unclocked = [cases for setup, cases in found.items() if setup != costs.CLOCK]
    every = [cost for cases in unclocked for cost in cases.values()]
    bare, least, records = (sizes(core, is_lean, level) for level in range(3))
    others = costs.worst_costs(core, is_lean, BUILD, [costs.PROMISE], "stacks")[costs.PROMISE]
    figures = {
        **{case: promised[case].instructions for case in CALLS},
        "pass_no_promise": found[costs.NO_PROMISE]["pass"].instructions,
        **{f"{call}_worst": most_instructions(call, unclocked) for call in WORST},
        "masked": max(promised[case].masked for case in PLAIN),
        "masked_watched": max(promised[case].masked for case in ("first_pass", "watched_pass")),
        "masked_wrap": max(promised[case].masked for case in promised if case.startswith("wrap_")),
        "masked_worst": max(cost.masked for cost in every),
        "stack": max(cost.stack for cases in found.values() for cost in cases.values()),
        **{f"stack_{case}": cost.stack for case, cost in others.items()},
        "live_stack": promised["live"].stack,
        "live_stack_worst": max(cost.stack for cases in found.values()
                                for case, cost in cases.items() if case.startswith("live")),
        "flash_least": least[0] - bare[0],
        "flash_records": records[0] - bare[0],
        "ram_least": least[1] - bare[1],
    }
    if not is_lean:
        figures["pass_by_clock"] = found[costs.CLOCK]["pass"].instructions
        figures.update({f"{call}_worst_by_clock": most_instructions(call, [found[costs.CLOCK]])
                        for call in WORST})
        figures["masked_by_clock"] = max(cost.masked for cost in found[costs.CLOCK].values())
    return figures


def measure() -> dict[str, float]:
    elf = firmware.build("r5", BUILD / "edges.elf", "bench/firmware/edges.c")
    loop, hand, region, _ = map(int, firmware.emulate("r5", elf).split())
    figures = {"region_vs_hand": (region - loop) / (hand - loop), "hand_instructions": hand - loop}
    for build in BUILDS:
        kind, core = build.split("_")
        figures.update({f"{build}_{key}": value
                        for key, value in measure_build(core, kind == "lean").items()})
    return figures
