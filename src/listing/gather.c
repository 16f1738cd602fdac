/* What there is to list: chips, the events and metrics of a target's units, or the kernel's. */
#include <stdlib.h>
#include <string.h>

#include "core/formula.h"
#include "events/describe.h"
#include "listing/listing.h"

#ifdef PMK_WITH_LINUX
#include "targets/linux/lib/available.h"
#include "targets/linux/lib/machine.h"
#endif

entry *listing_add(listing *to, enum entry_type type, const char *name, const char *help)
{
    if (to->count % 256 == 0)
        to->entries = reallocate(to->entries, to->count + 256, sizeof *to->entries);
    entry *added = &to->entries[to->count];
    *added = (entry){.type = type, .name = copy_string(name), .help = copy_string(help)};
    added->order = to->count++;
    return added;
}

void entry_free(entry *gone)
{
    free(gone->name);
    free(gone->help);
    free(gone->also);
    free(gone->place);
    free(gone->detail);
}

void listing_keep(listing *in, enum entry_type type)
{
    size_t kept = 0;
    for (size_t index = 0; index < in->count; index++) {
        if (in->entries[index].type == type)
            in->entries[kept++] = in->entries[index];
        else
            entry_free(&in->entries[index]);
    }
    in->count = kept;
}

void listing_free(listing *gone)
{
    for (size_t index = 0; index < gone->count; index++)
        entry_free(&gone->entries[index]);
    free(gone->entries);
    free(gone->units);
    free(gone->absence);
}

static void add_to_names(char **names, const char *name)
{
    char *longer = format_string("%s%s%s", *names ? *names : "", *names ? ", " : "", name);
    free(*names);
    *names = longer;
}

void list_chips(listing *into)
{
    const pmk_chip_names *chip;
    for (size_t index = 0; (chip = catalogue_chip_at(index)) != NULL; index++) {
        entry *added = listing_add(into, ENTRY_CHIP, chip->name, chip->help);
        for (size_t unit = 0; unit < PMK_CHIP_UNITS && chip->units[unit].kind != NULL; unit++)
            add_to_names(&added->place, chip->units[unit].name);
    }
}

static bool is_named(const entry *each, pmk_text name)
{
    int portable = pmk_portable_index(name);
    pmk_request request = {0};
    if (pmk_same_name(name, each->name) ||
        (portable >= 0 && portable == pmk_portable_index(pmk_text_of(each->name))))
        return true;
    return each->unit != NULL && pmk_find_event(each->unit->unit.kind, name, &request) == 0 &&
           request.code == each->request.code;
}

static int find_input(void *user, pmk_text name, pmk_number *value)
{
    const listing *in = user;
    pmk_number_set(value, 1, 0);
    for (size_t index = 0; index < in->count; index++) {
        if (in->entries[index].type != ENTRY_CHIP && is_named(&in->entries[index], name))
            return PMK_OK;
    }
    return pmk_portable_index(name) >= 0 ? PMK_E_EVENT : PMK_OK;
}

/* Leaves out those that need a portable event which the list lacks. */
static void add_metrics(listing *to, const pmk_metric_name *rows)
{
    for (; rows != NULL && rows->name != NULL; rows++) {
        pmk_number ignored;
        entry *added = to->entries;
        if (pmk_formula_evaluate(rows->formula, find_input, to, &ignored) == PMK_E_EVENT)
            continue;
        /* As with -M, a later definition takes the place of an earlier one. */
        while (
            added != to->entries + to->count &&
            (added->type != ENTRY_METRIC || !pmk_same_name(pmk_text_of(rows->name), added->name)))
            added++;
        if (added == to->entries + to->count)
            added = listing_add(to, ENTRY_METRIC, rows->name, NULL);
        free(added->help);
        free(added->also);
        free(added->detail);
        added->help = copy_string(rows->help);
        added->also = copy_string(rows->group);
        added->detail = copy_string(rows->formula);
    }
}

/* A qualifier or mode is listed unless the driver turns it down as something the unit lacks. */
static void note_options(listed_unit *of, const pmk_request *event)
{
    const pmk_qualifier *rows = of->unit.kind->qualifiers;
    int plain = plan_alone(&of->unit, event, NULL);
    for (unsigned index = 0; rows != NULL && rows[index].name != NULL; index++) {
        pmk_request request = *event;
        request.qualifiers[rows[index].word] |= (uint64_t)1 << rows[index].shift;
        request.given = (uint16_t)PMK_BIT(index);
        int verdict = plan_alone(&of->unit, &request, NULL);
        if (is_first_spelling(of->unit.kind, &rows[index]) && verdict != PMK_WHY(NO_FEATURE) &&
            verdict != PMK_WHY(NO_FILTER))
            of->qualifiers |= PMK_BIT(index);
    }
    for (unsigned mode = PMK_MODE_USER; mode <= PMK_MODE_HYPERVISOR; mode <<= 1) {
        pmk_request request = *event;
        request.modes = (uint8_t)mode;
        of->modes |= plan_alone(&of->unit, &request, NULL) == plain ? mode : 0;
    }
}

static entry *find_same_event(listing *in, const listed_unit *unit, const pmk_event_name *row)
{
    for (size_t index = 0; index < in->count; index++) {
        entry *each = &in->entries[index];
        uint32_t counters = each->request.counters;
        if (each->unit == unit && each->request.code == row->code &&
            (counters == row->counters ||
             (each->portable && (counters == 0 || row->counters == 0))))
            return each;
    }
    return NULL;
}

static void add_event(listing *into, listed_unit *unit, const pmk_event_name *row, bool portable)
{
    pmk_request request = {.code = row->code, .counters = row->counters};
    entry *same = find_same_event(into, unit, row);
    uint32_t counters = 0;
    bool new_help = row->help != NULL && row->help[0] != '\0';
    if (same != NULL && (same->help == NULL || !new_help || strcmp(same->help, row->help) == 0)) {
        if (!pmk_same_name(pmk_text_of(row->name), same->name))
            add_to_names(&same->also, row->name);
        if (same->help == NULL)
            same->help = copy_string(row->help);
        return;
    }
    int verdict = plan_alone(&unit->unit, &request, &counters);
    if (verdict == PMK_WHY(NO_EVENT) || (counters == 0 && unit->unit.route != &offline_route))
        return;
    entry *added = listing_add(into, ENTRY_EVENT, row->name, row->help);
    added->place = copy_string(unit->unit.name);
    added->unit = unit;
    added->request = request;
    added->counters = counters;
    added->portable = portable;
    note_options(unit, &request);
}

static int by_code(const void *one, const void *other)
{
    const entry *first = one;
    const entry *second = other;
    if (first->request.code != second->request.code)
        return first->request.code < second->request.code ? -1 : 1;
    return first->order < second->order ? -1 : 1;
}

static void add_unit(listing *into, listed_unit *unit)
{
    const pmk_kind *kind = unit->unit.kind;
    size_t position = 0;
    for (unsigned index = 0; index < PMK_PORTABLE_COUNT; index++) {
        pmk_request request = {0};
        if (pmk_request_portable(kind->type, index, &request) == 0)
            add_event(
                into, unit,
                &(pmk_event_name){pmk_portable_name(index), request.code, request.counters, NULL},
                true);
    }
    size_t first = into->count;
    bool tied_to_counters = false;
    for (const pmk_event_name *row; (row = pmk_next_event(kind, &position)) != NULL;) {
        add_event(into, unit, row, false);
        tied_to_counters |= row->counters != 0;
    }
    /* Where codes depend on the counter, the table's order is the manual's. */
    if (!tied_to_counters && into->count > first)
        qsort(into->entries + first, into->count - first, sizeof *into->entries, by_code);
    for (; first < into->count; first++)
        into->entries[first].order = first;
    note_options(unit, &(pmk_request){.code = 1});
}

static int attach_offline(target *self, const char *address, pmk_problem *problem)
{
    (void)address;
    return self->chip != NULL ? target_add_chip(self, &offline_route, true, problem) : 0;
}

static int map_offline(target *self, pmk_unit *unit, uint64_t address, pmk_problem *problem)
{
    (void)self, (void)address, (void)problem;
    unit->route = &offline_route;
    return 0;
}

const target_scheme offline_scheme = {
    .name = "offline", .attach = attach_offline, .map_unit = map_offline};

int list_target(listing *into, target *on, bool live, pmk_problem *problem)
{
    size_t count = 0;
    for (const pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next)
        count++;
    into->chip = on->context->chip;
    into->units = allocate(count + 1, sizeof *into->units);
    for (pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next) {
        listed_unit *listed = &into->units[into->unit_count];
        if (live && unit->route == NULL)
            continue;
        if (live && target_probe_unit(on, unit, problem) != 0)
            return -1;
        listed->unit = live ? *unit : offline_unit(unit->kind);
        listed->unit.name = unit->name;
        into->unit_count++;
        add_unit(into, listed);
    }
    if (into->unit_count == 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "this target has no unit yet: add one with --pmu");
    add_metrics(into, pmk_portable_metrics);
    add_metrics(into, catalogue_metrics());
    for (size_t index = 0; index < into->unit_count; index++)
        add_metrics(into, into->units[index].unit.kind->metrics);
    return 0;
}

#ifdef PMK_WITH_LINUX

static void add_kernel_event(void *into, const pmk_linux_listing *event)
{
    entry *added = listing_add(into, ENTRY_EVENT, event->name, event->help);
    added->place = copy_string(event->pmu);
    added->detail = copy_string(event->encoding);
    added->portable = pmk_portable_index(pmk_text_of(event->name)) >= 0;
}

int list_kernel(listing *into, bool with_tracepoints, pmk_problem *problem)
{
    pmk_linux_machine machine = {.chip_at = catalogue_chip_at, .kind_at = catalogue_kind_at};
    pmk_problem why;
    pmk_linux_machine_load(&machine);
    const pmk_kind *core =
        machine.core_count > 0 ? pmk_linux_core_kind(pmk_linux_identify(&machine, -1)) : NULL;
    pmk_linux_list_events(PMK_LINUX_LIST_BUILT_IN | PMK_LINUX_LIST_SYSFS, add_kernel_event, into);
    for (const kernel_event *row = catalogue_overrides.kernel_events; row != NULL; row = row->next)
        add_kernel_event(into, &(pmk_linux_listing){row->name, row->unit, row->terms, row->help});
    size_t position = 0;
    for (const pmk_event_name *row; core != NULL && (row = pmk_next_event(core, &position));) {
        char code[24];
        snprintf(code, sizeof code, "r%x", (unsigned)row->code);
        if (pmk_portable_index(pmk_text_of(row->name)) < 0 &&
            pmk_linux_try_event(code, &why) != PMK_LINUX_ABSENT)
            add_kernel_event(into, &(pmk_linux_listing){row->name, "core", code, row->help});
    }
    pmk_linux_list_events(PMK_LINUX_LIST_MODEL |
                              (with_tracepoints ? PMK_LINUX_LIST_TRACEPOINTS : 0),
                          add_kernel_event, into);
    add_metrics(into, pmk_portable_metrics);
    add_metrics(into, catalogue_metrics());
    add_metrics(into, core != NULL ? core->metrics : NULL);
    PMK_EACH_PMU (pmu, &machine)
        add_metrics(into, pmu->kind != NULL ? pmu->kind->metrics : NULL);
    if (pmk_linux_try_event("cycles", &why) >= PMK_LINUX_FORBIDDEN)
        into->absence = copy_string(why.text);
    bool partial = machine.incomplete || pmk_file_shortages() != 0;
    pmk_linux_machine_free(&machine);
    return partial ? pmk_fail(problem, PMK_FAILED, PMK_SHORTAGE) : 0;
}

#else

int list_kernel(listing *into, bool with_tracepoints, pmk_problem *problem)
{
    (void)into, (void)with_tracepoints;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "this pmukit cannot list Linux events: give --chip, --chips or --target, or "
                    "build it on Linux with -DPMUKIT_LINUX=ON");
}

#endif
