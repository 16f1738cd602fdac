/* The area in firmware's RAM through which the command asks for results, and gets them.
 *
 * The command writes a new number to REQUEST. The firmware writes its answer and then copies that
 * number to ANSWER, and touches nothing until the next request, so a probe may be as slow as it
 * likes. The checksum catches what a cache, a reset or a second reader does to that.
 *
 * In version 1 the answer follows the header, and is the text of pmk_report_records().
 *
 * In version 2 it follows the firmware's working space, and is numbers and texts. A number takes 7
 * bits a byte, lowest first, with the top bit set in all bytes but the last. A text is its length
 * plus one, or 0 for none, and then its bytes. A reason is its code, negated. In this order:
 *
 *   PMK_REASON_UNAVAILABLE_AFTER, PMK_REASON_SUSPECT_AFTER, as each class of reasons may grow
 *   the set's failure; after one, only the text of the event at fault
 *   chip, build (texts); cpu + 1, emulated, cycles_hz, whether the core was slower, events
 *   for each event: label, pmu, name (texts); whether the pmu is an added one, code, modes, the
 *       counters that it is tied to; a text and a number for each qualifier, and then no text
 *   any of these items, each after its pmk_live_item:
 *     an account's name, and for each event its status, reason, the six figures of a pmk_count and,
 *         if it is watched and available, each pmk_watch_figure with its value
 *     the clock's rate, and a pmk_load_stats but for `windows` */
#ifndef PMK_CORE_LIVE_AREA_H
#define PMK_CORE_LIVE_AREA_H

#include "port/port.h"

#define PMK_LIVE_SYMBOL "pmk_live_area"
#define PMK_LIVE_MAGIC 0x6C6B6D70U /* "pmkl" */
#define PMK_LIVE_TEXT_VERSION 1U
#define PMK_LIVE_VERSION 2U

/* 32-bit words, little-endian on every core. The first two stay in all versions. */
enum {
    PMK_LIVE_MAGIC_WORD,
    PMK_LIVE_VERSION_WORD,
    PMK_LIVE_REQUEST,
    PMK_LIVE_ANSWER,
    PMK_LIVE_ROOM,     /* bytes for the answer */
    PMK_LIVE_LENGTH,   /* of the whole answer, even if that is more than the room */
    PMK_LIVE_FAILED,   /* in version 1: 1 if the text is an error's sentence instead of records */
    PMK_LIVE_CHECKSUM, /* of what fitted, seeded with the request */
    PMK_LIVE_HEADER_WORDS,
    PMK_LIVE_WORKING_WORDS = 16
};

enum pmk_live_item {
    PMK_LIVE_END,
    PMK_LIVE_LOAD,
    PMK_LIVE_TOTALS,
    PMK_LIVE_WATCHED_REGION,
    PMK_LIVE_REGION, /* from here, as in pmk_account_kind */
    PMK_LIVE_TASK,
    PMK_LIVE_INTERRUPT
};

/* One step of FNV-1a. */
static inline uint32_t pmk_live_mix(uint32_t sum, uint8_t byte)
{
    return (sum ^ byte) * 16777619U;
}

#endif
