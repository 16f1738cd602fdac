"""What the library's calls cost on tests/unicorn/rig.c: see bench/firmware/costs.c."""
import re
from dataclasses import dataclass

from support import firmware

PROMISE, NO_PROMISE, CLOCK, LOAD = range(4)


@dataclass(frozen=True)
class Cost:
    instructions: int
    masked: int
    stack: int


def worst_costs(core, is_lean, folder, setups, program="costs"):
    """For each setup, the worst of each case by its name."""
    elf = firmware.build(firmware.on_rig(core, is_lean), folder / f"{program}.elf",
                         f"bench/firmware/{program}.c", optimise="-Os")
    found = {}
    for setup in setups:
        cases = {}
        for name, *figures in re.findall(r"^case (\w+)$.*? (\d+) (\d+) (\d+)\n\n",
                                         firmware.run_on_rig(core, elf, setup) + "\n", re.M | re.S):
            cases[name] = list(map(max, cases.get(name, [0, 0, 0]), map(int, figures)))
        bare = cases.pop("bare")[0]
        found[setup] = {name: Cost(instructions - bare, masked, stack)
                        for name, (instructions, masked, stack) in cases.items()}
    return found
