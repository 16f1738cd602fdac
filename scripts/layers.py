"""Checks that dependencies point one way: what each folder's sources may include."""
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

CORE = ["port", "core", "pmukit"]
DRIVERS = [*CORE, "drivers"]
CATALOGUE = [*DRIVERS, "catalogue"]
HOSTED = [*CORE, "hosted", "os/lib"]
LINUX = [*CATALOGUE, *HOSTED, "targets/linux/lib"]
UTIL = [*CORE, "hosted", "util"]
OS = [*UTIL, "os/lib", "os"]
EVENTS = [*OS, *CATALOGUE, "events"]
RESULTS = [*EVENTS, "results"]
PROFILE = [*RESULTS, "image", "profile"]
RING = [*PROFILE, "ring"]
TARGETS = [*RING, "registers", "targets"]
SCHEMES = ["targets/linux", "targets/gdb", "targets/openocd", "targets/mem", "targets/qemu"]
FINDERS = ["offline", "listing", "doctor"]

# For each folder, the folders whose headers it may include besides its own. A row for one file
# goes before its folder's.
MAY_INCLUDE: dict[str, list[str]] = {
    "include": ["pmukit"],
    "src/port": [],
    "src/core": CORE,
    "src/drivers": DRIVERS,
    "src/catalogue": CATALOGUE,
    "src/routes/native": CATALOGUE,
    "src/hosted": HOSTED,
    "src/os/lib": HOSTED,
    "src/targets/linux/lib": LINUX,
    "src/compat": [*LINUX, "compat"],
    "src/util": UTIL,
    "src/os": OS,
    "src/image": OS,
    "src/events": EVENTS,
    "src/results": RESULTS,
    "src/profile": PROFILE,
    "src/ring": RING,
    "src/trace": [*RESULTS, "ring"],
    "src/registers": RESULTS,
    "src/targets": TARGETS,
    "src/targets/schemes.c": [*TARGETS, *SCHEMES],
    "src/targets/linux": [*TARGETS, *LINUX, "targets/linux/sampling",
                          "targets/mem"],  # --pmu units are mapped
    "src/targets/linux/sampling": [*TARGETS, *LINUX, "targets/linux"],
    "src/targets/gdb": TARGETS,
    "src/targets/openocd": TARGETS,
    "src/targets/mem": TARGETS,
    "src/targets/qemu": TARGETS,
    "src/targets/qemu/plugin": ["targets/qemu"],  # it runs inside QEMU
    "src/measure": TARGETS,
    "src/offline": TARGETS,
    "src/listing": [*TARGETS, *LINUX],
    "src/doctor": [*TARGETS, *LINUX],
    "cli": [*TARGETS, *LINUX, *FINDERS, "trace", "measure", "cli"],
}
# Folders whose subfolders all keep their rule.
TREES = ("include", "src/compat", "cli")

FREESTANDING = ("src/port/", "src/core/", "src/drivers/", "src/catalogue/", "src/routes/native/")
COMPILER_HEADERS = ("stdbool.h", "stddef.h", "stdint.h", "limits.h")
MAY_CALL_THE_SYSTEM = ("src/os/", "src/targets/linux/", "src/targets/qemu/plugin/")
SYSTEM_HEADERS = ("sys/", "linux/", "net", "arpa/", "unistd.h", "fcntl.h", "signal.h", "poll.h",
                  "pthread.h", "sched.h", "termios.h", "dirent.h", "dlfcn.h", "glob.h", "spawn.h")
ONLY_TYPES = ("sys/types.h",)

INCLUDE = re.compile(r'^#\s*include ([<"])([^>"]+)', re.M)


def folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def rule_for(name: str) -> list[str] | None:
    tree = next((top for top in TREES if name.startswith(top + "/")), None)
    return MAY_INCLUDE.get(name, MAY_INCLUDE.get(tree or folder_of(name)))


def may_include_ours(name: str, header: str, allowed: list[str]) -> bool:
    folder = folder_of(header)
    return (folder in allowed or folder in ("", folder_of(name).removeprefix("src/"))
            or (folder.startswith("compat/") and "compat" in allowed)
            or (folder.startswith("cli/") and folder_of(name) in (folder, "cli")))


def may_include_theirs(name: str, header: str) -> bool:
    if name.startswith(FREESTANDING):
        return header in COMPILER_HEADERS
    return (name.startswith(MAY_CALL_THE_SYSTEM) or header in ONLY_TYPES
            or not header.startswith(SYSTEM_HEADERS))


def faults(name: str, text: str) -> Iterator[str]:
    allowed = rule_for(name)
    if allowed is None:
        yield f"{name}: its folder has no row in scripts/layers.py"
        return
    for bracket, header in INCLUDE.findall(text):
        if not (may_include_ours(name, header, allowed) if bracket == '"'
                else may_include_theirs(name, header)):
            yield f"{name}: may not include {header}"
    if "__asm__" in text and name.startswith(FREESTANDING) and not name.startswith("src/port/"):
        yield f"{name}: assembly belongs in src/port/"


def module_of(name: str) -> str:
    """A module is a header together with the source of the same name."""
    return name.removeprefix("src/").rpartition(".")[0]


def cycles(sources: dict[str, str]) -> Iterator[str]:
    needs: dict[str, set[str]] = {}
    for name, text in sources.items():
        if not name.startswith(FREESTANDING):
            headers = {module_of(header) for bracket, header in INCLUDE.findall(text)
                       if bracket == '"'}
            needs.setdefault(module_of(name), set()).update(headers - {module_of(name)})
    while True:
        try:
            TopologicalSorter(needs).prepare()
            return
        except CycleError as error:
            ring = error.args[1][::-1]
            yield "modules need each other: " + " -> ".join(ring)
            needs[ring[0]].discard(ring[1])


def main() -> int:
    sources = {path.relative_to(ROOT).as_posix(): path.read_text()
               for top in ("include", "src", "cli")
               for path in sorted((ROOT / top).rglob("*.[ch]"))}
    found = [fault for name, text in sources.items() for fault in faults(name, text)]
    found += cycles(sources)
    print("".join(f"{fault}\n" for fault in found), end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
