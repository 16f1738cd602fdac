"""The compatibility libraries on the host, in the guest, as firmware, and once installed."""
import errno
import os
import re

import pytest

from support import BUILD, ROOT, SHARED, firmware, guest, linux, run

PROGRAMS = BUILD / "tests" / "compat"
HEADERS = ROOT / "include" / "compat"


def numbers(text, title):
    line = re.search(rf"^{title}: (.*)", text, re.MULTILINE)[1]
    return [int(number) for number in re.findall(r"\d+", line)]


def compile_only(source, library, compiler, *flags):
    run(compiler, *flags, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only",
        f"-I{HEADERS / library}", f"-I{ROOT / 'include'}", "-", input=source)


def test_every_enumerator_of_the_original_has_its_value():
    page = SHARED / "sources" / "mon-pubdefs.txt"
    if not page.exists():
        pytest.skip("needs MON's reference page in ../shared")
    pairs = re.findall(r"(MON_\w+) = (\d+)", page.read_text())
    assert len(pairs) == 13 + 17 + 17 + 14 + 4
    checks = "".join(f'_Static_assert({name} == {value}, "");\n' for name, value in pairs)
    compile_only("#include <MON_pubdefs.h>\n" + checks, "mon", "cc", "-xc")


@pytest.mark.parametrize("language", ["cc -xc -std=c99", "c++ -xc++ -std=c++11"])
@pytest.mark.parametrize("library, header, use", [
    ("mon", "MON_pubdefs.h", "(int)MON_start(NULL, NULL) + (int)sizeof(struct _MON_Perf_Stats)"),
    ("mon", "MON_pmukit.h", "(int)MON_poll()"),
    ("iop310", "asm-arm/arch-iop310/pmon.h", "iop310_pmon_start(1) + iop310_pmon_start(1, 2)"),
    ("pmc", "pmc.h", 'pmc_allocate("", PMC_MODE_SC, 0, 0, 0) + pmc_cpuinfo(0)'),
])
def test_each_header_stands_alone(language, library, header, use):
    compile_only(f"#include <{header}>\nint main(void) {{ return {use}; }}\n", library,
                 *language.split())


def test_mon_on_the_host_field_case_64():
    run(PROGRAMS / "mon_on_linux")
    shown = run(PROGRAMS / "example_mon").stdout
    assert numbers(shown, "collection")[0] >= 20000 and numbers(shown, "load")[0] <= 100
    assert re.match("loop: |the kernel found no hardware counters|.*forbids it", shown)


def test_mon_on_the_750(tmp_path):
    elf = firmware.build("ppc750", tmp_path / "mon.elf", "examples/compat/mon.c",
                         firmware.library("ppc750", target="pmukit-mon"),
                         flags=f"-I{HEADERS / 'mon'}")
    shown = firmware.emulate("ppc750", elf, 16)
    # This board takes 16 cycles and one tick of the 8.25 MHz time base for each instruction.
    for title in ("loop", "collection"):
        microseconds, cycles, instructions = numbers(shown, title)
        assert cycles == pytest.approx(16 * instructions, rel=0.001)
        assert instructions == pytest.approx(8.25 * microseconds, rel=0.02)
    assert 500_000 <= numbers(shown, "loop")[2] <= 900_000
    assert 20000 <= numbers(shown, "collection")[0] <= 22000
    assert 75 <= numbers(shown, "load")[0] <= 95


def test_the_80312_on_an_xscale(tmp_path):
    elf = firmware.build("xscale", tmp_path / "pmon.elf", "examples/compat/iop310.c",
                         firmware.library("xscale", target="pmukit-iop310"),
                         flags=f"-I{HEADERS / 'iop310'}")
    stamp, *counts = [int(line, 16) for line in firmware.emulate("xscale", elf, 50000).split()]
    # In each instruction the time stamp gains 50,000 and counter n gains n.
    assert stamp >> 32 >= 5 and len(counts) == 14
    for number, count in enumerate(counts, 1):
        assert count == pytest.approx(number * stamp / 50000, rel=0.01)


@pytest.mark.parametrize("cycles_per_instruction, result", [
    (2, 0), (100_000, 0), (10_000_000, errno.ERANGE)])
def test_the_80312_documents_sequence_is_doubted_only_if_it_could_wrap_field_case_65(
        cycles_per_instruction, result, tmp_path):
    elf = firmware.build("xscale", tmp_path / "pmon.elf", "tests/firmware/iop310_sequence.c",
                         firmware.library("xscale", target="pmukit-iop310"),
                         flags=f"-I{HEADERS / 'iop310'}")
    firmware.emulate("xscale", elf, cycles_per_instruction, status=result)


def test_mon_counts_equivalents_on_a_cortex_r5(tmp_path):
    elf = firmware.build("r5-thumb", tmp_path / "mon.elf", "tests/firmware/mon.c",
                         firmware.library("r5-thumb", "-Os", "pmukit-mon"), optimise="-Os",
                         flags=f"-I{HEADERS / 'mon'}")
    firmware.emulate("r5-thumb", elf, icount=2)


def test_pmc_reaches_one_controller_of_the_kernels_field_case_25(tmp_path):
    machine = linux.Machine(tmp_path)
    machine.dmc620("10008c000", 20)
    machine.dmc620("10008c400", 21)
    for spec, unit in (("DMC620_CD2_clkdiv2_rdwr,mask=0xff,match=0x10,inv,inc=2", 20),
                       ("arm_dmc620_10008c400/clkdiv2_rdwr,mask=255,match=16,count=2,invert/", 21)):
        (tmp_path / "opened").write_text("")
        shown = run(PROGRAMS / "fake_pmc", spec, 0, env=machine.env).stdout
        assert shown.endswith("(class DMC620_PMU_CD2)\n") and int(shown.split()[0]) > 0
        opened, = [each for each in machine.opened() if each["type"] >= 20]
        assert opened["type"] == unit and opened["task"] == -1
        assert opened["config"] == [0xFF, 0x10, 1 | 2 << 1 | 0x12 << 3 | 1 << 9]
    refused = run(PROGRAMS / "fake_pmc", f"clk_request,mask={1 << 45}", 0, env=machine.env,
                  status=1)
    assert "Invalid argument" in refused.stderr and "mask" in refused.stderr


@pytest.fixture(scope="module")
def in_guest():
    def program(source, library):
        return guest.program(source, "examples/boards/host.c",
                             libraries=(f"pmukit-{library}", "pmukit"),
                             flags=f"-I{HEADERS / library}")

    def at_level(level, script):
        return f"sysctl -qw kernel.perf_event_paranoid={level}; {guest.unprivileged(script)}"

    crowd = ",".join(["instructions"] * 6)
    return guest.boot({
        "mon example": "mon",
        "pmc example": "pmc instructions,usr && pmc page-faults && pmc cycles 0",
        "mon": "mon_on_linux exact",
        "pmc": "pmc_on_linux",
        "pmc beside others": f"pmukit stat -e {crowd} pmc_on_linux shared",
        "mon as a user": at_level(2, "mon_on_linux exact"),
        "pmc as a user": at_level(2, "pmc_on_linux"),
        "mon forbidden": at_level(3, "mon"),
        "pmc forbidden": at_level(3, "pmc instructions"),
    }, files=[guest.command(), program("examples/compat/mon.c", "mon"),
              program("examples/compat/pmc.c", "pmc"),
              program("tests/compat/mon_on_linux.c", "mon"),
              program("tests/compat/pmc_on_linux.c", "pmc")], shift=2)


@pytest.mark.parametrize("check", ["mon", "pmc", "pmc beside others", "mon as a user",
                                   "pmc as a user"])
def test_known_loops_in_the_guest(in_guest, check):
    assert in_guest[check].status == 0, in_guest[check]


def test_the_examples_in_the_guest(in_guest):
    assert in_guest["mon example"].status == in_guest["pmc example"].status == 0
    _, cycles, instructions = numbers(in_guest["mon example"].stdout, "loop")
    assert 500_000 <= instructions <= 900_000
    assert cycles == pytest.approx(4 * instructions, rel=0.1)
    stores, faults, _ = re.findall(r"(\d+) \S+ \(class (\w+)\)", in_guest["pmc example"].stdout)
    assert 3 * 65536 <= int(stores[0]) <= 6 * 65536 and stores[1] == "ARMV8"
    assert 1 <= int(faults[0]) <= 1100 and faults[1] == "SOFT"


def test_forbidden_counting_is_said_and_load_goes_on_field_case_18(in_guest):
    mon, pmc = in_guest["mon forbidden"], in_guest["pmc forbidden"]
    assert mon.status == 0 and "perf_event_paranoid" in mon.stdout and "load: " in mon.stdout
    assert pmc.status == 1 and "not permitted: kernel.perf_event_paranoid is 3" in pmc.stderr


def test_racing_threads_under_thread_sanitizer():
    # A build of its own, since the suite's may be under AddressSanitizer.
    folder = BUILD / "threads"
    flags = "-fsanitize=thread -O1 -g"
    if not (folder / "Makefile").exists():
        run("cmake", "-G", "Unix Makefiles", "-S", ROOT, "-B", folder, "-DCMAKE_BUILD_TYPE=None",
            f"-DCMAKE_C_FLAGS={flags}", "-DCMAKE_EXE_LINKER_FLAGS=", "-DPMUKIT_COMMAND=OFF",
            "-DPMUKIT_SHARED=OFF", timeout=600)
    run("cmake", "--build", folder, timeout=1800)
    models = [ROOT / "tests" / "models" / f"{name}.c"
              for name in ("bench", "strict", "ppc750_model", "pmon_model", "dmc620_model")]
    libraries = [folder / f"libpmukit{name}.a" for name in ("-mon", "-iop310", "-pmc", "")]
    includes = [*HEADERS.iterdir(), ROOT / "include", ROOT / "src", ROOT / "tests"]
    for name, sources in (("races", models), ("mon_on_linux", [])):
        run("cc", *flags.split(), "-D_GNU_SOURCE", *(f"-I{each}" for each in includes),
            ROOT / "tests" / "compat" / f"{name}.c", *sources, *libraries, "-pthread", "-ldl",
            "-o", folder / name, timeout=600)
        # Older sanitizers cannot start where addresses are more random than they expect.
        allowed = run("setarch", "-R", "true", status=None).returncode == 0
        fixed = ["setarch", "-R"] if allowed else []
        assert run(*fixed, folder / name, timeout=600).stderr == ""


def test_installed_libraries_link_by_pkg_config_and_cmake(tmp_path):
    prefix = tmp_path / "prefix"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    cache = (BUILD / "CMakeCache.txt").read_text()
    own_flags = re.search(r"^CMAKE_C_FLAGS:\w+=(.*)", cache, re.MULTILINE)[1]
    found = {**os.environ, "PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}
    (tmp_path / "iop310.c").write_text(
        "#include <asm-arm/arch-iop310/pmon.h>\n#include <errno.h>\n"
        "int main(void) { return iop310_pmon_claim() != -ENODEV; }\n")
    (tmp_path / "pmc.c").write_text("#include <pmc.h>\nint main(void) { return pmc_init(); }\n")
    (tmp_path / "mon.c").write_text(
        "#include <MON_pmukit.h>\nint main(void) { return (int)MON_initialize(); }\n")
    project = "cmake_minimum_required(VERSION 3.16)\nproject(user C)\nfind_package(pmukit)\n"
    for name in ("mon", "iop310", "pmc"):
        flags = run("pkg-config", "--cflags", "--libs", f"pmukit-{name}", env=found).stdout
        run("cc", *own_flags.split(), tmp_path / f"{name}.c", *flags.split(), "-o", tmp_path / name)
        run(tmp_path / name)
        assert "DIFFERENCES" in next(prefix.rglob(f"man3/pmukit-{name}.3")).read_text()
        project += f"add_executable({name} {name}.c)\n"
        project += f"target_link_libraries({name} pmukit::{name})\n"
    (tmp_path / "CMakeLists.txt").write_text(project)
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}",
        f"-DCMAKE_C_FLAGS={own_flags}")
    run("cmake", "--build", tmp_path / "build")
