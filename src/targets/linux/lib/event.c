#include "targets/linux/lib/event.h"

#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "hosted/meaning.h"
#include "targets/linux/lib/built_in.h"
#include "targets/linux/lib/encode.h"
#include "targets/linux/lib/open.h"
#include "targets/linux/lib/pfm.h"
#include "targets/linux/lib/tracepoints.h"

#define TEXT(text) (int)(text).length, (text).at

typedef struct search {
    pmk_linux_machine *machine;
    const pmk_spec *spec;
    pmk_linux_event *event;
    pmk_problem *problem;
} search;

typedef bool (*pmu_filter)(const search *job, const pmk_linux_pmu *pmu);

void pmk_linux_event_free(pmk_linux_event *event)
{
    free(event->codes);
    event->codes = NULL;
    event->code_count = 0;
}

bool pmk_linux_is_tracepoint(const pmk_linux_event *event)
{
    return event->code_count > 0 && event->codes->type == PERF_TYPE_TRACEPOINT;
}

static int add_code(const search *job, pmk_linux_code code)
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

#define ABSENT(job, ...)                                                                           \
    (snprintf((job)->event->absence, sizeof(job)->event->absence, __VA_ARGS__), 0)

static bool is_core(const search *job, const pmk_linux_pmu *pmu)
{
    (void)job;
    return pmu->role == PMK_PMU_CORE;
}

static bool is_not_core(const search *job, const pmk_linux_pmu *pmu)
{
    return !is_core(job, pmu);
}

static bool is_named(const search *job, const pmk_linux_pmu *pmu)
{
    pmk_text unit = job->spec->unit;
    pmk_text family = pmk_linux_family_of(pmu);
    char pattern[PMK_FILE_NAME_SIZE];
    snprintf(pattern, sizeof pattern, "%.*s", TEXT(unit));
    return pmk_same_name(unit, pmu->name) || pmk_same_text(unit, family) ||
           fnmatch(pattern, pmu->name, 0) == 0 ||
           (pmu->kind != NULL && pmk_same_name(unit, pmu->kind->name)) ||
           (pmk_skip_prefix(&family, "uncore_") && pmk_same_text(unit, family));
}

static bool names_cores(const pmk_spec *spec)
{
    return pmk_same_name(spec->unit, "core") || pmk_same_name(spec->unit, "cpu");
}

/* Gives the event a code on each chosen unit that has it. */
static int encode_on(const search *job, pmu_filter chosen)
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

static int encode_on_cores(const search *job)
{
    if (job->machine->core_count > 0)
        return encode_on(job, is_core);
    /* Sysfs may be missing, so let the kernel have the last word. */
    pmk_linux_pmu assumed = {.name = "cpu",
                             .type = PERF_TYPE_RAW,
                             .role = PMK_PMU_CORE,
                             .kind = pmk_linux_core_kind(job->machine->chip)};
    pmk_linux_code code;
    int error =
        pmk_linux_encode(job->machine, &assumed, job->spec, job->event, &code, job->problem);
    code.pmu = NULL;
    if (error == PMK_WHY(QUALIFIER) && names_cores(job->spec))
        return ABSENT(job, "%s", pmk_linux_no_core_unit());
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
static size_t other_unit_of_chip(const search *job)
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
static int explain_missing_unit(const search *job)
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
        return ABSENT(job, "the kernel has no driver for the %s: map it with --pmu KIND@ADDRESS",
                      kind->title);
    return ABSENT(job, "the kernel has no %s* unit: load its %s driver, or add --pmu %s@ADDRESS",
                  kind->linux_pmu, kind->title, kind->name);
}

static int resolve_with_unit(const search *job)
{
    bool exists = names_cores(job->spec);
    PMK_EACH_PMU (pmu, job->machine)
        exists |= is_named(job, pmu);
    if (exists)
        return names_cores(job->spec) ? encode_on_cores(job) : encode_on(job, is_named);
    if (explain_missing_unit(job) == 0)
        return 0;
    pmk_describe(job->problem, PMK_BAD_INPUT, "the kernel has no unit '%.*s'; it has",
                 TEXT(job->spec->unit));
    pmk_text shown = {"", 0};
    PMK_EACH_PMU (pmu, job->machine) {
        if (!pmk_same_text(shown, pmk_linux_family_of(pmu)))
            pmk_problem_append(job->problem, "%s %.*s", shown.length != 0 ? "," : "",
                               TEXT(pmk_linux_family_of(pmu)));
        shown = pmk_linux_family_of(pmu);
    }
    if (shown.length == 0)
        pmk_problem_append(job->problem, " none: is /sys mounted?");
    return PMK_WHY(NO_UNIT);
}

static int refuse_terms(const search *job)
{
    pmk_describe(job->problem, PMK_BAD_INPUT, "the event takes no qualifiers: drop '%.*s'",
                 TEXT(job->spec->terms));
    return PMK_WHY(QUALIFIER);
}

static int resolve_by_libpfm(const search *job)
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

static int resolve_with_colon(const search *job)
{
    pmk_text name = job->spec->name;
    pmk_text front = {name.at, (size_t)((const char *)memchr(name.at, ':', name.length) - name.at)};
    pmk_built_in built_in;
    const char *why = NULL;
    uint64_t number;
    int error = pmk_tracepoint_find(name, &number, &why);
    if (error == 0 && job->spec->terms.length != 0)
        return refuse_terms(job);
    if (error == 0)
        return add_code(job, (pmk_linux_code){.type = PERF_TYPE_TRACEPOINT, .config = {number}});
    if (pmk_built_in_find(front, &built_in) >= 0 || pmk_linux_raw_code(front, &number)) {
        pmk_describe(job->problem, PMK_BAD_INPUT,
                     "the modifiers are :u, :k and :h, or several as in :uk");
        return PMK_WHY(QUALIFIER);
    }
    int by_libpfm = resolve_by_libpfm(job);
    if (by_libpfm != PMK_E_EVENT || error != PMK_E_ACCESS)
        return by_libpfm;
    job->event->class = PMK_LINUX_KERNEL_SIDE;
    return ABSENT(job, "%s", why);
}

static int refuse_two_units(const search *job, pmk_text one, pmk_text other)
{
    pmk_text name = job->spec->name;
    pmk_describe(job->problem, PMK_BAD_INPUT, "two units have it: write %.*s/%.*s/ or %.*s/%.*s/",
                 TEXT(one), TEXT(name), TEXT(other), TEXT(name));
    return PMK_WHY(AMBIGUOUS);
}

static int refuse_core_and_other(const search *job, size_t other)
{
    const pmk_chip_names *chip = job->machine->chip;
    pmk_describe(job->problem, PMK_BAD_INPUT, "it fits more than one unit: write ");
    pmk_append_meaning(job->problem, "core", chip->units[0].kind, job->spec);
    pmk_problem_append(job->problem, ", or ");
    pmk_append_meaning(job->problem, chip->units[other].name, chip->units[other].kind, job->spec);
    return PMK_WHY(AMBIGUOUS);
}

static int resolve_bare(const search *job)
{
    const pmk_linux_event *event = job->event;
    pmk_text name = job->spec->name;
    size_t other = other_unit_of_chip(job);
    int error = encode_on_cores(job);
    if (error == 0 && other != 0 && event->canonical == NULL)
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
static enum pmk_linux_class class_of(const pmk_linux_code *code)
{
    pmk_built_in built_in;
    if (code->pmu != NULL && code->pmu->role != PMK_PMU_OTHER)
        return PMK_LINUX_HARDWARE;
    if (code->type == PERF_TYPE_TRACEPOINT)
        return PMK_LINUX_KERNEL_SIDE;
    for (size_t index = 0; code->type == PERF_TYPE_SOFTWARE; index++) {
        if (!pmk_built_in_at(index, &built_in))
            return PMK_LINUX_SOFTWARE;
        if (built_in.type == code->type && built_in.config == code->config[0])
            return built_in.class;
    }
    return PMK_LINUX_HARDWARE;
}

static void classify(const search *job)
{
    pmk_linux_event *event = job->event;
    const pmk_linux_pmu *pmu = event->codes[0].pmu;
    if (event->class != PMK_LINUX_TIME)
        event->class = class_of(event->codes);
    if (event->class == PMK_LINUX_CLOCK || event->class == PMK_LINUX_TIME)
        strcpy(event->unit, "ns");
    bool hybrid = pmu != NULL && pmu->role == PMK_PMU_CORE && job->machine->core_count > 1;
    if (event->canonical == NULL && job->spec->unit.length == 0 && !hybrid)
        event->canonical = pmk_linux_usual_name(event->codes, job->spec->name);
    if (pmu != NULL && pmu->role == PMK_PMU_CORE)
        event->some_cores = event->code_count < job->machine->core_count;
    else if (pmu != NULL)
        event->whole_system = pmu->role == PMK_PMU_SYSTEM || pmk_linux_shuns_tasks(event->codes);
}

static int resolve(const search *job)
{
    const pmk_spec *spec = job->spec;
    pmk_built_in built_in;
    int index = spec->unit.length == 0 ? pmk_built_in_find(spec->name, &built_in) : -1;
    if (index >= 0)
        job->event->canonical = pmk_built_in_name((size_t)index);
    if (index >= 0 && built_in.class != PMK_LINUX_HARDWARE) {
        job->event->class = built_in.class;
        if (spec->terms.length != 0)
            return refuse_terms(job);
        return add_code(job, (pmk_linux_code){.type = built_in.type, .config = {built_in.config}});
    }
    pmk_linux_machine_load(job->machine);
    if (job->machine->foreign) {
        pmk_describe(job->problem, PMK_BAD_INPUT,
                     "this machine is no %s, so that chip's codes would count something else: drop "
                     "--chip",
                     job->machine->chip->name);
        return PMK_WHY(IDENTITY);
    }
    return spec->unit.length != 0 ? resolve_with_unit(job) : resolve_bare(job);
}

int pmk_linux_resolve(pmk_linux_machine *machine, const pmk_spec *spec, pmk_linux_event *event,
                      pmk_problem *problem)
{
    search job = {machine, spec, event, problem};
    pmk_text terms = spec->terms;
    *event = (pmk_linux_event){.group = spec->group, .modes = spec->modes, .scale = 1};
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        if (pmk_same_name(term.key, "name"))
            event->label = term.value;
    }
    const char *name_end = spec->name.at + spec->name.length;
    bool has_suffix =
        spec->unit.length != 0 ? spec->whole.at[spec->whole.length - 1] != '/' : *name_end == ':';
    event->modes_unwritten = spec->modes != 0 && !has_suffix;
    unsigned shortages = pmk_file_shortages();
    int error = resolve(&job);
    if (machine->partial || pmk_file_shortages() != shortages) {
        pmk_describe(problem, PMK_FAILED, PMK_SHORTAGE);
        return PMK_E_STORAGE;
    }
    if (error == PMK_E_EVENT)
        pmk_describe(problem, PMK_BAD_INPUT, "no event '%.*s'", TEXT(spec->whole));
    else if (error != 0)
        pmk_describe(problem, problem->blame, "%.*s: %s", TEXT(spec->whole), problem->text);
    else if (event->code_count > 0)
        classify(&job);
    return error;
}
