/* The area in firmware's RAM through which the command asks for records, and gets them.
 *
 * The command writes a new number to REQUEST. The firmware writes the text and then copies that
 * number to ANSWER, and touches nothing until the next request, so a probe may be as slow as it
 * likes. The checksum catches what a cache, a reset or a second reader does to that. */
#ifndef PMK_CORE_LIVE_AREA_H
#define PMK_CORE_LIVE_AREA_H

#include "port/port.h"

#define PMK_LIVE_SYMBOL "pmk_live_area"
#define PMK_LIVE_MAGIC 0x6C6B6D70U /* "pmkl" */
#define PMK_LIVE_VERSION 1U

/* 32-bit words, little-endian on every core. The first two stay in all versions. */
enum {
    PMK_LIVE_MAGIC_WORD,
    PMK_LIVE_VERSION_WORD,
    PMK_LIVE_REQUEST,
    PMK_LIVE_ANSWER,
    PMK_LIVE_ROOM,     /* bytes after the header */
    PMK_LIVE_LENGTH,   /* of the whole text, even if that is more than the room */
    PMK_LIVE_FAILED,   /* 1 if the text is an error's sentence instead of records */
    PMK_LIVE_CHECKSUM, /* of the text that fitted, seeded with the request */
    PMK_LIVE_HEADER_WORDS
};

/* One step of FNV-1a. */
static inline uint32_t pmk_live_mix(uint32_t sum, uint8_t byte)
{
    return (sum ^ byte) * 16777619U;
}

#endif
