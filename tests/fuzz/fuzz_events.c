/* An event list, resolved on every chip. Whatever is accepted must mean the same by its id. */
#include <stdlib.h>
#include <string.h>

#include "catalogue/chip.h"
#include "util/util.h"

static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];

static void check_id(const pmk_slot *slot)
{
    char id[512];
    pmk_buffer buffer;
    pmk_spec_reader reader;
    pmk_spec spec;
    pmk_request again = {0};
    int error;
    pmk_write_event_id(pmk_buffer_start(&buffer, id, sizeof id), slot);
    pmk_spec_reader_start(&reader, id);
    if (buffer.writer.failed || pmk_next_spec(&reader, &spec) != 1)
        abort();
    (void)pmk_resolve(slot->unit, &spec, &again, &error);
    if (error != 0 || again.code != slot->request.code || again.modes != slot->request.modes ||
        memcmp(again.qualifiers, slot->request.qualifiers, sizeof again.qualifiers) != 0)
        abort();
}

static void resolve_on(const pmk_chip_names *chip, const char *list)
{
    pmk_set set = {0};
    pmk_spec_reader reader;
    pmk_spec spec;
    pmk_context_make(&set.context, NULL, (pmk_arena){context_memory, PMK_LENGTH(context_memory)});
    for (size_t index = 0; index < PMK_CHIP_UNITS && chip->units[index].kind != NULL; index++) {
        pmk_unit *unit = pmk_context_append(set.context, chip->units[index].kind->type);
        unit->kind = chip->units[index].kind;
        unit->name = chip->units[index].name;
    }
    pmk_spec_reader_start(&reader, list);
    while (pmk_next_spec(&reader, &spec) == 1) {
        pmk_slot slot = {.set = &set};
        if (pmk_resolve_slot(&slot, &spec) == 0 && slot.dead == 0)
            check_id(&slot);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t chips = 0;
    if (size == 0)
        return 0;
    while (pmk_chips[chips] != NULL)
        chips++;
    char *list = copy_text((const char *)data + 1, size - 1);
    resolve_on(pmk_chips[chips > 0 ? data[0] % chips : 0], list);
    free(list);
    return 0;
}
