"""An ESP32-C3's own counter, on Unicorn with a model that traps on the standard ones."""
import pytest

from support import BUILD, counts, firmware, records, run

AFTER_RESET, FOR_ESP_IDF = (0, 3, 0), (1, 1, 0)
NEAR_THE_TOP = 2**32 - 150_000
PMK_E_BUSY = 5


def loop(event, found, tmp_path, status=0):
    flags = "'-DEVENT=\"{}\"' -DMPCER={} -DMPCMR={} -DMPCCR={}U".format(event, *found)
    elf = firmware.build("esp32c3", tmp_path / "test.elf", "tests/firmware/espressif.c",
                         flags=flags)
    shown = records(firmware.emulate("esp32c3", elf, 2, status=status))
    return next((counts(record)[event] for record in shown if record.get("name") == "loop"), None)


@pytest.mark.parametrize("event, found, each", [
    ("cycles", AFTER_RESET, 4002), ("instructions", AFTER_RESET, 2001),
    ("BRANCH", AFTER_RESET, 1000), ("STORE", AFTER_RESET, 0), ("cycles", FOR_ESP_IDF, 4002),
    ("cycles", (1, 1, NEAR_THE_TOP), 4002)])
def test_a_known_loop_is_exact_and_the_counter_is_left_as_found(event, found, each, tmp_path):
    count = loop(event, found, tmp_path)
    assert (count["status"], count["min"], count["max"], count["samples"]) == ("ok", each, each, 50)


def test_the_cycles_that_esp_idf_needs_are_not_taken_for_another_event(tmp_path):
    assert loop("instructions", FOR_ESP_IDF, tmp_path, status=PMK_E_BUSY) is None


def test_a_shared_counter_that_saturates_is_suspect(tmp_path):
    count = loop("cycles", (1, 3, NEAR_THE_TOP), tmp_path)
    assert count["status"] == "suspect" and "COUNT_SAT" in count["reason"]


def test_the_model_traps_the_standard_counters(tmp_path):
    source = tmp_path / "mcycle.c"
    source.write_text('int main(void) { __asm__ volatile("csrr zero, mcycle"); return 0; }')
    elf = firmware.build("esp32c3", tmp_path / "test.elf", source)
    assert "no such CSR" in run(BUILD / "unicorn_board", "esp32c3", elf, status=98).stderr
