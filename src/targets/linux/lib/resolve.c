#include "targets/linux/lib/resolve.h"

#include <assert.h>
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "hosted/meaning.h"
#include "targets/linux/lib/breakpoint.h"
#include "targets/linux/lib/built_in.h"
#include "targets/linux/lib/encode.h"
#include "targets/linux/lib/open.h"
#include "targets/linux/lib/pfm.h"
#include "targets/linux/lib/tracepoints.h"

typedef struct resolver {
    pmk_linux_machine *machine;
    const pmk_spec *spec;
    pmk_linux_event *event;
    pmk_problem *problem;
} resolver;

typedef bool (*pmu_filter)(const resolver *job, const pmk_linux_pmu *pmu);

static int add_code(const resolver *job, pmk_linux_code code)
{
    pmk_linux_event *event = job->event;
    pmk_linux_code *codes = realloc(event->codes, (event->code_count + 1) * sizeof *codes);
    pmk_note_shortage_unless(codes != NULL);
    if (codes == NULL) {
        pmk_describe(job->problem, PMK_FAILED, "out of memory");
        return PMK_E_STORAGE;
    }
    event->codes = codes;
    codes[event->code_count++] = code;
    return 0;
}

/* The event is known, and this machine cannot count it. That is no failure, so this gives 0. */
#define ABSENT(job, why, ...)                                                                      \
    (pmk_linux_refuse(&(job)->event->refusal, PMK_WHY(why), __VA_ARGS__), 0)

static bool is_core(const resolver *job, const pmk_linux_pmu *pmu)
{
    (void)job;
    return pmu->role == PMK_PMU_CORE;
}

static bool is_not_core(const resolver *job, const pmk_linux_pmu *pmu)
{
    return !is_core(job, pmu);
}

static bool is_named(const resolver *job, const pmk_linux_pmu *pmu)
{
    pmk_text unit = job->spec->unit;
    pmk_text family = pmk_linux_family_of(pmu);
    char pattern[PMK_FILE_NAME_SIZE];
    snprintf(pattern, sizeof pattern, "%.*s", PMK_TEXT(unit));
    return pmk_same_name(unit, pmu->name) || pmk_same_text(unit, family) ||
           fnmatch(pattern, pmu->name, 0) == 0 ||
           (!is_core(job, pmu) && pmk_linux_is_instance(pmk_text_of(pmu->name), unit)) ||
           (pmu->kind != NULL && pmk_same_name(unit, pmu->kind->name)) ||
           (pmk_skip_prefix(&family, "uncore_") && pmk_same_text(unit, family));
}

static bool names_cores(const pmk_spec *spec)
{
    return pmk_same_name(spec->unit, "core") || pmk_same_name(spec->unit, "cpu");
}

/* Gives the event a code on each chosen unit that has it. */
static int encode_on(const resolver *job, pmu_filter chosen)
{
    int outcome = PMK_E_EVENT;
    PMK_EACH_PMU (pmu, job->machine) {
        pmk_linux_code code;
        if (!chosen(job, pmu))
            continue;
        int error = pmk_linux_encode(job->machine, pmu, job->spec, job->event, &code, job->problem);
        if (error == 0)
            error = add_code(job, code);
        if (error == 0 || error == PMK_WHY(NO_EVENT))
            outcome = 0;
        else if (error != PMK_E_EVENT)
            return error;
    }
    return outcome;
}

static int encode_on_cores(const resolver *job)
{
    if (job->machine->core_count > 0)
        return encode_on(job, is_core);
    /* Sysfs may be missing, so assume the usual unit, and see whether the kernel opens it. */
    pmk_linux_pmu assumed = {.name = "cpu",
                             .type = PERF_TYPE_RAW,
                             .role = PMK_PMU_CORE,
                             .kind = pmk_linux_core_kind(job->machine->chip)};
    pmk_linux_code code;
    int error =
        pmk_linux_encode(job->machine, &assumed, job->spec, job->event, &code, job->problem);
    code.pmu = NULL;
    if (error == PMK_WHY(QUALIFIER) && names_cores(job->spec))
        return ABSENT(job, NO_EVENT, "%s", pmk_strerror(PMK_WHY(NO_CORE_UNIT)));
    if (error == 0)
        return add_code(job, code);
    return error == PMK_WHY(NO_EVENT) ? 0 : error;
}

/* Whether the spec is meant for a unit of the catalogue's. */
static bool is_for(const pmk_spec *spec, const pmk_kind *kind, const char *unit_name)
{
    pmk_text unit = spec->unit;
    if (unit.length == 0)
        return pmk_linux_kind_has(kind, spec->name);
    return pmk_same_name(unit, kind->name) || (unit_name && pmk_same_name(unit, unit_name));
}

/* The unit of the chip's, other than its core, that the spec fits; or 0. */
static size_t other_unit_of_chip(const resolver *job)
{
    const pmk_chip_names *chip = job->machine->chip;
    uint64_t code;
    bool raw = job->spec->unit.length == 0 && pmk_linux_raw_code(job->spec->name, &code);
    for (size_t index = 1; chip != NULL && index < PMK_CHIP_UNITS; index++) {
        if (chip->units[index].kind != NULL &&
            (raw || is_for(job->spec, chip->units[index].kind, chip->units[index].name)))
            return index;
    }
    return 0;
}

/* For an event of a unit that the catalogue knows and the kernel does not offer. */
static int explain_missing_unit(const resolver *job)
{
    size_t unit = other_unit_of_chip(job);
    const pmk_kind *kind = unit != 0 ? job->machine->chip->units[unit].kind : NULL;
    for (size_t index = 0; kind == NULL; index++) {
        if ((kind = pmk_linux_kind_at(job->machine, index)) == NULL)
            return PMK_E_EVENT;
        if (kind->linux_pmu == NULL || !is_for(job->spec, kind, NULL))
            kind = NULL;
    }
    job->event->whole_system = true;
    if (kind->linux_pmu == NULL)
        return ABSENT(job, NO_EVENT,
                      "the kernel has no driver for the %s: map it with --pmu KIND@ADDRESS",
                      kind->title);
    return ABSENT(job, NO_EVENT,
                  "the kernel has no %s* unit: load its %s driver, or add --pmu %s@ADDRESS",
                  kind->linux_pmu, kind->title, kind->name);
}

static bool unit_exists(const resolver *job)
{
    bool exists = names_cores(job->spec);
    PMK_EACH_PMU (pmu, job->machine)
        exists |= is_named(job, pmu);
    return exists;
}

static int resolve_with_unit(const resolver *job)
{
    if (unit_exists(job))
        return names_cores(job->spec) ? encode_on_cores(job) : encode_on(job, is_named);
    if (explain_missing_unit(job) == 0)
        return 0;
    pmk_describe(job->problem, PMK_BAD_INPUT, "the kernel has no unit '%.*s'; it has",
                 PMK_TEXT(job->spec->unit));
    pmk_text shown = {"", 0};
    PMK_EACH_PMU (pmu, job->machine) {
        if (!pmk_same_text(shown, pmk_linux_family_of(pmu)))
            pmk_problem_append(job->problem, "%s %.*s", shown.length != 0 ? "," : "",
                               PMK_TEXT(pmk_linux_family_of(pmu)));
        shown = pmk_linux_family_of(pmu);
    }
    if (shown.length == 0)
        pmk_problem_append(job->problem, " none: is /sys mounted?");
    return PMK_WHY(NO_UNIT);
}

/* For an event that has no fields to set. */
static int add_plain_code(const resolver *job, pmk_linux_code code)
{
    pmk_text terms = job->spec->terms;
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        if (pmk_is_neutral_term(&term))
            continue;
        pmk_describe(job->problem, PMK_BAD_INPUT,
                     "the event takes no qualifiers but name=NAME: drop '%.*s'",
                     PMK_TEXT(term.key));
        return PMK_WHY(QUALIFIER);
    }
    return add_code(job, code);
}

static int resolve_by_libpfm(const resolver *job)
{
    pmk_linux_code code;
    int error = pmk_pfm_encode(job->spec, &code, job->problem);
    if (error != 0)
        return error;
    PMK_EACH_PMU (pmu, job->machine) {
        bool only_core = is_core(job, pmu) && job->machine->core_count == 1;
        if (pmu->type == code.type || (code.type == PERF_TYPE_RAW && only_core))
            code.pmu = pmu;
    }
    code.unproven = code.type == PERF_TYPE_RAW || (code.pmu != NULL && is_core(job, code.pmu));
    return add_code(job, code);
}

static int resolve_with_colon(const resolver *job)
{
    pmk_text name = job->spec->name;
    pmk_text front = {name.at, (size_t)((const char *)memchr(name.at, ':', name.length) - name.at)};
    const char *why = NULL;
    uint64_t number;
    pmk_linux_code code;
    int error = pmk_breakpoint_encode(name, &code, job->problem);
    if (error != PMK_E_EVENT) {
        job->event->class = PMK_LINUX_SOFTWARE;
        return error != 0 ? error : add_plain_code(job, code);
    }
    error = pmk_tracepoint_find(name, &number, &why);
    if (error == 0) {
        job->event->class =
            pmk_tracepoint_is_in_user_mode(name) ? PMK_LINUX_SOFTWARE : PMK_LINUX_KERNEL_SIDE;
        return add_plain_code(job,
                              (pmk_linux_code){.type = PERF_TYPE_TRACEPOINT, .config = {number}});
    }
    if (pmk_built_in_find(front) != NULL || pmk_linux_raw_code(front, &number)) {
        pmk_describe(job->problem, PMK_BAD_INPUT,
                     "the modifiers are u, k, h, H, G, D and W, as in :uk; drop any other, such as "
                     "p, which changes no count");
        return PMK_WHY(QUALIFIER);
    }
    int by_libpfm = resolve_by_libpfm(job);
    if (by_libpfm != PMK_E_EVENT || error != PMK_E_ACCESS)
        return by_libpfm;
    job->event->class = PMK_LINUX_KERNEL_SIDE;
    return ABSENT(job, NO_TRACEFS, "%s", why);
}

static int refuse_two_units(const resolver *job, pmk_text one, pmk_text other)
{
    pmk_text name = job->spec->name;
    pmk_describe(job->problem, PMK_BAD_INPUT, "two units have it: write %.*s/%.*s/ or %.*s/%.*s/",
                 PMK_TEXT(one), PMK_TEXT(name), PMK_TEXT(other), PMK_TEXT(name));
    return PMK_WHY(AMBIGUOUS);
}

static int refuse_core_and_other(const resolver *job, size_t other)
{
    const pmk_chip_names *chip = job->machine->chip;
    pmk_describe(job->problem, PMK_BAD_INPUT, "it fits more than one unit: write ");
    pmk_append_meaning(job->problem, "core", chip->units[0].kind, job->spec);
    pmk_problem_append(job->problem, ", or ");
    pmk_append_meaning(job->problem, chip->units[other].name, chip->units[other].kind, job->spec);
    return PMK_WHY(AMBIGUOUS);
}

static int resolve_bare(const resolver *job)
{
    const pmk_linux_event *event = job->event;
    pmk_text name = job->spec->name;
    size_t other = other_unit_of_chip(job);
    int error = encode_on_cores(job);
    if (error == 0 && other != 0 && event->naming.name == NULL)
        return refuse_core_and_other(job, other);
    if (error != PMK_E_EVENT)
        return error;
    error = encode_on(job, is_not_core);
    for (size_t index = 1; error == 0 && index < event->code_count; index++) {
        pmk_text first = pmk_linux_family_of(event->codes[0].pmu);
        if (!pmk_same_text(first, pmk_linux_family_of(event->codes[index].pmu)))
            return refuse_two_units(job, first, pmk_linux_family_of(event->codes[index].pmu));
    }
    if (error == PMK_E_EVENT)
        error = explain_missing_unit(job);
    if (error != PMK_E_EVENT)
        return error;
    return memchr(name.at, ':', name.length) ? resolve_with_colon(job) : resolve_by_libpfm(job);
}

/* By number, since libpfm4 and software/config=N/ lead to the kernel's own events too. */
static void classify_software(pmk_linux_event *event)
{
    const pmk_built_in *built_in = pmk_built_in_of(PERF_TYPE_SOFTWARE, event->codes->config[0]);
    event->class = built_in != NULL ? built_in->class : PMK_LINUX_SOFTWARE;
    event->naming.name = built_in != NULL ? built_in->name : NULL;
}

static void classify(const resolver *job)
{
    pmk_linux_event *event = job->event;
    const pmk_linux_code *code = event->codes;
    const pmk_linux_pmu *pmu = code->pmu;
    bool kernels_own = pmu == NULL || pmu->role == PMK_PMU_OTHER;
    if (pmu != NULL && kernels_own && code->type == PERF_TYPE_TRACEPOINT)
        event->class = PMK_LINUX_KERNEL_SIDE;
    if (kernels_own && code->type == PERF_TYPE_SOFTWARE)
        classify_software(event);
    if (pmu != NULL && pmu->role == PMK_PMU_CORE)
        event->some_cores = event->code_count < job->machine->core_count;
    else if (pmu != NULL)
        event->whole_system = pmu->role == PMK_PMU_SYSTEM || pmk_linux_needs_cpu(code);
}

/* The name that the catalogue gives the event on every one of its units, or null. */
static const char *catalogue_name(const pmk_linux_event *event)
{
    const char *name = pmk_linux_catalogue_name(event->codes, event->naming.spec.name);
    for (size_t index = 1; name != NULL && index < event->code_count; index++) {
        const char *other = pmk_linux_catalogue_name(&event->codes[index], event->naming.spec.name);
        if (other == NULL || strcmp(name, other) != 0)
            return NULL;
    }
    return name;
}

/* Whether the event's name would lead to the same units if it were written alone. */
static bool is_unit_implied(const resolver *job)
{
    const pmk_linux_event *event = job->event;
    const pmk_linux_pmu *first = event->codes->pmu;
    size_t instances = 0;
    if (first == NULL || first->role == PMK_PMU_CORE)
        return !event->some_cores;
    PMK_EACH_PMU (pmu, job->machine)
        instances += pmk_same_text(pmk_linux_family_of(pmu), pmk_linux_family_of(first));
    return event->naming.name != NULL && event->code_count == instances;
}

static void name_event(const resolver *job)
{
    pmk_linux_event *event = job->event;
    if (event->naming.name == NULL)
        event->naming.name = catalogue_name(event);
    event->naming.unit_implied = is_unit_implied(job);
    if (event->class == PMK_LINUX_CLOCK || event->class == PMK_LINUX_TIME)
        strcpy(event->naming.unit, "ns");
}

static int find_codes(const resolver *job)
{
    const pmk_spec *spec = job->spec;
    const pmk_built_in *built_in = pmk_built_in_find(spec->name);
    if (built_in != NULL && spec->unit.length == 0)
        job->event->naming.name = built_in->name;
    if (built_in != NULL && spec->unit.length == 0 && built_in->class != PMK_LINUX_HARDWARE) {
        job->event->class = built_in->class;
        return add_plain_code(
            job, (pmk_linux_code){.type = built_in->type, .config = {built_in->config}});
    }
    pmk_linux_machine_load(job->machine);
    if (job->machine->wrong_chip) {
        pmk_describe(job->problem, PMK_BAD_INPUT,
                     "this machine is no %s, so that chip's codes would count something else: drop "
                     "--chip",
                     job->machine->chip->name);
        return PMK_WHY(IDENTITY);
    }
    return spec->unit.length != 0 ? resolve_with_unit(job) : resolve_bare(job);
}

/* perf writes an event's terms as a unit's, as in cycles/name=mine/ or l1d_cache/long/. */
static int find_codes_in_either_form(resolver *job)
{
    pmk_spec *spec = &job->event->naming.spec;
    const pmk_spec *typed = job->spec;
    int error = find_codes(job);
    /* The unit and terms of an event from a file are not in its text. */
    if (error != PMK_WHY(NO_UNIT) || typed->unit.at != typed->whole.at)
        return error;
    pmk_problem no_unit = *job->problem;
    spec->name = typed->unit;
    spec->unit.length = 0;
    spec->terms.at = typed->unit.at + typed->unit.length + 1;
    pmk_text last = typed->terms.length != 0 ? typed->terms : typed->name;
    spec->terms.length = (size_t)(last.at + last.length - spec->terms.at);
    job->spec = spec;
    error = find_codes(job);
    if (error != PMK_E_EVENT)
        return error;
    *job->problem = no_unit;
    return PMK_WHY(NO_UNIT);
}

int pmk_linux_resolve(pmk_linux_machine *machine, const pmk_spec *spec, pmk_linux_event *event,
                      pmk_problem *problem)
{
    resolver job = {machine, spec, event, problem};
    unsigned shortages = pmk_file_shortages();
    *event = (pmk_linux_event){.naming = {.spec = *spec}, .scale = 1};
    int error = find_codes_in_either_form(&job);
    if (machine->incomplete || pmk_file_shortages() != shortages) {
        pmk_describe(problem, PMK_FAILED, PMK_SHORTAGE);
        return PMK_E_STORAGE;
    }
    if (error == PMK_E_EVENT)
        pmk_describe(problem, PMK_BAD_INPUT, "no event '%.*s'", PMK_TEXT(spec->whole));
    else if (error != 0)
        pmk_describe(problem, problem->blame, "%.*s: %s", PMK_TEXT(spec->whole), problem->text);
    assert(error != 0 || event->code_count > 0 || event->refusal.code != 0);
    if (error != 0 || event->code_count == 0)
        return error;
    event->refusal.code = 0; /* a unit that lacks the event does not stop the others */
    classify(&job);
    name_event(&job);
    bool is_time = event->class == PMK_LINUX_CLOCK || event->class == PMK_LINUX_TIME;
    if (is_time && (spec->modifiers & PMK_MODIFIER_BLANKET) != 0)
        event->naming.spec.modes = spec->written & spec->modes;
    return 0;
}
