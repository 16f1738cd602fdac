"""An ESP32-C3's own counter, on Unicorn with a model that traps on the standard ones."""
import re

import pytest

from support import BUILD, counts, firmware, records, run

AFTER_RESET, FOR_ESP_IDF = (0, 3, 0), (1, 1, 0)
NEAR_THE_TOP = 2**32 - 150_000
BRANCHES, STORES = "PMK_RAW(0x100)", "PMK_RAW(0x40)"
PMK_E_BUSY = 5


@pytest.fixture(params=["full", "lean"])
def loop(request, tmp_path):
    board = firmware.lean("esp32c3", 1) if request.param == "lean" else "esp32c3"

    def count(event, found, status=0):
        flags = "'-DEVENT={}' -DMPCER={} -DMPCMR={} -DMPCCR={}U".format(event, *found)
        elf = firmware.build(board, tmp_path / "test.elf", "tests/firmware/espressif.c",
                             flags=flags)
        shown = records(firmware.emulate(board, elf, 2, status=status))
        return next((each for record in shown if record.get("name") == "loop"
                     for each in counts(record).values()), None)
    return count


@pytest.mark.parametrize("event, found, each", [
    ("PMK_CYCLES", AFTER_RESET, 4002), ("PMK_INSTRUCTIONS", AFTER_RESET, 2001),
    (BRANCHES, AFTER_RESET, 1000), (STORES, AFTER_RESET, 0), ("PMK_CYCLES", FOR_ESP_IDF, 4002),
    ("PMK_CYCLES", (1, 1, NEAR_THE_TOP), 4002)])
def test_a_known_loop_is_exact_and_the_counter_is_left_as_found(loop, event, found, each):
    count = loop(event, found)
    assert (count["status"], count["min"], count["max"], count["samples"]) == ("ok", each, each, 50)


def test_the_cycles_that_esp_idf_needs_are_not_taken_for_another_event(loop):
    assert loop("PMK_INSTRUCTIONS", FOR_ESP_IDF, status=PMK_E_BUSY) is None


@pytest.mark.parametrize("event, found", [
    ("PMK_CYCLES", (1, 3, NEAR_THE_TOP)), (BRANCHES, (0x100, 3, 2**32 - 20_000))])
def test_a_shared_counter_that_saturates_is_suspect(loop, event, found):
    count = loop(event, found)
    assert count["status"] == "suspect" and re.search("COUNT_SAT|stopped", count["reason"])


def test_the_model_traps_the_standard_counters(tmp_path):
    source = tmp_path / "mcycle.c"
    source.write_text('int main(void) { __asm__ volatile("csrr zero, mcycle"); return 0; }')
    elf = firmware.build("esp32c3", tmp_path / "test.elf", source)
    assert "no such CSR" in run(BUILD / "unicorn_board", "esp32c3", elf, status=98).stderr
