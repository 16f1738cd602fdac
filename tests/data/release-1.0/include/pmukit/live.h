/* Results with no UART: `pmukit stat --elf` and `pmukit top --elf` read them through a debug probe
 * while the firmware runs. The conventions are pmukit.h's. */
#ifndef PMUKIT_LIVE_H
#define PMUKIT_LIVE_H

#include "pmukit.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Define this first to put the area where a probe sees what the core wrote: in memory that no data
 * cache covers. For example, __attribute__((section(".dtcm"))). It need not be initialised. */
#ifndef PMK_LIVE_PLACEMENT
#define PMK_LIVE_PLACEMENT
#endif

/* One line for the main loop, the idle hook or a periodic task; one such line per set:
 *
 *     PMK_LIVE(set, 4096);
 *
 * `bytes` is a constant: the room for the text of pmk_report_records(). The command says how much
 * is needed if that is too little. It finds the area by its name in the ELF file. */
#define PMK_LIVE(set, bytes)                                                                       \
    do {                                                                                           \
        static uint32_t pmk_live_area[8 + ((bytes) + 3) / 4] PMK_LIVE_PLACEMENT;                   \
        (void)pmk_publish(set, pmk_live_area, sizeof pmk_live_area);                               \
    } while (0)

/* What PMK_LIVE() calls. Takes a few instructions, unless the command has asked since the last
 * call: then it writes the set's records into the area, which takes as long as
 * pmk_report_records(). Calls on one area must not interrupt each other. [interrupt] */
PMK_API int pmk_publish(pmk_set *set, uint32_t *area, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
