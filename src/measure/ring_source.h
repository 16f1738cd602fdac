/* What the sources that read a ring in the firmware's RAM have in common. */
#ifndef PMK_MEASURE_RING_SOURCE_H
#define PMK_MEASURE_RING_SOURCE_H

#include "measure/source.h"
#include "ring/probe.h"

/* The first member of such a source. */
typedef struct ring_source {
    source base;
    ring_probe probe;
    bool is_compared; /* the ELF file with the target's memory, since the last restart */
    uint64_t drained_ns;
} ring_source;

/* How many variables of the file have `symbol` in their name; *found is one of them. */
size_t ring_areas_in(const elf_file *elf, const char *symbol, const elf_symbol **found);

/* Sets up a zeroed source for the one such area of on->elf, which `macro` defines. */
int ring_source_make(ring_source *self, target *on, const char *symbol, const char *macro,
                     ring_sink sink, pmk_problem *problem);

/* The steps of ring/probe.h. A look is pending until the firmware has set the ring up. A drain also
 * chooses when to poll next. */
enum step ring_source_look(ring_source *self, pmk_problem *problem);
enum step ring_source_drain(ring_source *self, pmk_problem *problem);

/* For a source_type. */
int ring_source_start(source *base, pmk_problem *problem);
int ring_source_stop(source *base, pmk_problem *problem);
void ring_source_release(source *base);

#endif
