/* The target mem:PATH. */
#include "targets/mem/target.h"

#include <inttypes.h>
#include <stdlib.h>

#include "os/destination.h"
#include "os/mapping.h"
#include "targets/mem/kernel.h"
#include "targets/register_meter.h"

static int attach(target *self, const char *path, pmk_problem *problem)
{
    const target_options *options = self->options;
    mem_link *link = self->link = allocate(1, sizeof *link);
    link->path = copy_string(path);
    if (*path == '\0')
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--target mem needs a path, as in mem:/dev/mem or mem:/dev/uio0");
    if (protect_input(path, problem) != 0)
        return -1;
    if (self->chip != NULL && target_add_chip(self, NULL, false, problem) != 0)
        return -1;
    if (link->mem == NULL && options->pmus.count == 0)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--target mem reaches memory-mapped units only: add one, as in --pmu "
                        "dmc620@0x10008c000");
    return 0;
}

static int open_link(target *self, pmk_problem *problem)
{
    mem_link *link = self->link;
    if (link->mem != NULL)
        return 0;
    link->mem = mem_open(link->path, &self->fault, problem);
    if (link->mem == NULL)
        return -1;
    char *physical = physical_memory_path();
    link->physical |= mem_is_at(link->mem, physical);
    free(physical);
    return 0;
}

/* A driver's probe only reads. Running it now names the unit at fault, and covers a unit that no
 * event turns out to use. */
static int check_identity(const target *self, pmk_unit *unit, pmk_problem *problem)
{
    const mem_link *link = self->link;
    int verdict = unit->type->driver->probe(unit);
    if (unit->fault != 0) {
        *problem = self->fault;
        return -1;
    }
    if (verdict != PMK_WHY(IDENTITY))
        return 0;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "the registers at 0x%" PRIx64 " in %s are not the %s's, and were left "
                    "untouched: check the address",
                    unit->base, link->path, unit->kind->title);
}

int mem_map_unit(target *self, pmk_unit *unit, uint64_t address, pmk_problem *problem)
{
    const mem_link *link = self->link;
    uint64_t within = address % page_size();
    mem_place place = {address - within, within};
    unit->base = address;
    if (open_link(self, problem) != 0 ||
        (link->physical ? check_unowned(unit, problem)
                        : find_in_uio(link->path, unit, &place, problem)) < 0 ||
        mem_map(link->mem, unit, place, problem) != 0)
        return -1;
    target_add_name(self, format_string("%s@%" PRIx64, link->path, unit->base));
    return check_identity(self, unit, problem);
}

int mem_detach(target *self, pmk_problem *problem)
{
    mem_link *link = self->link;
    (void)problem;
    mem_close(link->mem);
    free(link->path);
    free(link);
    return 0;
}

const target_scheme mem_scheme = {.name = "mem",
                                  .maps_units = true,
                                  .attach = attach,
                                  .counters = &register_counters,
                                  .map_unit = mem_map_unit,
                                  .detach = mem_detach};
