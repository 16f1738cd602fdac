"""An arm64 Linux guest on QEMU, with a PMU that counts instructions and cycles exactly.

    done = guest.boot({"loop": "pmukit stat -e instructions:u loop 1000"},
                      files=[guest.command(), guest.program("tests/linux/loop.c")])
    assert done["loop"].status == 0

A boot takes seconds, so put many checks in one, from a fixture of module scope.
"""
import fcntl
import hashlib
import os
import re
import shlex
import shutil
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Optional

from support import CROSS_BUILD, ROOT, run

COMPILER = "aarch64-linux-gnu-gcc"
FOLDER = CROSS_BUILD / "guest"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pmukit" / "arm64"

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
chmod 777 /tmp
cd /tmp
{modules}
for check in /checks/*; do
    echo "@@begin ${{check##*/}}"
    {{ sh $check 2>/stderr </dev/null; echo $? >/status; }} | cat
    echo @@stderr
    cat /stderr
    echo "@@status $(cat /status)"
done
stty sane
poweroff -f
"""


@dataclass(frozen=True)
class Result:
    status: Optional[int]  # None if the guest was reset or powered off during the check
    stdout: str
    stderr: str


@contextmanager
def locked(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def is_ubuntu():
    return "ID=ubuntu" in Path("/etc/os-release").read_text()


def apt_options(apt):
    """Sets apt up in that folder for arm64 packages, without adding arm64 to the system."""
    for folder in ("lists/partial", "cache/archives/partial"):
        (apt / folder).mkdir(parents=True)
    (apt / "status").touch()
    options = [f"-o{option}" for option in (
        "APT::Architecture=arm64", "APT::Architectures::=arm64", f"Dir::State={apt}",
        f"Dir::State::status={apt}/status", f"Dir::Cache={apt}/cache")]
    if is_ubuntu():  # It keeps arm64 on another server.
        release = re.search(r"VERSION_CODENAME=(\w+)", Path("/etc/os-release").read_text())[1]
        (apt / "sources.list").write_text(
            "deb [signed-by=/usr/share/keyrings/ubuntu-archive-keyring.gpg] "
            f"http://ports.ubuntu.com/ubuntu-ports {release} main\n")
        options += [f"-oDir::Etc::SourceList={apt}/sources.list", "-oDir::Etc::SourceParts=-"]
    run("apt-get", *options, "update", timeout=600)
    return options


def download(into):
    """Unpacks the distribution's arm64 kernel and BusyBox."""
    apt = into / "apt"
    options = apt_options(apt)
    ubuntu = is_ubuntu()
    meta = "linux-image-virtual" if ubuntu else "linux-image-cloud-arm64"
    needs = run("apt-cache", *options, "depends", meta).stdout
    image = re.search(r"Depends: (linux-image-\S+)", needs)[1]
    modules = [image.replace("image", "modules")] if ubuntu else []
    run("apt-get", *options, "download", image, *modules, "busybox-static", cwd=apt, timeout=1200)
    for package in apt.glob("*.deb"):
        run("dpkg-deb", "-x", package, into, timeout=600)
    shutil.rmtree(apt)


def download_perf(into):
    """Leaves the distribution's arm64 perf in bin, and the libraries that it loads in lib."""
    apt, tree = into / "apt", into / "tree"
    run("apt-get", *apt_options(apt), "-oDebug::NoLocking=1", "install", "--download-only", "--yes",
        "--no-install-recommends", "linux-tools-generic" if is_ubuntu() else "linux-perf",
        timeout=1200)
    for package in apt.rglob("*.deb"):
        run("dpkg-deb", "-x", package, tree, timeout=600)
    files = {path.name: path for path in tree.rglob("*") if path.is_file()}
    program = max((path for path in tree.rglob("perf") if path.is_file()),
                  key=lambda path: path.stat().st_size)
    for folder in ("bin", "lib"):
        (into / folder).mkdir()
    wanted = [shutil.copy(program, into / "bin")]
    while wanted:
        for name in re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", wanted.pop()).stdout):
            if not (into / "lib" / name).exists():
                wanted.append(shutil.copy(files[name], into / "lib" / name))
    shutil.rmtree(apt)
    shutil.rmtree(tree)


def cached(name, fetch):
    with locked(CACHE):
        if not (CACHE / name).exists():
            shutil.rmtree(CACHE / "draft", ignore_errors=True)
            fetch(CACHE / "draft")
            (CACHE / "draft").rename(CACHE / name)
    return CACHE / name


def system():
    """The folder with the guest's kernel, its modules and BusyBox."""
    return cached("system", download)


def perf():
    """The real perf, as a folder for `files`."""
    return cached("perf", download_perf)


@lru_cache(maxsize=None)
def build(target):
    """Cross-compiles one CMake target of the project, with libc alone."""
    with locked(FOLDER):
        if not (FOLDER / "Makefile").exists():
            run("cmake", "-G", "Unix Makefiles", "-S", ROOT, "-B", FOLDER,
                "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
                f"-DCMAKE_C_COMPILER={COMPILER}", "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_FLAGS=-O2",
                "-DCMAKE_EXE_LINKER_FLAGS=-static -s", "-DPMUKIT_WERROR=ON",
                *(f"-DPMUKIT_{name}=OFF" for name in ("JSON", "ELF", "EXPAT", "CURSES", "PFM")),
                timeout=600)
        run("cmake", "--build", FOLDER, "-j2", "--target", target, timeout=1800)


def command():
    """A static pmukit for the guest."""
    build("pmukit_cli")
    return FOLDER / "pmukit"


def library(target="pmukit"):
    build(target)
    return next(FOLDER.rglob(f"lib{target}.a"))


def program(*sources, libraries=("pmukit",), flags=""):
    """Links sources (absolute, or from the project's root) statically, against the libraries of
    those CMake targets. The program is named after the first source."""
    digest = hashlib.sha1(f"{sources} {libraries} {flags}".encode()).hexdigest()[:8]
    output = FOLDER / "programs" / digest / Path(sources[0]).stem
    output.parent.mkdir(parents=True, exist_ok=True)
    draft = output.with_suffix(f".{os.getpid()}")
    archives = [library(target) for target in libraries]
    with locked(FOLDER):
        run(COMPILER, "-O2", "-static", "-s", "-pthread", "-Wall", "-Wextra", "-Werror",
            "-D_GNU_SOURCE", *shlex.split(flags),
            *(f"-I{ROOT / folder}" for folder in ("include", "examples", "tests")),
            *(ROOT / source for source in sources), *archives, "-o", draft, timeout=600)
    return draft.replace(output)


def fill(root, checks, files, modules):
    for folder in ("bin", "checks", "dev", "etc", "modules", "proc", "sys", "tmp"):
        (root / folder).mkdir(parents=True, mode=0o755)
    for file in (next(system().rglob("bin/busybox")), *files):
        if Path(file).is_dir():
            shutil.copytree(file, root, dirs_exist_ok=True)
        else:
            shutil.copy(file, root / "bin")
    loading = []
    for name in modules:
        for module in system().rglob(f"{name}.ko*"):  # None if it is built into the kernel.
            shutil.copy(module, root / "modules")
            loading.append(f"insmod /modules/{module.name}")
    for number, script in enumerate(checks):
        (root / "checks" / f"{number:04}").write_text(script + "\n")
    (root / "etc" / "passwd").write_text("root::0:0::/:/bin/sh\nnobody::65534:65534::/:/bin/sh\n")
    (root / "init").write_text(INIT.format(modules="\n".join(loading)))
    (root / "init").chmod(0o755)


def unprivileged(script):
    """The script, run as a user who is not root."""
    return f"su nobody -c {shlex.quote(script)}"


def boot(checks, files=(), modules=(), cpu="cortex-a53", cpus=1, shift=0, seconds=600):
    """Runs each named shell script in turn, as root in /tmp, and returns its Result by name.

    `files` go in /bin, beside BusyBox; a folder among them is copied over the root.
    `modules` are loaded in order, such as ("watchdog", "softdog").
    Cycles are instructions << shift; None boots without -icount, which leaves only
    cycles. Counts are exact only on one CPU. Checks after a reset of the guest have no Result.
    """
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "root"
        fill(root, checks.values(), files, modules)
        run("sh", "-c", "chmod -R a+rX . && find . | cpio -o -H newc -R 0:0 --quiet > ../initrd",
            cwd=root)
        counting = [] if shift is None else ["-icount", f"shift={shift},sleep=off"]
        # At one random place of the stack in a hundred, libc takes more instructions to start.
        options = "console=ttyAMA0 loglevel=3 panic=-1 cryptomgr.notests norandmaps"
        console = run("timeout", seconds, "qemu-system-aarch64", "-M", "virt", "-cpu", cpu,
                      "-smp", cpus, "-m", 512, *counting, "-nic", "none", "-display", "none",
                      "-monitor", "none", "-serial", "stdio", "-no-reboot",
                      "-kernel", next(system().glob("boot/vmlinuz-*")),
                      "-initrd", Path(scratch) / "initrd", "-append", options,
                      timeout=seconds + 30).stdout
    pieces = re.split(r"@@begin \d+\n+", console)[1:]
    assert pieces and "Kernel panic" not in console, f"the guest failed:\n{console}"
    results = {}
    for name, piece in zip(checks, pieces):
        whole = re.match(r"(.*)@@stderr\n(.*)@@status (\d+)", piece, re.DOTALL)
        results[name] = (Result(int(whole[3]), whole[1], whole[2]) if whole
                         else Result(None, piece, ""))
    return results
