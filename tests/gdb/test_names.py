"""Finding a function in optimised C and C++, and refusing the wrong ELF file."""
import re

import pytest

from support import PMUKIT, firmware, pmukit, run
from support.gdb import Qemu, calls_elf, complaint, function_command, measure, symbols


@pytest.fixture(scope="module", params=["", "-flto -Wl,-u,main,-u,board_exit,-u,other_twin"])
def qemu(request, tmp_path_factory):
    elf = firmware.build("r5", tmp_path_factory.mktemp("names") / "fw.elf",
                         "tests/firmware/names.cpp", flags=f"-fno-exceptions {request.param}",
                         with_library=False)
    with Qemu("r5", elf=elf) as running:
        yield running


def refusal(machine, name, elf=None, events="instructions"):
    return complaint(pmukit(*function_command(machine.target, elf or machine.elf, name, events),
                            status=2))


@pytest.mark.parametrize("name, rounds", [
    ("dsp::filter(int)", 100), ("filter(char const *)", 200), ("_ZN3dsp6filterEi", 100),
    ("dsp::scale<300>", 300), ("scale", 300), ("dsp::Motor::turn", 400), ("Motor::turn()", 400),
    ("Motor::operator()", 500), ("specialised", 600)])
def test_names(qemu, name, rounds):
    count = measure(qemu, name, calls=1)["instructions"]
    assert count["status"] == "ok" and 2 * rounds < count["value"] < 2 * rounds + 20


def test_a_clone_by_its_own_name_or_address(qemu):
    clone, = (name for name in qemu.symbols if name.startswith("specialised"))
    assert ".constprop." in clone
    for name in clone, hex(qemu.symbols[clone]):
        assert 1200 < measure(qemu, name, calls=1)["instructions"]["value"] < 1220
    assert f"give {qemu.symbols[clone]:#x}" in refusal(qemu, hex(qemu.symbols[clone] + 4))


def test_overloads_are_listed(qemu):
    line = refusal(qemu, "filter")
    choices = re.findall(r"'(dsp::filter.*?)' at (0x\w+)", line)
    assert len(choices) == 2, line
    for choice in choices:
        by_name, by_address = (measure(qemu, each, calls=1)["instructions"] for each in choice)
        assert by_name["value"] == by_address["value"]


def test_folded_functions_get_a_warning(qemu):
    assert "shares its code with other_twin" in measure(qemu, "twin")["said"]


def test_missing_names(qemu):
    assert "noinline" in refusal(qemu, "inlined")
    assert "did you mean specialised?" in refusal(qemu, "specialized")
    assert "did you mean dsp::filter?" in refusal(qemu, "dsp::fitler")
    assert "not a function" in refusal(qemu, "sink")
    assert "empty" in refusal(qemu, "")
    assert "no code at" in refusal(qemu, "0x700000")
    assert "did you mean instructions" in refusal(qemu, "scale", events="instrucitons")


def test_static_functions_of_one_name_and_copies_of_one_function(tmp_path):
    (tmp_path / "one.c").write_text("""
        #include "firmware/known_loop.h"
        __attribute__((noipa)) static void step(void) { KNOWN_LOOP(100); }
        void copied(void) __asm__("copied.constprop.0"), other(void);
        __attribute__((noipa)) void copied(void) { KNOWN_LOOP(300); }
        int main(void) { for (;;) { step(); copied(); other(); } }""")
    (tmp_path / "two.c").write_text("""
        #include "firmware/known_loop.h"
        __attribute__((noipa)) static void step(void) { KNOWN_LOOP(200); }
        __attribute__((noipa)) void copied(void) { KNOWN_LOOP(400); }
        void other(void) { step(); copied(); }""")
    elf = firmware.build("r5", tmp_path / "fw.elf", tmp_path / "one.c", tmp_path / "two.c",
                         with_library=False)
    with Qemu("r5", elf=elf) as machine:
        assert re.search(r"in one\.c.*in two\.c", refusal(machine, "step"))
        assert measure(machine, "step (two.c)", calls=1)["instructions"]["value"] == 402
        result = measure(machine, "copied", calls=2)
        assert (result["instructions"]["min"], result["instructions"]["max"]) == (602, 802)
        assert "2 copies" in result["said"]


def test_names_with_dots_and_with_parts_that_no_caller_writes(tmp_path):
    (tmp_path / "main.cpp").write_text("""
        #include "firmware/known_loop.h"
        #define LOOP(head, rounds) [[gnu::noipa]] head { KNOWN_LOOP(rounds); }
        void step() __asm__("pid.step.constprop.0"), reset() __asm__("pid.coldstart");
        LOOP(void step(), 100) LOOP(void reset(), 200)
        template <int> struct Fir { LOOP(static void run(), 300) };
        namespace dsp { namespace { LOOP(void hidden(), 400) } }
        [[gnu::abi_tag("cxx11")]] LOOP(void tagged(), 500)
        struct First { virtual void first() {} };
        struct Second { virtual void poll() {} };
        struct Both : First, Second { void poll() override; };
        LOOP(void Both::poll(), 600)
        extern "C" int main() {
            for (Both both;; both.poll()) {
                step(); reset(); Fir<4>::run(); dsp::hidden(); tagged();
            }
        }""")
    elf = firmware.build("r5", tmp_path / "fw.elf", tmp_path / "main.cpp", with_library=False,
                         flags="-fno-exceptions -Wl,--unresolved-symbols=ignore-all")
    with Qemu("r5", elf=elf) as machine:
        assert any(name.startswith("_ZThn") for name in machine.symbols)
        for name, rounds in [("pid.step", 100), ("pid.c*", 200), ("Fir::run", 300), ("Fir::*", 300),
                             ("dsp::hidden", 400), ("tagged", 500), ("Both::poll()", 600)]:
            assert measure(machine, name, calls=1)["instructions"]["value"] == 2 * rounds + 2, name
        assert "no function 'pid'" in refusal(machine, "pid")


def test_wrong_files(tmp_path):
    with Qemu("r5") as machine:
        stripped, cut, text = tmp_path / "stripped", tmp_path / "cut", tmp_path / "fw.hex"
        run("arm-none-eabi-strip", machine.elf, "-o", stripped)
        cut.write_bytes(machine.elf.read_bytes()[:3000])
        text.write_text(":00000001FF\n")
        for elf, words in [(stripped, "stripped"), (cut, "cut short"), (text, "not an ELF"),
                           (tmp_path, "not an ELF"), (tmp_path / "absent", "No such file"),
                           (PMUKIT, "is built for"), (calls_elf("a53"), "built for AArch64"),
                           (calls_elf("r5", "-DOWN_CYCLES"), "does not match"),
                           (calls_elf("r5-thumb"), "does not match")]:
            assert words in refusal(machine, "work", elf), elf
        assert "function that it calls" in refusal(machine, "trap_handler")
        address = hex(symbols(machine.elf)["work"])
        for given in ["--elf", stripped], []:
            assert "2,001" in pmukit("stat", "--target", machine.target, *given, "--function",
                                     address).stdout
        assert "needs --elf" in complaint(pmukit("stat", "--target", machine.target, "--function",
                                                 "work", status=2))
        assert "drop --chip" in complaint(pmukit("stat", "--target", machine.target, "--chip",
                                                 "cortex-a9", status=2))
        with machine.debugger() as debugger:
            debugger.set_word(symbols(machine.elf)["work"] + 12, 0xE1A00000)
        assert "does not match" in refusal(machine, "work")


def test_a_huge_file_is_refused_unread(qemu, tmp_path):
    with open(tmp_path / "huge.elf", "wb") as file:
        file.write(qemu.elf.read_bytes())
        file.truncate(2**30 + 1)
    assert "over 1 GiB" in refusal(qemu, "scale", tmp_path / "huge.elf")
