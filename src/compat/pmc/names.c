/* The names of libpmc's constants. */
#include <errno.h>

#include "compat/pmc/library.h"
#include "drivers/dmc620.h"

typedef struct constant {
    unsigned value;
    const char *name;
} constant;

static const char *unknown(unsigned value)
{
    errno = pmk_pmc_fail(EINVAL, "0x%x is none of those constants", value);
    return NULL;
}

static const char *name_in(const constant *table, unsigned value)
{
    while (table->name != NULL && table->value != value)
        table++;
    return table->name != NULL ? table->name : unknown(value);
}

/* clang-format off */
#define CAP(name) {PMC_CAP_##name, #name}
#define CLASS(name) {PMC_CLASS_##name, #name}
#define CPU(name) {PMC_CPU_##name, #name}
#define DISP(name) {PMC_DISP_##name, #name}
#define MODE(name) {PMC_MODE_##name, #name}
#define STATE(name) {PMC_STATE_##name, #name}

static const constant capabilities[] = {
    CAP(INTERRUPT), CAP(USER), CAP(SYSTEM), CAP(EDGE), CAP(THRESHOLD), CAP(READ), CAP(WRITE),
    CAP(INVERT), CAP(QUALIFIER), CAP(PRECISE), CAP(TAGGING), CAP(CASCADE), CAP(SYSWIDE),
    CAP(DOMWIDE), {0}};
static const constant classes[] = {
    CLASS(TSC), CLASS(XSCALE), CLASS(SOFT), CLASS(ARMV7), CLASS(ARMV8), CLASS(E500),
    CLASS(DMC620_PMU_CD2), CLASS(DMC620_PMU_C), CLASS(CMN600_PMU), CLASS(GENERIC), CLASS(OTHER),
    {0}};
static const constant cpu_types[] = {
    CPU(INTEL_XSCALE), CPU(GENERIC), CPU(ARMV7_CORTEX_A5), CPU(ARMV7_CORTEX_A7),
    CPU(ARMV7_CORTEX_A8), CPU(ARMV7_CORTEX_A9), CPU(ARMV7_CORTEX_A15), CPU(ARMV7_CORTEX_A17),
    CPU(ARMV8_CORTEX_A53), CPU(ARMV8_CORTEX_A57), CPU(ARMV8_CORTEX_A76), {0}};
static const constant dispositions[] = {
    DISP(STANDALONE), DISP(FREE), DISP(THREAD), DISP(UNKNOWN), {0}};
static const constant modes[] = {MODE(SS), MODE(SC), MODE(TS), MODE(TC), {0}};
static const constant states[] = {
    STATE(DISABLED), STATE(FREE), STATE(ALLOCATED), STATE(STOPPED), STATE(RUNNING), STATE(DELETED),
    {0}};
/* clang-format on */

const char *pmc_name_of_capability(enum pmc_caps cap)
{
    return name_in(capabilities, cap);
}

const char *pmc_name_of_class(enum pmc_class cl)
{
    return name_in(classes, cl);
}

const char *pmc_name_of_cputype(enum pmc_cputype type)
{
    return name_in(cpu_types, type);
}

const char *pmc_name_of_disposition(enum pmc_disp disposition)
{
    return name_in(dispositions, disposition);
}

const char *pmc_name_of_mode(enum pmc_mode mode)
{
    return name_in(modes, mode);
}

const char *pmc_name_of_state(enum pmc_state state)
{
    return name_in(states, state);
}

const char *pmc_name_of_event(enum pmc_event event)
{
    bool on_clk = event >= PMC_EV_DMC620_PMU_C_FIRST;
    pmk_request request = {.code = (uint32_t)event - (on_clk ? PMC_EV_DMC620_PMU_C_FIRST
                                                             : PMC_EV_DMC620_PMU_CD2_FIRST),
                           .counters = on_clk ? DMC620_CLK_COUNTERS : DMC620_CLKDIV2_COUNTERS};
    const pmk_event_name *row = pmk_event_of(pmk_dmc620(), &request);
    return row != NULL ? row->name : unknown(event);
}
