#include "targets/target.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/arm_pmu.h"
#include "image/libdw.h"
#include "os/signals.h"
#include "targets/traits.h"

#define SHORTEST_REPLY_TIMEOUT_NS (2 * PMK_NS_PER_SECOND)

enum {
    MOST_ADDED_UNITS = 64
};

static target *open_target;

static void close_at_exit(void)
{
    pmk_problem problem;
    void (*undo)(void *user) = open_target != NULL ? open_target->at_exit : NULL;
    if (undo != NULL) {
        open_target->at_exit = NULL;
        undo(open_target->exit_user);
    }
    if (target_close(open_target, &problem) != 0)
        complain(&problem);
}

static int map_unit(target *self, pmk_unit *unit, uint64_t address, pmk_problem *problem)
{
    if (self->scheme->map_unit == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT, "this target cannot reach memory-mapped units");
    return self->scheme->map_unit(self, unit, address, problem);
}

int target_add_chip(target *self, const pmk_route *core_route, bool wide, pmk_problem *problem)
{
    assert(self->chip != NULL && self->context->units == NULL);
    /* A scheme may have picked a built-in table that an events file has added to. */
    self->chip = catalogue_find_chip(self->chip->name, problem);
    const pmk_chip *chip = self->chip->chip;
    self->context->chip = self->chip->name;
    for (size_t index = 0; index < PMK_CHIP_UNITS && chip->units[index].type != NULL; index++) {
        pmk_unit *unit = pmk_context_append(self->context, chip->units[index].type);
        unit->name = self->chip->units[index].name;
        unit->kind = self->chip->units[index].kind;
        if (unit->type->span == 0) {
            unit->route = core_route;
            unit->link = self->link;
            unit->wide = wide;
        } else if (chip->units[index].base != 0 &&
                   map_unit(self, unit, chip->units[index].base, problem) != 0) {
            return -1;
        }
    }
    return 0;
}

int target_add_mapped_core(target *self, pmk_problem *problem)
{
    if (target_add_chip(self, NULL, false, problem) != 0)
        return -1;
    pmk_unit *core = self->context->units;
    self->mapped_core = *core->type;
    self->mapped_core.features |= ARM_MAPPED;
    self->mapped_core.span = pmk_arm_pmu()->type->span;
    core->type = &self->mapped_core;
    return 0;
}

static bool has_unit_named(const target *self, const char *name, const pmk_unit *except)
{
    for (const pmk_unit *unit = self->context->units; unit != NULL; unit = unit->next) {
        if (unit != except && unit->name != NULL && pmk_same_name(pmk_text_of(name), unit->name))
            return true;
    }
    return false;
}

static const char *keep_name(target *self, char *name)
{
    string_list *names = &self->unit_names;
    names->items = reallocate(names->items, names->count + 1, sizeof *names->items);
    return names->items[names->count++] = name;
}

/* Takes the address of a unit's registers, or of the aligned block that they lie in. */
static int find_registers(const pmk_kind *kind, uint64_t *address, pmk_problem *problem)
{
    uint32_t block_size = kind->block_size != 0 ? kind->block_size : kind->type->span;
    if ((block_size & (block_size - 1)) != 0)
        block_size = 4;
    if (*address % block_size == 0)
        *address += kind->block_offset;
    if (*address % block_size == kind->block_offset)
        return 0;
    pmk_describe(problem, PMK_BAD_INPUT,
                 "0x%" PRIx64 " is not aligned, so no %s is there: give a multiple of 0x%" PRIx32,
                 *address, kind->title, block_size);
    if (kind->block_offset != 0)
        pmk_problem_append(problem, " (its base), or that plus 0x%x (its counters)",
                           kind->block_offset);
    return -1;
}

int target_add_unit(target *self, const pmk_kind *kind, const char *name, uint64_t address,
                    pmk_problem *problem)
{
    pmk_unit *unit = self->context->units;
    if (find_registers(kind, &address, problem) != 0)
        return -1;
    while (unit != NULL && (unit->route != NULL || unit->type->span == 0 ||
                            unit->type->driver != kind->type->driver))
        unit = unit->next;
    if (name != NULL && has_unit_named(self, name, unit))
        return pmk_fail(problem, PMK_BAD_INPUT, "two units are called '%s': rename one", name);
    if (unit == NULL) {
        unit = pmk_context_append(self->context, kind->type);
        if (unit == NULL)
            return pmk_fail(problem, PMK_BAD_INPUT, "more than %d units: count them in two runs",
                            MOST_ADDED_UNITS);
        unit->kind = kind;
    }
    if (name != NULL)
        unit->name = keep_name(self, copy_string(name));
    for (unsigned number = 0; unit->name == NULL; number++) {
        const char *numbered = keep_name(self, format_string("%s_%u", kind->name, number));
        if (!has_unit_named(self, numbered, NULL))
            unit->name = numbered;
    }
    return map_unit(self, unit, address, problem);
}

/* The KIND of [NAME=]KIND@ADDRESS. */
static pmk_text kind_in_option(const char *text)
{
    const char *equals = strchr(text, '=');
    const char *kind = equals != NULL ? equals + 1 : text;
    return (pmk_text){kind, strcspn(kind, "@")};
}

bool target_is_given_core_pmu(const target *self)
{
    const string_list *pmus = &self->options->pmus;
    for (size_t index = 0; index < pmus->count; index++) {
        pmk_problem ignored;
        const pmk_kind *kind = catalogue_find_kind(kind_in_option(pmus->items[index]), &ignored);
        if (kind != NULL && unit_traits_of(kind->type)->on_debug_bus)
            return true;
    }
    return false;
}

static int add_pmu_option(target *self, const char *text, pmk_problem *problem)
{
    const char *at_sign = strchr(text, '@');
    const char *equals = strchr(text, '=');
    pmk_text kind_name = kind_in_option(text);
    uint64_t address;
    /* A bare address could be meant as hex or decimal, and a wrong one reaches a live device. */
    pmk_text digits = pmk_text_of(at_sign != NULL ? at_sign + 1 : "");
    if (at_sign == NULL || at_sign <= kind_name.at || equals == text ||
        !(pmk_skip_prefix(&digits, "0x") || pmk_same_name(digits, "0")) ||
        !pmk_parse_unsigned(digits, 16, &address))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--pmu takes [NAME=]KIND@0xADDRESS, such as dmc620@0x10008c000, not '%s'",
                        text);
    const pmk_kind *kind = catalogue_find_kind(kind_name, problem);
    if (kind == NULL)
        return -1;
    char *name = equals != NULL ? copy_text(text, (size_t)(equals - text)) : NULL;
    int result = target_add_unit(self, kind, name, address, problem);
    free(name);
    return result;
}

static int attach(target *self, const char *address, pmk_problem *problem)
{
    const target_options *options = self->options;
    pmk_config config = {.size = sizeof config,
                         .clock = pmk_host_clock,
                         .clock_hz = PMK_NS_PER_SECOND,
                         .cycles_hz = options->clock_hz};
    size_t words = PMK_CONTEXT_WORDS(MOST_ADDED_UNITS);
    self->memory = allocate(words, sizeof *self->memory);
    pmk_context_make(&self->context, &config, (pmk_arena){self->memory, words});
    self->entered = true;
    if (options->elf == NULL && options->elf_offset != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--elf-offset needs the firmware's file: add --elf");
    if (options->elf != NULL &&
        (self->elf = elf_open_at(options->elf, options->elf_offset, problem)) == NULL)
        return -1;
    /* Loading it can end the process at once, so that must come before the core is touched. */
    if (self->elf != NULL && self->scheme->memory != NULL)
        (void)libdw_load();
    if (self->scheme->attach(self, address, problem) != 0)
        return -1;
    for (size_t index = 0; index < options->pmus.count; index++) {
        if (add_pmu_option(self, options->pmus.items[index], problem) != 0)
            return -1;
    }
    return 0;
}

target *target_open_with(const target_scheme *scheme, const char *address,
                         const target_options *options, pmk_problem *problem)
{
    static bool registered;
    const pmk_chip_names *chip = NULL;
    if (options->chip != NULL && (chip = catalogue_find_chip(options->chip, problem)) == NULL)
        return NULL;
    assert(open_target == NULL);
    if (!registered)
        registered = atexit(close_at_exit) == 0;
    if (scheme->detach != NULL) {
        catch_stop_signals();
        before_fatal_signal(close_at_exit);
    }
    defer_suspension(scheme->enter != NULL);
    target *self = open_target = allocate(1, sizeof *self);
    self->scheme = scheme;
    self->options = options;
    self->chip = chip;
    if (attach(self, address, problem) == 0)
        return self;
    pmk_problem ignored;
    target_close(self, &ignored);
    return NULL;
}

void target_add_name(target *self, char *name)
{
    self->locks = reallocate(self->locks, self->lock_count + 1, sizeof *self->locks);
    lock_prepare(&self->locks[self->lock_count++], name);
    free(name);
}

int target_claim(target *self, pmk_problem *problem)
{
    for (size_t index = 0; index < self->lock_count; index++) {
        long holder = 0;
        if (lock_take(&self->locks[index], &holder))
            continue;
        pmk_describe(problem, PMK_FAILED, "the target is in use by another pmukit");
        if (holder != 0)
            pmk_problem_append(problem, ", process %ld", holder);
        pmk_problem_append(problem, ": wait for it, or end it");
        return -1;
    }
    return 0;
}

bool target_was_abandoned(target *self)
{
    bool abandoned = false;
    for (size_t index = 0; index < self->lock_count; index++) {
        abandoned |= self->locks[index].abandoned;
        self->locks[index].abandoned = false;
    }
    return abandoned;
}

int target_enter(target *self, pmk_problem *problem)
{
    if (!self->entered && self->scheme->enter != NULL) {
        defer_suspension(true);
        if (self->scheme->enter(self, problem) != 0) {
            defer_suspension(false);
            return -1;
        }
    }
    self->entered = true;
    return 0;
}

int target_leave(target *self, pmk_problem *problem)
{
    bool was_entered = self->entered;
    self->entered = false;
    if (!was_entered || self->scheme->leave == NULL)
        return 0;
    int result = self->scheme->leave(self, problem);
    defer_suspension(false);
    return result;
}

uint64_t target_reply_timeout(const target *self, uint64_t longest_ns)
{
    uint64_t given_ns = self->options->timeout_ns;
    if (given_ns == 0 || given_ns > longest_ns)
        return longest_ns;
    return given_ns > SHORTEST_REPLY_TIMEOUT_NS ? given_ns : SHORTEST_REPLY_TIMEOUT_NS;
}

bool target_has_ended(const target *self)
{
    return self->scheme->has_ended != NULL && self->scheme->has_ended(self);
}

static int close_sets(target *self, pmk_problem *problem)
{
    int error = 0;
    if (self->context == NULL || self->context->sets == NULL)
        return 0;
    if (target_enter(self, problem) != 0)
        return -1;
    /* The process may be exiting from the middle of an open or a close. */
    pmk_context_release(self->context);
    for (pmk_set *set = self->context->sets; set != NULL; set = set->next)
        error |= pmk_close(set);
    if (error == 0)
        return 0;
    return pmk_fail(problem, PMK_FAILED, "the counter set-up could not be restored: %s",
                    self->fault.text);
}

int target_close(target *self, pmk_problem *problem)
{
    pmk_problem later;
    if (self == NULL)
        return 0;
    open_target = NULL;
    int result = close_sets(self, problem);
    /* There is no link after a failure that came before attach() made one. */
    if (self->scheme->detach != NULL && self->link != NULL)
        result |= self->scheme->detach(self, result == 0 ? problem : &later);
    for (size_t index = 0; index < self->lock_count; index++)
        lock_release(&self->locks[index]);
    free(self->locks);
    defer_suspension(false);
    for (size_t index = 0; index < self->unit_names.count; index++)
        free((char *)self->unit_names.items[index]);
    free(self->unit_names.items);
    elf_close(self->elf);
    free(self->memory);
    free(self);
    return result;
}

int target_probe_unit(target *self, pmk_unit *unit, pmk_problem *problem)
{
    unit->fault = 0;
    int error = unit->type->driver->probe(unit);
    if (unit->fault != 0)
        return pmk_fail(problem, PMK_FAILED, "%s",
                        self->fault.text[0] != '\0' ? self->fault.text : pmk_strerror(unit->fault));
    if (error == 0)
        return 0;
    return pmk_fail(problem, pmk_means_unavailable(error) ? PMK_FAILED : PMK_BAD_INPUT,
                    "unit %s: %s", unit->name, pmk_strerror(error));
}

const pmk_kind **target_kinds(const target *self)
{
    size_t count = 0;
    for (const pmk_unit *unit = self->context->units; unit != NULL; unit = unit->next)
        count++;
    const pmk_kind **kinds = allocate(count + 1, sizeof(const pmk_kind *));
    count = 0;
    for (const pmk_unit *unit = self->context->units; unit != NULL; unit = unit->next)
        kinds[count++] = unit->kind;
    return kinds;
}
