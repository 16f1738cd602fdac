/* A chip with no hardware behind it: a target whose units are reached by the recorder, with their
 * register maps. */
#ifndef PMK_OFFLINE_CHIP_H
#define PMK_OFFLINE_CHIP_H

#include "offline/recorder.h"
#include "registers/map.h"
#include "targets/target.h"

typedef struct offline_chip {
    target *on;
    recorder log;
    bool has_two_widths; /* the core runs 32-bit and 64-bit code, whose registers differ */
    register_map *maps;  /* one for each unit, in order */
    size_t map_count;
} offline_chip;

/* Opens --chip and the --pmu units. `bits` is 32, 64, or 0 for the core's widest. It must not move;
 * close it after a failure too. */
int offline_open(offline_chip *made, const target_options *options, uint64_t bits,
                 pmk_problem *problem);
void offline_close(offline_chip *gone);

const register_map *offline_map(const offline_chip *in, const pmk_unit *unit);

#endif
