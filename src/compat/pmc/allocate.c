/* From an event specifier to a row, and to the sets that count for it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "compat/pmc/library.h"
#include "core/follow.h"
#include "drivers/dmc620.h"
#include "os/lib/clock.h"
#include "os/lib/worker.h"

#define LOG_FLAGS (PMC_F_LOG_PROCCSW | PMC_F_LOG_PROCEXIT)
#define KNOWN_FLAGS (PMC_F_DESCENDANTS | LOG_FLAGS | PMC_F_CALLCHAIN | PMC_F_USERCALLCHAIN)

/* Stands in for hwpmc's overflow interrupt: reads mapped units before a counter can wrap. */
static unsigned poll_units(void)
{
    uint64_t wait_us = UINT32_MAX;
    (void)pmk_pmc_enter();
    pmk_context *context = pmk_pmc.context;
    (void)pmk_poll(context);
    for (const pmk_set *set = context->sets; set != NULL; set = set->next) {
        uint64_t clock_hz = context->config.clock_hz;
        uint64_t ticks = pmk_safe_ticks(set) / 4;
        uint64_t safe_us =
            pmk_rescale(ticks < clock_hz ? ticks : clock_hz, clock_hz, PMK_US_PER_SECOND, true);
        wait_us = safe_us < wait_us ? safe_us : wait_us;
    }
    (void)pmk_pmc_leave(0);
    return (unsigned)wait_us;
}

static pmk_worker poller = PMK_WORKER(poll_units);

void pmk_pmc_forget_inherited(void)
{
    /* Closing would stop the parent's counters, so they are only kept out of reach. */
    static pmc_counter *inherited;
    pmk_context *context = pmk_pmc.context;
    while (pmk_pmc.counters != NULL) {
        pmc_counter *counter = pmk_pmc.counters;
        pmk_pmc.counters = counter->next;
        counter->next = inherited;
        inherited = counter;
    }
    for (pmk_unit *unit = context != NULL ? context->units : NULL; unit; unit = unit->next) {
        context->sets = NULL;
        unit->claimed = 0;
        unit->acquired = false;
    }
    poller = (pmk_worker)PMK_WORKER(poll_units);
}

static int open_on_unit(const pmc_counter *counter, pmc_source *source)
{
    pmk_set *set;
    int error = pmk_set_make(&set, pmk_pmc.context, source->memory, sizeof source->memory);
    pmk_slot *slot = error == 0 ? pmk_set_append(set) : NULL;
    if (slot == NULL)
        return pmk_pmc_fail(ENOMEM, "%s", pmk_strerror(PMK_E_STORAGE));
    slot->unit = counter->unit;
    (void)pmk_resolve(slot->unit, &counter->spec, &slot->request, &error);
    if (error == 0 && (error = pmk_set_start(set)) == 0) {
        source->set = set;
        error = (int)slot->dead;
    }
    if (error != 0)
        return pmk_pmc_fail(error == PMK_WHY(NO_FILTER) ? EOPNOTSUPP : EINVAL, "%s: %s",
                            slot->unit->name, pmk_strerror(error));
    error = pmk_worker_start(&poller, "pmc", 0);
    return error == 0 ? 0 : pmk_pmc_fail(error, "cannot start the thread that watches for wraps");
}

void pmk_pmc_read_beside_clock(pmc_source *source, pmk_count *count)
{
    enum {
        MOST_WAITS = 20 /* of a millisecond each */
    };
    uint64_t memory[PMK_SET_WORDS(1, 0)];
    pmk_unit *unit = source->set->slots->unit;
    pmk_set *cycles;
    pmk_slot *slot = NULL;
    if (unit->type->driver == &pmk_dmc620_driver &&
        pmk_set_make(&cycles, unit->context, memory, sizeof memory) == 0)
        slot = pmk_set_append(cycles);
    if (slot == NULL)
        return;
    slot->unit = unit;
    slot->request.code = DMC620_CYCLE_COUNT;
    slot->request.counters = DMC620_CLKDIV2_COUNTERS;
    if (pmk_set_start(cycles) != 0)
        return;
    for (int waits = 0; count->reason == PMK_WHY(UNPROVEN) && waits < MOST_WAITS; waits++) {
        pmk_sleep_ns(PMK_NS_PER_MS);
        (void)pmk_read(source->set, count, 1);
    }
    (void)pmk_close(cycles);
}

int pmk_pmc_open_source(pmc_counter *counter, pid_t process)
{
    pmc_source *source = calloc(1, sizeof *source);
    if (source == NULL)
        return pmk_pmc_fail(ENOMEM, "out of memory");
    source->process = process;
    source->next = counter->sources;
    counter->sources = source;
    int error = counter->unit != NULL ? open_on_unit(counter, source)
                                      : pmk_pmc_open_on_kernel(counter, source);
    if (error != 0)
        pmk_pmc_close_source(&counter->sources);
    else
        (void)pmk_stop(source->set);
    return error;
}

void pmk_pmc_close_source(pmc_source **link)
{
    pmc_source *source = *link;
    *link = source->next;
    (void)pmk_close(source->set);
    free(source);
}

void pmk_pmc_free_counter(pmc_counter *counter)
{
    while (counter->sources != NULL)
        pmk_pmc_close_source(&counter->sources);
    free(counter);
}

/* Takes libpmc's usr and os out of the text, and returns their modes. */
static uint8_t take_modes(char *text)
{
    uint8_t modes = 0;
    for (char *comma = strchr(text, ','); comma != NULL;) {
        size_t length = strcspn(comma + 1, ",");
        uint8_t mode = length == 3 && strncasecmp(comma + 1, "usr", 3) == 0  ? PMK_MODE_USER
                       : length == 2 && strncasecmp(comma + 1, "os", 2) == 0 ? PMK_MODE_KERNEL
                                                                             : 0;
        if (mode != 0)
            memmove(comma, comma + 1 + length, strlen(comma + 1 + length) + 1);
        comma = strchr(comma + (mode == 0), ',');
        modes |= mode;
    }
    return modes;
}

static int parse(pmc_counter *counter, const char *text)
{
    pmk_spec_reader reader;
    pmk_spec second;
    if (strlen(text) >= sizeof counter->text)
        return pmk_pmc_fail(EINVAL, "the specifier is over %d characters", PMC_SPEC_SIZE - 1);
    memcpy(counter->text, text, strlen(text) + 1);
    for (char *at = counter->text; *at != '\0' && *at != ','; at++) {
        if (*at == ' ')
            *at = '_';
    }
    uint8_t modes = take_modes(counter->text);
    pmk_spec_reader_start(&reader, counter->text);
    if (pmk_next_spec(&reader, &counter->spec) != 1 || pmk_next_spec(&reader, &second) != 0 ||
        counter->spec.group != 0)
        return pmk_pmc_fail(EINVAL, "'%s' is not one event with known qualifiers", text);
    counter->spec.modes |= modes;
    return 0;
}

static int classify(pmc_counter *counter)
{
    const pmk_spec *spec = &counter->spec;
    pmk_unit any_dmc620 = {.type = pmk_dmc620()->type, .kind = pmk_dmc620()};
    pmk_spec bare = {.name = spec->name};
    pmk_request request = {0};
    int error;
    (void)pmk_resolve(&any_dmc620, &bare, &request, &error);
    counter->whole_system = true;
    if (error == 0 && request.counters != 0) {
        counter->class = request.counters == DMC620_CLK_COUNTERS ? PMC_CLASS_DMC620_PMU_C
                                                                 : PMC_CLASS_DMC620_PMU_CD2;
        return spec->modes == 0 ? 0 : pmk_pmc_fail(EINVAL, "a DMC-620 takes neither usr nor os");
    }
    for (pmk_unit *unit = pmk_pmc.context ? pmk_pmc.context->units : NULL; unit;
         unit = unit->next) {
        if (unit->kind == NULL || unit->kind->resolve != NULL)
            continue;
        enum pmk_fit fit = pmk_resolve(unit, spec, &request, &error);
        if (fit == PMK_FIT_NAME || (fit != PMK_FIT_NONE && spec->unit.length != 0)) {
            counter->class = PMC_CLASS_OTHER;
            counter->unit = unit;
            return 0;
        }
    }
    return pmk_pmc_classify_on_kernel(counter);
}

/* Each CPU has its own copy of a row, unless the unit is shared or a thread's counter holds it. */
static bool is_free(const pmc_counter *wanted, unsigned row)
{
    for (const pmc_counter *other = pmk_pmc.counters; other != NULL; other = other->next) {
        if (PMC_ID_TO_ROWINDEX(other->id) == row &&
            (wanted->whole_system || other->whole_system || other->cpu == wanted->cpu ||
             other->cpu == PMC_CPU_ANY || wanted->cpu == PMC_CPU_ANY))
            return false;
    }
    return true;
}

/* Opens the counter in the first row that is free. A thread's is only tried, and closed again. */
static int place(pmc_counter *counter, enum pmc_mode mode)
{
    unsigned first;
    const struct pmc_classinfo *class = pmk_pmc_class(counter->class, &first);
    unsigned per_controller = counter->class == PMC_CLASS_DMC620_PMU_CD2 ? PMC_CD2_ROWS
                              : counter->class == PMC_CLASS_DMC620_PMU_C ? PMC_C_ROWS
                                                                         : 0;
    pmk_text named = counter->spec.unit;
    if (class == NULL) {
        /* Trying it finds out why the class is missing. */
        int error = pmk_pmc_open_source(counter, 0);
        return error != 0 ? error : pmk_pmc_fail(EINVAL, "pmc_init found no such counters");
    }
    int error = EINVAL;
    bool tried = false;
    for (unsigned row = 0; row < class->pm_num && error == EINVAL; row++) {
        if (!is_free(counter, first + row))
            continue;
        if (per_controller != 0) {
            const pmc_controller *controller = &pmk_pmc.controllers[row / per_controller];
            if (named.length != 0 && !pmk_same_name(named, controller->name))
                continue;
            counter->spec.unit = pmk_text_of(controller->name);
            counter->unit = controller->unit;
        }
        counter->id = (pmc_id_t)counter->cpu << 20 | (pmc_id_t)mode << 16 |
                      (pmc_id_t)counter->class << 8 | (first + row);
        tried = true;
        error = pmk_pmc_open_source(counter, 0);
        if (per_controller == 0)
            break;
        /* Another program may have this controller's counters: try the next one's. */
        row += per_controller - 1 - row % per_controller;
    }
    if (!tried)
        return pmk_pmc_fail(EINVAL, "no suitable counter is free: release one%s",
                            named.length != 0 ? ", or check the unit's name" : "");
    if (error == 0 && mode == PMC_MODE_TC)
        pmk_pmc_close_source(&counter->sources);
    return error;
}

static int check_request(enum pmc_mode mode, uint32_t flags, int cpu)
{
    bool system = mode == PMC_MODE_SS || mode == PMC_MODE_SC;
    if ((unsigned)mode > PMC_MODE_TC || (flags & ~KNOWN_FLAGS) != 0)
        return pmk_pmc_fail(EINVAL, "the mode or a flag is unknown");
    if (system && (cpu < 0 || cpu >= (int)pmk_pmc.info.pm_ncpu || (flags & PMC_F_DESCENDANTS)))
        return pmk_pmc_fail(EINVAL,
                            "system scope needs a CPU below pmc_ncpu(), and no descendants");
    if (!system && cpu != PMC_CPU_ANY)
        return pmk_pmc_fail(EINVAL, "thread scope needs PMC_CPU_ANY");
    if (mode == PMC_MODE_SS || mode == PMC_MODE_TS || (flags & LOG_FLAGS))
        return pmk_pmc_fail(EOPNOTSUPP, "pmukit only counts: use PMC_MODE_SC or _TC, with no log");
    return system && !pmk_pmc_is_online(cpu) ? pmk_pmc_fail(ENXIO, "CPU %d is offline", cpu) : 0;
}

int(pmc_allocate)(const char *spec, enum pmc_mode mode, uint32_t flags, int cpu, pmc_id_t *id,
                  uint64_t count)
{
    int error = pmk_pmc_enter();
    if (error != 0)
        return pmk_pmc_leave(error);
    if (spec == NULL || id == NULL)
        return pmk_pmc_leave(pmk_pmc_fail(EINVAL, "the specifier or the id's pointer is null"));
    pmc_counter *counter = calloc(1, sizeof *counter);
    if (counter == NULL)
        return pmk_pmc_leave(pmk_pmc_fail(ENOMEM, "out of memory"));
    counter->cpu = cpu;
    counter->descendants = (flags & PMC_F_DESCENDANTS) != 0;
    counter->value = count;
    error = check_request(mode, flags, cpu);
    if (error == 0)
        error = parse(counter, spec);
    if (error == 0)
        error = classify(counter);
    if (error == 0 && counter->whole_system && mode == PMC_MODE_TC)
        error = pmk_pmc_fail(EOPNOTSUPP, "the unit cannot tell processes apart: use PMC_MODE_SC");
    if (error == 0)
        error = place(counter, mode);
    if (error != 0) {
        pmk_pmc_free_counter(counter);
        return pmk_pmc_leave(error);
    }
    counter->next = pmk_pmc.counters;
    pmk_pmc.counters = counter;
    *id = counter->id;
    return pmk_pmc_leave(0);
}
