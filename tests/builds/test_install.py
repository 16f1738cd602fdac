"""Installing from a git URL and from the package, outside the checkout, and building against it."""
import os
import re
import shutil

import pytest

from support import ROOT, firmware, run
from support.gdb import Qemu
from support.linux import needs_perf
from support.profiles import WORKLOAD, rows_of
from support.releases import FIRST
from support.traces import causes

EXAMPLES = ROOT / "examples"
# A make that runs the tests passes its own variables down.
PLAIN = {name: value for name, value in os.environ.items()
         if name not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "CMAKE_FLAGS", "BUILD", "ONLY")}


def make(folder, *arguments):
    return run("make", "-C", folder, *arguments, env=PLAIN, timeout=850)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("origin")
    shutil.copytree(ROOT, folder, dirs_exist_ok=True,
                    ignore=shutil.ignore_patterns(".git", "build", "build-*", "__pycache__"))
    for command in ("init -qb main", "add -A", "commit -qm snapshot"):
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *command.split(),
            cwd=folder)
    return f"file://{folder}"


@pytest.fixture(scope="module")
def clone(url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "-q", url, folder)
    make(folder, "package")
    return folder


@pytest.fixture(scope="module")
def unpacked(clone, tmp_path_factory):
    root = tmp_path_factory.mktemp("deb")
    run("dpkg-deb", "-x", *clone.glob("build/package/*.deb"), root)
    return root / "usr"


@pytest.fixture(scope="module")
def installed(clone, tmp_path_factory):
    root = tmp_path_factory.mktemp("destdir")
    make(clone, "install", "BUILD=build/package", "PREFIX=/opt/pmukit", f"DESTDIR={root}")
    return root / "opt" / "pmukit"


@pytest.fixture(params=["unpacked", "installed"])
def prefix(request):
    return request.getfixturevalue(request.param)


def library_folder(prefix):
    return next(prefix.glob("lib/**/libpmukit.a")).parent


def assert_reports_a_region(text):
    assert re.search(r"^region work.*\n  cycles +\S", text, re.M)


def test_the_command_counts(prefix, tmp_path):
    assert "page-faults" in run(prefix / "bin/pmukit", "stat", "-e", "page-faults", "true",
                                env=PLAIN, cwd=tmp_path).stderr


@needs_perf()
def test_the_command_profiles_a_program_with_its_inlined_functions(prefix, tmp_path):
    taken = run(prefix / "bin/pmukit", "profile", "-e", "page-faults", "--format", "csv", "-o", "-",
                WORKLOAD, "faults", "50", "100", env=PLAIN, cwd=tmp_path).stdout
    assert rows_of(taken)["inlined_work"]["self_samples"] == 3000


def test_the_command_finds_its_qemu_plugin(prefix, tmp_path):
    elf = firmware.build("m4", tmp_path / "fw.elf", "tests/qemu/ends.c", with_library=False)
    shown = run(prefix / "bin/pmukit", "profile", "--target", "qemu", "--elf", elf, "--",
                *firmware.qemu_command("m4", elf), env=PLAIN, cwd=tmp_path).stderr
    assert "exactly" in shown and "count_down" in shown


def test_the_command_traces_firmware(prefix, tmp_path):
    elf = firmware.build("a15", tmp_path / "fw.elf", "tests/firmware/late_passes_a15.c",
                         "tests/firmware/staged_misses.c",
                         flags=f"-DPASSES=0 -I{ROOT}/src -DPMUKIT_CHIP=cortex_a15")
    command = [prefix / "bin/pmukit", "trace", "--elf", elf, "--until-overrun", "--target"]
    with Qemu("a15", elf=elf, running=True) as machine:
        shown, page = (run(*command, machine.target, "--format", form, env=PLAIN,
                           cwd=tmp_path).stdout for form in ("text", "html"))
    assert causes(shown)[0].startswith("it ran more code") and "it ran more code" in page


@pytest.mark.parametrize("linking", ["shared", "static"])
def test_a_program_builds_by_pkg_config(prefix, linking, tmp_path):
    folder = library_folder(prefix)
    env = {**PLAIN, "PKG_CONFIG_PATH": str(folder / "pkgconfig"), "LD_LIBRARY_PATH": str(folder)}
    static = ["--static"] if linking == "static" else []
    flags = run("pkg-config", "--cflags", "--libs", *static, "pmukit", env=env).stdout.split()
    run("cc", EXAMPLES / "first_region.c", EXAMPLES / "boards/host.c", *flags, *static,
        "-o", tmp_path / "program")
    needed = run("readelf", "-d", tmp_path / "program").stdout
    assert ("[libpmukit.so.1]" in needed) == (linking == "shared")
    assert_reports_a_region(run(tmp_path / "program", env=env).stdout)


@needs_perf()
@pytest.mark.parametrize("headers", ["its own", "today's"])
def test_programs_of_release_1_0_work_with_the_shared_library(unpacked, headers, tmp_path):
    folder = library_folder(unpacked)
    include = (FIRST if headers == "its own" else unpacked) / "include"
    env = {**PLAIN, "PKG_CONFIG_PATH": str(folder / "pkgconfig"), "LD_LIBRARY_PATH": str(folder)}

    def output(source, *flags, module="pmukit", arguments=(), status=0):
        flags += tuple(run("pkg-config", "--cflags", "--libs", module, env=env).stdout.split())
        own = [f"-I{include / each}" for each in ("", "compat/pmc", "compat/mon")]
        run("cc", "-Wall", "-Werror", *own, f"-I{FIRST}/examples", FIRST / "examples" / source,
            FIRST / "examples/boards/host.c", *flags, "-o", tmp_path / "program")
        assert module != "pmukit" or "[libpmukit.so.1]" in run("readelf", "-d",
                                                               tmp_path / "program").stdout
        done = run(tmp_path / "program", *arguments, env=env, status=status)
        return done.stdout + done.stderr
    assert_reports_a_region(output("first_region.c"))
    assert "region filter" in output("control_loop.c")
    assert output(ROOT / "tests/promise/memory.c",
                  '-DEVENTS="page-faults:u,task-clock,minor-faults:u,major-faults:u"') == "000\n"
    # It touches 4 MiB, which may lie in huge pages.
    assert re.match(r"[1-9]\d* page-faults", output("compat/pmc.c", module="pmukit-pmc"))
    assert "load: " in output("compat/mon.c", module="pmukit-mon")
    assert "absent: " in output("feed_watchdog.c", arguments=(tmp_path / "absent", 100, 1),
                                status=1)


@pytest.mark.parametrize("examples", [EXAMPLES, FIRST / "examples"], ids=["today's", "1.0's"])
def test_a_program_builds_by_find_package(prefix, examples, tmp_path):
    run("cmake", "-S", examples / "cmake_linux", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert_reports_a_region(run(tmp_path / "program").stdout)


@pytest.mark.parametrize("module, header, call", [
    ("pmukit-mon", "MON_pubdefs.h", "MON_initialize()"),
    ("pmukit-iop310", "asm-arm/arch-iop310/pmon.h", "iop310_pmon_release(7) >= 0"),
    ("pmukit-pmc", "pmc.h", "pmc_init()")])
def test_each_compatibility_library_builds_by_pkg_config(unpacked, module, header, call, tmp_path):
    folder = library_folder(unpacked)
    env = {**PLAIN, "PKG_CONFIG_PATH": str(folder / "pkgconfig"), "LD_LIBRARY_PATH": str(folder)}
    flags = run("pkg-config", "--cflags", "--libs", module, env=env).stdout.split()
    (tmp_path / "main.c").write_text(f"#include <{header}>\nint main(void) {{ return {call}; }}\n")
    run("cc", tmp_path / "main.c", *flags, "-o", tmp_path / "program")
    run(tmp_path / "program", env=env)


def test_firmware_builds_by_fetch_content(url, tmp_path):
    project = EXAMPLES / "cmake_firmware"
    run("cmake", "-S", project, "-B", tmp_path, "--toolchain", project / "cortex-r5.cmake",
        f"-DPMUKIT_URL={url}")
    run("cmake", "--build", tmp_path, timeout=600)
    assert_reports_a_region(firmware.emulate("r5", tmp_path / "firmware.elf"))


def test_the_firmware_projects_of_release_1_0_build_in_todays_tree(url, tmp_path):
    tree = tmp_path / "tree"
    run("git", "clone", "-q", url, tree)
    shutil.rmtree(tree / "examples")
    shutil.copytree(FIRST / "examples", tree / "examples")
    measured = run(tree / "examples/gate/measure.sh", tree / "examples/gate/pipeline.c", env=PLAIN,
                   cwd=tmp_path, timeout=600).stdout
    assert '"name":"filter"' in measured and '"status":"ok"' in measured
    project = tree / "examples/cmake_firmware"
    run("cmake", "-S", project, "-B", tmp_path / "build",
        "--toolchain", project / "cortex-r5.cmake",
        f"-DPMUKIT_URL={url}", f"-DFETCHCONTENT_SOURCE_DIR_PMUKIT={tree}")
    run("cmake", "--build", tmp_path / "build", timeout=600)
    assert_reports_a_region(firmware.emulate("r5", tmp_path / "build/firmware.elf"))


def test_the_shared_library_exports_the_list_and_the_headers_declare_it(unpacked):
    listed = re.findall(r"^    (pmk_\w+);", (ROOT / "src/libpmukit.map").read_text(), re.M)
    symbols = run("nm", "-D", "--defined-only", library_folder(unpacked) / "libpmukit.so.1").stdout
    # Only firmware has the calls of these two.
    headers = [each for each in (unpacked / "include/pmukit").glob("*.h")
               if each.stem not in ("systick", "freertos")]
    declared = re.findall(r"^PMK_(?:FULL_)?API [^(]*?(\w+)\(",
                          "".join(header.read_text() for header in headers), re.M)
    assert sorted(re.findall(r" [A-Z] (\w+)@", symbols)) == sorted(listed) == sorted(declared)


def test_every_command_has_a_manual_page_with_its_options(unpacked):
    command = unpacked / "bin/pmukit"
    names = re.findall(r"^  ([a-z]+)  ", run(command, "--help").stdout, re.M)
    folders = [each.name for each in (ROOT / "cli").iterdir() if each.is_dir()]
    assert sorted(names) == sorted(folders)
    for name in names:
        page = run("man", "--warnings", "-l", unpacked / f"share/man/man1/pmukit-{name}.1",
                   env={**PLAIN, "MANWIDTH": "200", "LC_ALL": "C"})
        assert page.stderr == ""
        for option in re.findall(r"^ +(?:-., )?(--[a-z-]+)", run(command, name, "-h").stdout, re.M):
            assert option in page.stdout


def test_the_librarys_manual_page_names_every_header(unpacked):
    page = run("man", "--warnings", "-l", unpacked / "share/man/man3/pmukit.3", env=PLAIN)
    assert page.stderr == ""
    assert set(re.findall(r"<pmukit/(\S+)>", page.stdout)) == {
        header.name for header in (unpacked / "include/pmukit").glob("*.h*")}


COMPLETIONS = [("st", "stat"), ("stat --dur", "--duration"), ("list --chip p101", "p1013"),
               ("stat -e task-clock,page-f", "page-faults"), ("stat --chip cortex-r5 -M ip", "ipc"),
               ("encode --chip cortex-r5 -e INST_RET", "INST_RETIRED"),
               ("prof", "profile"), ("profile --by cal", "caller"), ("profile --wa", "--way"),
               ("tra", "trace"), ("trace --until", "--until-overrun"),
               ("diff --format mar", "markdown"), ("report --format chr", "chrome"),
               ("list --format na", "names"), ("doctor --format js", "json")]


@pytest.mark.parametrize("typed, offered", COMPLETIONS)
def test_bash_completes(unpacked, typed, offered):
    script = (f"source {unpacked}/share/bash-completion/completions/pmukit\n"
              f"COMP_WORDS=(pmukit {typed}); COMP_CWORD={len(typed.split())}\n"
              f'_pmukit {unpacked}/bin/pmukit; echo "${{COMPREPLY[@]}}"')
    assert typed.split()[-1].rpartition(",")[0] + "," * ("," in typed) + offered in run(
        "bash", "-c", script).stdout.split()


@pytest.mark.parametrize("typed, offered", COMPLETIONS)
def test_zsh_offers_the_same(unpacked, typed, offered):
    script = ("compset() { }; compadd() { print -rl -- $choices }\n"
              f"words=({unpacked}/bin/pmukit {typed}); CURRENT=$#words\n"
              f"fpath=({unpacked}/share/zsh/vendor-completions); autoload _pmukit; _pmukit")
    assert offered in run("zsh", "-fc", script).stdout.split()


def test_the_source_archive_holds_the_project(clone):
    names = run("tar", "-tf", *clone.glob("build/package/pmukit-*.tar.gz")).stdout
    assert re.search(r"^pmukit-[\d.]+/src/core/set\.c$", names, re.M)
