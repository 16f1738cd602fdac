#include "targets/linux/lib/encode.h"

#include <linux/perf_event.h>
#include <string.h>

#include "targets/linux/lib/built_in.h"
#include "targets/linux/lib/format.h"
#include "targets/linux/lib/open.h"

enum {
    ARM_COMMON_EVENTS = 0x40, /* a PMUv3 has an ID bit for each, and the kernel lists those set */
};

typedef struct encoding {
    const pmk_linux_machine *machine;
    const pmk_linux_pmu *pmu;
    const pmk_spec *spec;
    pmk_linux_event *event;
    pmk_linux_code *code;
    pmk_problem *problem;
} encoding;

#define LACKS(job, ...) pmk_linux_refuse(&(job)->event->refusal, PMK_WHY(NO_EVENT), __VA_ARGS__)

bool pmk_linux_raw_code(pmk_text name, uint64_t *code)
{
    return pmk_skip_prefix(&name, "r") && pmk_parse_unsigned(name, 16, code);
}

static int look_up(const pmk_kind *kind, pmk_text name, pmk_request *request)
{
    *request = (pmk_request){0};
    if (kind == NULL || name.length == 0)
        return PMK_E_EVENT;
    if (pmk_find_event(kind, name, request) == 0)
        return 0;
    return kind->read_notation != NULL ? kind->read_notation(kind, name, request) : PMK_E_EVENT;
}

bool pmk_linux_kind_has(const pmk_kind *kind, pmk_text name)
{
    pmk_request request;
    return look_up(kind, name, &request) == 0;
}

/* The kernel accepts any raw code, so check whether it lists this one. */
static int check_number(const encoding *job, uint64_t number)
{
    const pmk_linux_pmu *pmu = job->pmu;
    bool by_id_bits = !strncmp(pmu->name, "armv8", 5) || !strncmp(pmu->name, "armv9", 5);
    int listed = pmk_format_lists(pmu, number);
    job->code->unproven = listed != 1;
    if (listed != 0 || !by_id_bits || number >= ARM_COMMON_EVENTS)
        return 0;
    return LACKS(job, "%.64s does not implement it: pmukit list shows what it has", pmu->name);
}

static int encode_number(const encoding *job, uint64_t number)
{
    job->code->config[0] = number;
    return job->pmu->role == PMK_PMU_CORE ? check_number(job, number) : 0;
}

/* The names in sysfs of the events that Arm's drivers take the generic ones for. Apple's driver
 * uses the generic names themselves. */
static const char *const arm_names[][2] = {
    {"cycles", "cpu_cycles"},
    {"instructions", "inst_retired"},
    {"branch-misses", "br_mis_pred"},
    {"cache-references", "l1d_cache"},
    {"cache-misses", "l1d_cache_refill"},
    {"bus-cycles", "bus_cycles"},
    {"stalled-cycles-frontend", "stall_frontend"},
    {"stalled-cycles-backend", "stall_backend"},
    {"l1d-accesses", "l1d_cache"},
    {"l1d-misses", "l1d_cache_refill"},
    {"l1i-misses", "l1i_cache_refill"},
    {"dtlb-misses", "l1d_tlb_refill"},
    {"itlb-misses", "l1i_tlb_refill"},
    {"L1-icache-loads", "l1i_cache"},
    {"dTLB-loads", "l1d_tlb"},
    {"iTLB-loads", "l1i_tlb"},
    {"LLC-loads", "ll_cache_rd"},
    {"LLC-load-misses", "ll_cache_miss_rd"},
    {"branch-loads", "br_pred"},
    {"branch-load-misses", "br_mis_pred"},
};

/* Older kernels cannot direct a generic event at one kind of Arm core, so this takes the unit's own
 * event where it lists one. Returns PMK_E_EVENT if the generic event will have to do. */
static int encode_for_one_arm_core(const encoding *job, const pmk_built_in *built_in)
{
    pmk_text terms = job->spec->terms;
    int error = pmk_format_apply_event(job->code, pmk_text_of(built_in->name), terms, job->event,
                                       job->problem);
    for (size_t row = 0; error == PMK_E_EVENT && row < PMK_LENGTH(arm_names); row++) {
        if (strcmp(arm_names[row][0], built_in->name) == 0)
            error = pmk_format_apply_event(job->code, pmk_text_of(arm_names[row][1]), terms,
                                           job->event, job->problem);
    }
    if (error != PMK_E_EVENT || pmk_linux_takes_generic_events(job->pmu))
        return error;
    return LACKS(job,
                 "%.64s lists no such event, and this kernel cannot direct a generic one at one "
                 "kind of core: pmukit list shows what it has",
                 job->pmu->name);
}

static int encode_generic(const encoding *job, const pmk_built_in *built_in)
{
    size_t kinds_of_core = job->machine->core_count;
    if (built_in->type == PMK_NO_GENERIC && kinds_of_core == 0)
        return LACKS(job, "%s", pmk_strerror(PMK_WHY(NO_CORE_UNIT)));
    if (built_in->type == PMK_NO_GENERIC)
        return LACKS(job,
                     "the kernel has no generic event for it: pmukit list l2 shows this CPU's own");
    bool is_arm = strncmp(job->pmu->name, "armv", 4) == 0 || pmk_linux_is_apples(job->pmu->name);
    int error = kinds_of_core > 1 && is_arm ? encode_for_one_arm_core(job, built_in) : PMK_E_EVENT;
    if (error != PMK_E_EVENT)
        return error;
    job->code->type = built_in->type;
    job->code->config[0] =
        built_in->config |
        (kinds_of_core > 1 ? (uint64_t)job->pmu->type << PMK_GENERIC_UNIT_SHIFT : 0);
    return 0;
}

/* A portable event gets the catalogue's code where there is one. */
static int encode_built_in(const encoding *job, const pmk_built_in *built_in)
{
    const pmk_kind *kind = job->pmu->kind;
    int portable = pmk_portable_index(pmk_text_of(built_in->name));
    pmk_request request = {0};
    job->event->naming.name = built_in->name;
    if (kind == NULL || portable < 0)
        return encode_generic(job, built_in);
    if (pmk_request_portable(kind->type, (unsigned)portable, &request) == 0) {
        /* Only the generic event is sure to get the dedicated cycle counter. */
        bool generic = portable == PMK_PORTABLE_CYCLES && job->machine->core_count <= 1;
        return generic ? encode_generic(job, built_in) : encode_number(job, request.code);
    }
    if (pmk_same_name(job->spec->name, built_in->name))
        return LACKS(job, "the %s has no true equivalent: pmukit list shows what it has",
                     kind->title);
    /* Under perf's spelling the kernel's nearest event will do, but not under the portable id. */
    job->event->naming.name = NULL;
    return encode_generic(job, built_in);
}

/* A system unit's fields are its driver's choice, so go by the driver's name for the event. */
static int encode_by_any_spelling(const encoding *job, const pmk_request *request)
{
    const pmk_kind *kind = job->pmu->kind;
    const pmk_event_name *meant = pmk_event_of(kind, request);
    size_t position = 0;
    for (const pmk_event_name *row; meant && (row = pmk_next_event(kind, &position)) != NULL;) {
        if (row->code != meant->code || row->counters != meant->counters)
            continue;
        int error = pmk_format_apply_event(job->code, pmk_text_of(row->name), job->spec->terms,
                                           job->event, job->problem);
        if (error != PMK_E_EVENT)
            return error;
    }
    return LACKS(job, "the kernel's driver does not list it: give its code, as in %.64s/event=N/",
                 job->pmu->name);
}

static int encode_name(const encoding *job)
{
    pmk_text name = job->spec->name;
    bool on_core = job->pmu->role == PMK_PMU_CORE;
    pmk_request request;
    uint64_t number;
    const pmk_built_in *built_in = on_core ? pmk_built_in_find(name) : NULL;
    if (built_in != NULL && built_in->class == PMK_LINUX_HARDWARE)
        return encode_built_in(job, built_in);
    int error = pmk_format_apply_event(job->code, name, job->spec->terms, job->event, job->problem);
    if (error != PMK_E_EVENT)
        return error;
    error = look_up(job->pmu->kind, name, &request);
    if (error == 0)
        return on_core ? encode_number(job, request.code) : encode_by_any_spelling(job, &request);
    if (error != PMK_E_EVENT) {
        pmk_describe(job->problem, PMK_BAD_INPUT, "%s", pmk_strerror(error));
        return error;
    }
    bool named = job->spec->unit.length != 0;
    if ((on_core || (named && job->pmu->kind == NULL)) && pmk_linux_raw_code(name, &number))
        return encode_number(job, number);
    if (on_core && (built_in = pmk_built_in_find_cache_event(name)) != NULL)
        return encode_built_in(job, built_in);
    /* A first term with no value may be a flag, as in cpu/edge,event=0x3c/. */
    if (named && job->spec->terms.length != 0 &&
        pmk_format_apply(job->code, name, job->problem) == 0)
        return 0;
    return PMK_E_EVENT;
}

const char *pmk_linux_catalogue_name(const pmk_linux_code *code, pmk_text name)
{
    const pmk_kind *kind = code->pmu != NULL ? code->pmu->kind : NULL;
    pmk_request request = {.code = (uint32_t)code->config[0]};
    if (kind == NULL || code->type != code->pmu->type)
        return NULL;
    if (code->pmu->role == PMK_PMU_CORE ? request.code != code->config[0]
                                        : look_up(kind, name, &request) != 0)
        return NULL;
    for (unsigned index = 0; index < PMK_PORTABLE_COUNT; index++) {
        pmk_request portable = {0};
        if (pmk_request_portable(kind->type, index, &portable) == 0 &&
            portable.code == request.code)
            return pmk_portable_name(index);
    }
    const pmk_event_name *row = pmk_event_of(kind, &request);
    return row != NULL ? row->name : NULL;
}

int pmk_linux_encode(const pmk_linux_machine *machine, const pmk_linux_pmu *pmu,
                     const pmk_spec *spec, pmk_linux_event *event, pmk_linux_code *code,
                     pmk_problem *problem)
{
    encoding job = {machine, pmu, spec, event, code, problem};
    *code = (pmk_linux_code){.pmu = pmu, .type = pmu->type};
    int error = spec->name.length != 0 ? encode_name(&job) : 0;
    uint64_t named = code->config[0];
    if (error == 0)
        error = pmk_format_apply(code, spec->terms, problem);
    bool changed_by_terms = code->config[0] != named;
    if (error == 0 && code->type != pmu->type && changed_by_terms) {
        pmk_describe(problem, PMK_BAD_INPUT,
                     "a generic event cannot take that term: write %s/event=N,.../", pmu->name);
        return PMK_WHY(QUALIFIER);
    }
    if (error == 0 && (spec->name.length == 0 || changed_by_terms) && pmu->role == PMK_PMU_CORE)
        error = check_number(&job, code->config[0]);
    code->unproven |= machine->emulated && pmu->role == PMK_PMU_CORE;
    return error;
}
