"""Checks that dependencies point one way: what each folder's sources may include and call."""
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

CORE = ["port/", "core/", "pmukit/"]
DRIVERS = [*CORE, "drivers/"]
CATALOGUE = [*DRIVERS, "catalogue/"]
HOSTED = [*CORE, "hosted/", "os/lib/"]
# The first folder that a file lies in decides.
MAY_INCLUDE = {
    "include/": ["pmukit/", "pmukit.h", "load.h", "systick.h"],
    "src/port/": ["port/"],
    "src/core/": CORE,
    "src/drivers/": DRIVERS,
    "src/catalogue/": CATALOGUE,
    "src/routes/native/": [*CATALOGUE, "routes/native/"],
    "src/hosted/": HOSTED,
    "src/targets/linux/lib/": [*CATALOGUE, *HOSTED, "targets/linux/lib/"],
    "src/compat/": [*CATALOGUE, *HOSTED, "targets/linux/lib/", "compat/"],
}
FREESTANDING = ("src/port/", "src/core/", "src/drivers/", "src/catalogue/", "src/routes/native/")
COMPILER_HEADERS = ("stdbool.h", "stddef.h", "stdint.h", "limits.h")
LINUX_HEADERS = ("linux/", "sys/syscall.h", "sys/prctl.h", "sys/epoll.h", "sys/signalfd.h")


def faults(name: str, text: str) -> list[str]:
    allowed = next((rule for folder, rule in MAY_INCLUDE.items() if name.startswith(folder)), None)
    found = []
    for bracket, header in re.findall(r'^#\s*include ([<"])([^>"]+)', text, re.M):
        if bracket == '"':
            wrong = allowed is not None and not header.startswith(tuple(allowed))
        elif name.startswith(FREESTANDING):
            wrong = header not in COMPILER_HEADERS
        else:
            wrong = header.startswith(LINUX_HEADERS) and not name.startswith("src/targets/linux/")
        if wrong:
            found.append(f"{name}: may not include {header}")
    if "__asm__" in text and name.startswith(FREESTANDING) and not name.startswith("src/port/"):
        found.append(f"{name}: assembly belongs in src/port/")
    return found


def main() -> int:
    found = [fault for top in ("include", "src", "cli") for path in (ROOT / top).rglob("*.[ch]")
             for fault in faults(path.relative_to(ROOT).as_posix(), path.read_text())]
    print("".join(f"{fault}\n" for fault in sorted(found)), end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
