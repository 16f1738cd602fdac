#include "measure/ring_source.h"

#include <string.h>

#include "image/elf.h"
#include "os/lib/clock.h"
#include "targets/image_check.h"

#define FIRST_POLL_NS (2 * PMK_NS_PER_MS)
#define LONGEST_POLL_NS (50 * PMK_NS_PER_MS)
/* Where each poll halts the core, which must get to run in between. */
#define SHORTEST_POLL_NS (PMK_NS_PER_MS / 4)

/* Compilers decorate the name of a static variable in a function, each in its own way. */
size_t ring_areas_in(const elf_file *elf, const char *symbol, const elf_symbol **found)
{
    size_t areas = 0;
    for (size_t index = 0; elf != NULL && index < elf->symbol_count; index++) {
        const elf_symbol *each = &elf->symbols[index];
        if (!each->is_code && each->size >= sizeof(pmk_ring) && each->address % 4 == 0 &&
            strstr(each->name, symbol) != NULL) {
            *found = each;
            areas++;
        }
    }
    return areas;
}

static int access_memory(void *user, uint64_t address, void *bytes, size_t size, bool write,
                         pmk_problem *problem)
{
    ring_source *self = user;
    target *on = self->base.on;
    if (write && !self->is_compared && elf_check_target(on->elf, on, problem) != 0)
        return -1;
    self->is_compared |= write;
    return on->scheme->memory(on, address, bytes, size, write, problem);
}

int ring_source_make(ring_source *self, target *on, const char *symbol, const char *macro,
                     ring_sink sink, pmk_problem *problem)
{
    const elf_symbol *area = NULL;
    if (on->scheme->memory == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the %s target cannot read firmware's memory: give a probe, as in --target "
                        "openocd:localhost:6666",
                        on->scheme->name);
    if (on->elf == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT, "give the firmware's file with --elf");
    if (elf_need_symbols(on->elf, problem) != 0)
        return -1;
    size_t areas = ring_areas_in(on->elf, symbol, &area);
    if (areas == 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "%s has no ring: add %s to the firmware",
                        on->elf->path, macro);
    if (areas > 1)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s has %zu rings, and a probe reads one: keep a single %s", on->elf->path,
                        areas, macro);
    self->base.poll_ns = FIRST_POLL_NS;
    self->probe = (ring_probe){.access = access_memory,
                               .user = self,
                               .address = area->address,
                               .size = area->size,
                               .cursor.sink = sink,
                               .mark = (uint32_t)(pmk_now_ns() >> 10) << 2 | 2};
    return 0;
}

static enum step failure(const pmk_problem *problem)
{
    return problem->blame == PMK_BAD_INPUT ? STEP_BROKEN : STEP_FAILED;
}

enum step ring_source_look(ring_source *self, pmk_problem *problem)
{
    target *on = self->base.on;
    int result = ring_probe_look(&self->probe, problem);
    if (result != RING_ABSENT)
        return result == 0 ? STEP_OK : failure(problem);
    /* Another file is the likelier cause, though a bootloader may have yet to copy this one. */
    pmk_problem mismatch;
    if (!self->is_compared && elf_check_target(on->elf, on, &mismatch) != 0)
        *problem = mismatch;
    else
        self->is_compared = true;
    self->base.poll_ns = self->probe.restarts > 0 ? FIRST_POLL_NS : LONGEST_POLL_NS;
    return STEP_PENDING;
}

/* The next poll should find the ring a quarter full. */
static void plan_poll(ring_source *self, uint32_t new_bytes)
{
    uint64_t now = pmk_now_ns();
    uint64_t longest = pmk_earliest(2 * self->base.poll_ns, LONGEST_POLL_NS);
    double quarters = 4.0 * new_bytes / ring_intact_bytes(&self->probe.view.header);
    double period = (double)(now - self->drained_ns);
    uint64_t wait = quarters * (double)longest > period ? (uint64_t)(period / quarters) : longest;
    self->base.poll_ns = quarters > 2 || wait < SHORTEST_POLL_NS ? SHORTEST_POLL_NS : wait;
    self->drained_ns = now;
}

enum step ring_source_drain(ring_source *self, pmk_problem *problem)
{
    plan_poll(self, self->probe.view.header.head - self->probe.cursor.tail);
    return ring_probe_drain(&self->probe, problem) == 0 ? STEP_OK : failure(problem);
}

/* A mark that stayed could keep the ring from ever freezing at an overrun. */
static void abandon(void *base)
{
    pmk_problem ignored;
    ((source *)base)->on->at_exit = NULL;
    if (((ring_source *)base)->probe.may_be_marked)
        (void)ring_source_stop(base, &ignored);
}

int ring_source_start(source *base, pmk_problem *problem)
{
    if (target_claim(base->on, problem) != 0)
        return -1;
    base->on->at_exit = abandon;
    base->on->exit_user = base;
    if (ring_source_look((ring_source *)base, problem) < STEP_OK) {
        abandon(base);
        return -1;
    }
    base->read_ns = pmk_now_ns();
    return 0;
}

int ring_source_stop(source *base, pmk_problem *problem)
{
    ring_probe *probe = &((ring_source *)base)->probe;
    base->on->at_exit = NULL;
    if (target_enter(base->on, problem) != 0)
        return -1;
    if (ring_probe_leave(probe, problem) == 0)
        return 0;
    /* Entering anew makes a lost connection again. */
    (void)target_leave(base->on, problem);
    return target_enter(base->on, problem) == 0 ? ring_probe_leave(probe, problem) : -1;
}

void ring_source_release(source *base)
{
    ring_view_free(&((ring_source *)base)->probe.view);
}
