/* The command's side of the live area: see core/live_area.h. */
#include "measure/firmware.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/live_area.h"
#include "image/elf.h"
#include "measure/live_answer.h"
#include "os/lib/clock.h"
#include "results/reader.h"
#include "targets/image_check.h"
#include "util/bytes.h"

enum {
    HEADER_BYTES = 4 * PMK_LIVE_HEADER_WORDS,
    MOST_TEXT_BYTES = 1 << 24
};

typedef struct area {
    uint64_t address, size;
    uint32_t request; /* the last one written, or 0 */
    bool asked, answered;
    bool garbled; /* the last answer did not add up */
    record_list records;
} area;

typedef struct live {
    source base;
    elf_file *elf;
    area *areas;
    size_t area_count;
    uint32_t request;
    unsigned restarts;
    bool compared; /* the file with the target's memory */
} live;

/* Compilers decorate the name of a static variable in a function, each in its own way. */
static bool is_area(const elf_symbol *symbol)
{
    return !symbol->is_code && symbol->size >= HEADER_BYTES && symbol->address % 4 == 0 &&
           strstr(symbol->name, PMK_LIVE_SYMBOL) != NULL;
}

static int keep(void *user, record *found, pmk_problem *problem)
{
    (void)problem;
    record_list_take(user, found);
    return 0;
}

static int read_header(target *on, const area *place, uint32_t *header, pmk_problem *problem)
{
    uint8_t bytes[HEADER_BYTES];
    if (on->scheme->memory(on, place->address, bytes, sizeof bytes, false, problem) != 0)
        return -1;
    for (size_t index = 0; index < PMK_LIVE_HEADER_WORDS; index++)
        header[index] = (uint32_t)number_from_bytes(bytes + 4 * index, 4, false);
    return 0;
}

static int ask(live *self, target *on, area *place, const uint32_t *header, pmk_problem *problem)
{
    uint8_t bytes[4];
    do
        self->request++;
    while (self->request == 0 || self->request == header[PMK_LIVE_ANSWER]);
    number_to_bytes(bytes, sizeof bytes, false, self->request);
    place->asked = false;
    place->request = 0;
    if (on->scheme->memory(on, place->address + sizeof bytes * PMK_LIVE_REQUEST, bytes,
                           sizeof bytes, true, problem) != 0)
        return -1;
    place->asked = true;
    place->request = self->request;
    return 0;
}

static bool is_text(const uint32_t *header)
{
    return header[PMK_LIVE_VERSION_WORD] == PMK_LIVE_TEXT_VERSION;
}

static int accept_answer(area *place, const uint32_t *header, const char *text, size_t length,
                         pmk_problem *problem)
{
    static const char prefix[] = "pmukit: ";
    uint32_t needed = header[PMK_LIVE_LENGTH];
    if (needed > length) /* with a margin, since counts gain digits */
        return pmk_fail(problem, PMK_FAILED,
                        "the firmware's results take %" PRIu32 " bytes, and it has room for %zu: "
                        "write PMK_LIVE(set, %" PRIu64 ") or more",
                        needed, length, ((uint64_t)needed + needed / 2 + 255) / 256 * 256);
    if (is_text(header) && header[PMK_LIVE_FAILED] != 0) {
        text += strncmp(text, prefix, sizeof prefix - 1) == 0 ? sizeof prefix - 1 : 0;
        return pmk_fail(problem, PMK_FAILED, "the firmware's set is not open: %.*s",
                        (int)strcspn(text, "\n"), text);
    }
    buffer records = {0};
    int result = 0;
    if (is_text(header))
        buffer_add(&records, text, length);
    else
        result = live_answer_format(text, length, &records, problem);
    record_list_free(&place->records);
    if (result == 0)
        result = read_record_text("the firmware's live area", records.text, records.length, keep,
                                  NULL, &place->records, problem);
    buffer_free(&records);
    place->answered = result == 0;
    return result;
}

/* An answer that does not add up is asked for again. */
static int fetch(live *self, target *on, area *place, const uint32_t *header, pmk_problem *problem)
{
    uint32_t room = header[PMK_LIVE_ROOM];
    size_t length = header[PMK_LIVE_LENGTH] < room ? header[PMK_LIVE_LENGTH] : room;
    size_t start = HEADER_BYTES + (is_text(header) ? 0 : 4 * PMK_LIVE_WORKING_WORDS);
    uint32_t checksum = place->request;
    if (start + length > place->size || length > MOST_TEXT_BYTES)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the target's live area is larger than the one in %s: give the file that "
                        "the target runs",
                        self->elf->path);
    char *text = allocate(length + 1, 1);
    int result = on->scheme->memory(on, place->address + start, text, length, false, problem);
    for (size_t index = 0; index < length; index++)
        checksum = pmk_live_mix(checksum, (uint8_t)text[index]);
    place->asked = false;
    place->garbled = result == 0 && checksum != header[PMK_LIVE_CHECKSUM];
    if (place->garbled)
        result = ask(self, on, place, header, problem);
    else if (result == 0)
        result = accept_answer(place, header, text, length, problem);
    free(text);
    return result;
}

/* Nothing is written until the magic number shows that the area is where the file says. */
static int await_magic(live *self, target *on, const area *place, pmk_problem *problem)
{
    if (!self->compared && elf_check_target(self->elf, on, problem) != 0 &&
        problem->blame == PMK_BAD_INPUT)
        return 0; /* a bootloader may have yet to copy the firmware */
    self->compared = true;
    pmk_describe(problem, PMK_FAILED,
                 "the firmware has not set up its live area at 0x%" PRIx64
                 ": check that it runs %s "
                 "and reaches PMK_LIVE, and that no data cache covers the area",
                 place->address, self->elf->path);
    return 0;
}

/* Moves the exchange on by one step. While it is not over, `problem` says what is awaited. */
static int advance(live *self, target *on, area *place, pmk_problem *problem)
{
    uint32_t header[PMK_LIVE_HEADER_WORDS];
    if (read_header(on, place, header, problem) != 0)
        return -1;
    bool ready = header[PMK_LIVE_MAGIC_WORD] == PMK_LIVE_MAGIC;
    if (place->request != 0 && (!ready || header[PMK_LIVE_REQUEST] == 0)) {
        self->restarts++;
        self->compared = false;
        place->request = 0;
    }
    if (!ready)
        return await_magic(self, on, place, problem);
    if (header[PMK_LIVE_VERSION_WORD] != PMK_LIVE_VERSION && !is_text(header))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the firmware's live area is of version %" PRIu32 ", and this pmukit reads "
                        "up to version %u: use the pmukit that the firmware was built with",
                        header[PMK_LIVE_VERSION_WORD], PMK_LIVE_VERSION);
    int result = 0;
    if (!place->asked || place->request == 0 || header[PMK_LIVE_REQUEST] != place->request)
        result = ask(self, on, place, header, problem);
    else if (header[PMK_LIVE_ANSWER] == place->request)
        result = fetch(self, on, place, header, problem);
    if (result == 0)
        pmk_describe(problem, PMK_FAILED, "%s",
                     place->garbled
                         ? "the firmware's answers arrive garbled: put the live area where no data "
                           "cache covers it, with PMK_LIVE_PLACEMENT"
                         : "the firmware has not answered: check that it runs and still reaches "
                           "PMK_LIVE, and that no data cache covers the live area");
    return result;
}

static enum step advance_all(live *self, target *on, pmk_problem *problem)
{
    enum step step = STEP_OK;
    for (area *place = self->areas; place != PMK_END(self->areas, self->area_count); place++) {
        pmk_problem awaited;
        int result = place->answered ? 0 : advance(self, on, place, &awaited);
        if (place->answered)
            continue;
        *problem = awaited;
        if (result != 0)
            return problem->blame == PMK_BAD_INPUT ? STEP_BROKEN : STEP_FAILED;
        step = STEP_PENDING;
    }
    return step;
}

/* The firmware's counters see what pmukit runs on the core. Passes that are all alike show that
 * none was hit. */
static void doubt_intrusion(record *read)
{
    for (count *each = read->counts; each != PMK_END(read->counts, read->count_count); each++) {
        const pmk_count *numbers = &each->numbers;
        if (!each->has_extremes || numbers->samples < 2 || numbers->min != numbers->max)
            count_degrade(each, PMK_SUSPECT, reason_code(WHY(INJECTED_INSTRUCTIONS)));
        each->whole_status = PMK_SUSPECT;
    }
}

static enum step read_records(source *base, enum ending ending, pmk_problem *problem)
{
    live *self = (live *)base;
    enum step step = advance_all(self, base->on, problem);
    (void)ending;
    if (step != STEP_OK)
        return step;
    record_list_free(&base->records);
    for (area *place = self->areas; place != PMK_END(self->areas, self->area_count); place++) {
        for (size_t index = 0; index < place->records.count; index++)
            record_list_take(&base->records, &place->records.items[index]);
        record_list_free(&place->records);
        place->answered = false;
    }
    for (size_t index = 0; base->on->injected && index < base->records.count; index++)
        doubt_intrusion(&base->records.items[index]);
    return STEP_OK;
}

static void release(source *base)
{
    live *self = (live *)base;
    for (size_t index = 0; index < self->area_count; index++)
        record_list_free(&self->areas[index].records);
    elf_close(self->elf);
    free(self->areas);
}

static int find_areas(live *self, const target_options *options, pmk_problem *problem)
{
    self->elf = elf_open_at(options->elf, options->elf_offset, problem);
    if (self->elf == NULL || elf_need_symbols(self->elf, problem) != 0)
        return -1;
    for (size_t index = 0; index < self->elf->symbol_count; index++) {
        const elf_symbol *symbol = &self->elf->symbols[index];
        if (!is_area(symbol))
            continue;
        self->areas = reallocate(self->areas, self->area_count + 1, sizeof *self->areas);
        self->areas[self->area_count++] = (area){.address = symbol->address, .size = symbol->size};
    }
    return 0;
}

int firmware_source(source **made, const target_options *options, pmk_problem *problem)
{
    static const source_type type = {
        .read = read_records, .release = release, .awaited = "the firmware to reach PMK_LIVE"};
    live *self = allocate(1, sizeof *self);
    int result = options->elf != NULL ? find_areas(self, options, problem) : 0;
    self->base.type = &type;
    /* Unlike any that an earlier run has left there. */
    self->request = (uint32_t)(pmk_now_ns() >> 10);
    *made = self->area_count > 0 ? &self->base : NULL;
    if (*made == NULL) {
        release(&self->base);
        free(self);
    }
    return result;
}

unsigned firmware_restarts(const source *firmware)
{
    return ((const live *)firmware)->restarts;
}
