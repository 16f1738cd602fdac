"""Sweeps, in which each allocation fails or each packet is lost in turn. A usual run tries a few,
spread evenly; PMUKIT_EXHAUSTIVE=1 tries them all."""
import functools
import os
import re
import tempfile

from support import PMUKIT, ROOT, run

EXHAUSTIVE = bool(os.environ.get("PMUKIT_EXHAUSTIVE"))
BUILT = tempfile.TemporaryDirectory()


def some_of(total, tries):
    """Numbers from 1 to `total`."""
    step = 1 if EXHAUSTIVE else total // tries + 1
    return range((step + 1) // 2, total + 1, step)


@functools.cache
def preloading(name):
    """The environment variables that put a file of tests/preload into a program."""
    library = f"{BUILT.name}/{name}.so"
    run("cc", "-shared", "-fPIC", "-D_GNU_SOURCE", ROOT / f"tests/preload/{name}.c", "-o", library)
    # New memory is filled, in case something is freed at exit that was never set.
    return {"LD_PRELOAD": library, "MALLOC_PERTURB_": "90",
            "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}


def attempts(command, environment=os.environ, tries=100):
    """The usual run, and then one for each allocation that is made to fail."""
    def attempt(number):
        done = run(*command, status=None,
                   env={**environment, **preloading("failing_malloc"), "FAIL_AT": str(number)})
        done.args.insert(0, f"FAIL_AT={number}")
        return done
    usual = attempt(0)
    total = int(re.findall(r"allocations: (\d+)", usual.stderr)[-1])
    # Clang links its sanitizer's allocator into the program, out of the library's reach.
    assert total > 10 or "asan" in run("nm", PMUKIT).stdout
    yield usual
    yield from map(attempt, some_of(total, tries))


def assert_refused(done, status=3):
    assert done.returncode == status and "memory" in done.stderr.lower(), (
        done.args[0], done.returncode, done.stderr, done.stdout)
