/* The firmware's side of the live area. */
#include "core/live_area.h"
#include "pmukit/live.h"

typedef struct filling {
    volatile uint8_t *text;
    uint32_t room, length, checksum;
} filling;

/* To or from little-endian. */
static uint32_t little(uint32_t word)
{
#if PMK_BIG_ENDIAN
    return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
#else
    return word;
#endif
}

/* Goes on counting past the end, so that the command can say how much room is needed. */
static int fill(void *user, const char *text, size_t length)
{
    filling *area = user;
    for (; length > 0; length--, text++, area->length++) {
        if (area->length < area->room) {
            area->text[area->length] = (uint8_t)*text;
            area->checksum = pmk_live_mix(area->checksum, (uint8_t)*text);
        }
    }
    return 0;
}

static PMK_NOINLINE int answer(pmk_set *set, volatile uint32_t *header, size_t bytes)
{
    uint32_t request = header[PMK_LIVE_REQUEST];
    filling area;
    area.text = (volatile uint8_t *)(header + PMK_LIVE_HEADER_WORDS);
    area.room = (uint32_t)(bytes - PMK_LIVE_HEADER_WORDS * sizeof *header);
    area.length = 0;
    area.checksum = little(request);
    int error = pmk_report_records(set, fill, &area);
    header[PMK_LIVE_VERSION_WORD] = little(PMK_LIVE_VERSION);
    header[PMK_LIVE_ROOM] = little(area.room);
    header[PMK_LIVE_LENGTH] = little(area.length);
    header[PMK_LIVE_FAILED] = little(error != 0);
    header[PMK_LIVE_CHECKSUM] = little(area.checksum);
    PMK_DEVICE_BARRIER();
    header[PMK_LIVE_ANSWER] = request;
    return error;
}

int pmk_publish(pmk_set *set, uint32_t *area, size_t bytes)
{
    volatile uint32_t *header = area;
    if (area == NULL || bytes < PMK_LIVE_HEADER_WORDS * sizeof *header)
        return PMK_E_ARGUMENT;
    if (header[PMK_LIVE_MAGIC_WORD] != little(PMK_LIVE_MAGIC)) {
        header[PMK_LIVE_VERSION_WORD] = little(PMK_LIVE_VERSION);
        header[PMK_LIVE_REQUEST] = 0;
        header[PMK_LIVE_ANSWER] = 0;
        PMK_DEVICE_BARRIER();
        header[PMK_LIVE_MAGIC_WORD] = little(PMK_LIVE_MAGIC);
    }
    return header[PMK_LIVE_REQUEST] == header[PMK_LIVE_ANSWER] ? 0 : answer(set, header, bytes);
}
