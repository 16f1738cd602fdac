#include "targets/linux/lib/pfm.h"

#ifdef PMK_WITH_PFM

#include <dlfcn.h>
#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <string.h>

static struct {
    bool ready;
    __typeof__(pfm_initialize) *pfm_initialize;
    __typeof__(pfm_strerror) *pfm_strerror;
    __typeof__(pfm_get_os_event_encoding) *pfm_get_os_event_encoding;
    __typeof__(pfm_get_pmu_info) *pfm_get_pmu_info;
    __typeof__(pfm_get_event_next) *pfm_get_event_next;
    __typeof__(pfm_get_event_info) *pfm_get_event_info;
    __typeof__(pfm_get_event_attr_info) *pfm_get_event_attr_info;
} library;

static bool bind(void *handle, const char *name, void *function)
{
    void *symbol = dlsym(handle, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool succeeded(int error)
{
    errno = error == PFM_ERR_NOMEM ? ENOMEM : 0;
    return pmk_note_shortage_unless(error == PFM_SUCCESS);
}

#define BIND(name) bind(handle, #name, &library.name)

/* Out of memory it may miss a unit, and still report success. */
static bool initialize(void)
{
    errno = 0;
    int error = library.pfm_initialize();
    return succeeded(errno == ENOMEM ? PFM_ERR_NOMEM : error);
}

static void load(void)
{
    errno = 0;
    void *handle = dlopen("libpfm.so.4", RTLD_LAZY | RTLD_LOCAL);
    pmk_note_shortage_unless(handle != NULL);
    library.ready = handle != NULL && BIND(pfm_initialize) && BIND(pfm_strerror) &&
                    BIND(pfm_get_os_event_encoding) && BIND(pfm_get_pmu_info) &&
                    BIND(pfm_get_event_next) && BIND(pfm_get_event_info) &&
                    BIND(pfm_get_event_attr_info) && initialize();
}

static bool is_ready(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return library.ready;
}

const char *pmk_pfm_remedy(void)
{
    return is_ready() ? NULL : "model-specific names need libpfm4 installed";
}

int pmk_pfm_encode(const pmk_spec *spec, pmk_linux_code *code, pmk_problem *problem)
{
    char name[512];
    struct perf_event_attr attr = {0};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof request};
    if (spec->name.length + spec->terms.length + 2 > sizeof name || !is_ready())
        return PMK_E_EVENT;
    /* Our qualifiers follow commas, and libpfm4's colons. */
    char *end = mempcpy(name, spec->name.at, spec->name.length);
    pmk_text terms = spec->terms;
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        size_t length = term.key.length + (term.value.at != NULL ? 1 + term.value.length : 0);
        if (!pmk_is_neutral_term(&term))
            end = mempcpy(stpcpy(end, ":"), term.key.at, length);
    }
    *end = '\0';
    int error = library.pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH,
                                                  PFM_OS_PERF_EVENT, &request);
    if (error == PFM_ERR_NOTFOUND)
        return PMK_E_EVENT;
    if (!succeeded(error)) {
        pmk_describe(problem, PMK_BAD_INPUT, "libpfm4 says: %s; pmukit list %.*s shows its forms",
                     library.pfm_strerror(error), (int)strcspn(name, ":."), name);
        return PMK_WHY(QUALIFIER);
    }
    if (attr.exclude_user || attr.exclude_kernel) {
        pmk_describe(problem, PMK_BAD_INPUT, "put the modes at the end of the name, as :u or :k");
        return PMK_WHY(QUALIFIER);
    }
    *code =
        (pmk_linux_code){.type = attr.type, .config = {attr.config, attr.config1, attr.config2}};
    return 0;
}

/* An event with unit masks is listed once for each. */
static void list_event(const pfm_pmu_info_t *pmu, int index, pmk_linux_visitor visit, void *user)
{
    pfm_event_info_t event = {.size = sizeof event};
    bool has_masks = false;
    if (!succeeded(library.pfm_get_event_info(index, PFM_OS_PERF_EVENT, &event)))
        return;
    for (int position = 0; position < event.nattrs; position++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        char name[256];
        if (!succeeded(
                library.pfm_get_event_attr_info(index, position, PFM_OS_PERF_EVENT, &mask)) ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        has_masks = true;
        snprintf(name, sizeof name, "%s.%s", event.name, mask.name);
        visit(user, &(pmk_linux_listing){name, pmu->name, NULL, mask.desc});
    }
    if (!has_masks)
        visit(user, &(pmk_linux_listing){event.name, pmu->name, NULL, event.desc});
}

void pmk_pfm_list(pmk_linux_visitor visit, void *user)
{
    for (int number = 0; is_ready() && number < PFM_PMU_MAX; number++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (library.pfm_get_pmu_info((pfm_pmu_t)number, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type != PFM_PMU_TYPE_CORE)
            continue;
        for (int index = pmu.first_event; index >= 0; index = library.pfm_get_event_next(index))
            list_event(&pmu, index, visit, user);
    }
}

#else

const char *pmk_pfm_remedy(void)
{
    return "model-specific names need a build with -DPMUKIT_PFM=ON";
}

int pmk_pfm_encode(const pmk_spec *spec, pmk_linux_code *code, pmk_problem *problem)
{
    (void)spec, (void)code, (void)problem;
    return PMK_E_EVENT;
}

void pmk_pfm_list(pmk_linux_visitor visit, void *user)
{
    (void)visit, (void)user;
}

#endif
