/* A program with no library (LEVEL 0), with constants and a region (1), and with names and records
 * too (2). The differences in size are what the library adds. */
#include <pmukit/pmukit.h>

#include "boards/board.h"

int main(void)
{
#if LEVEL > 0
    static uint64_t memory[PMK_SET_WORDS(2, 1)];
    pmk_set *set;
    pmk_region *region;
    pmk_count counts[2];
#if LEVEL == 1
    static const uint32_t events[] = {PMK_CYCLES, PMK_INSTRUCTIONS};
    pmk_open_codes(&set, NULL, events, 2, memory, sizeof memory);
#else
    pmk_open(&set, NULL, "cycles,instructions", memory, sizeof memory);
#endif
    pmk_region_add(&region, set, "work");
    pmk_begin(region);
    pmk_end(region);
    if (pmk_region_read(region, counts, 2) != 0 || counts[1].status != PMK_OK)
        return 1;
#endif
#if LEVEL == 2
    pmk_report_records(set, board_write, NULL);
#endif
    return board_write(NULL, "\n", 1);
}
