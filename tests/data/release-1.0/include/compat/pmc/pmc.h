/* The counting calls of FreeBSD's libpmc, over pmukit. See pmukit-pmc(3).
 * Calls that return int give 0 (or a count), or -1 with errno. Any thread may make them. */
#ifndef PMUKIT_COMPAT_PMC_H
#define PMUKIT_COMPAT_PMC_H

#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint32_t pmc_id_t;
typedef uint64_t pmc_value_t;

#define PMC_CLASS_MAX 8
#define PMC_NAME_MAX 64
#define PMC_CPU_ANY (~0)
#define PMC_ID_INVALID (~(pmc_id_t)0)

#define PMC_ID_TO_ROWINDEX(id) ((id)&0xFFU)
#define PMC_ID_TO_CLASS(id) ((id) >> 8 & 0xFFU)
#define PMC_ID_TO_MODE(id) ((id) >> 16 & 0xFU)
#define PMC_ID_TO_CPU(id) ((id) >> 20 & 0xFFFU)

/* System or thread scope; sampling, which pmukit does not do, or counting. */
enum pmc_mode {
    PMC_MODE_SS = 0,
    PMC_MODE_SC = 1,
    PMC_MODE_TS = 2,
    PMC_MODE_TC = 3
};

enum pmc_caps {
    PMC_CAP_INTERRUPT = 0x1,
    PMC_CAP_USER = 0x2,
    PMC_CAP_SYSTEM = 0x4,
    PMC_CAP_EDGE = 0x8,
    PMC_CAP_THRESHOLD = 0x10,
    PMC_CAP_READ = 0x20,
    PMC_CAP_WRITE = 0x40,
    PMC_CAP_INVERT = 0x80,
    PMC_CAP_QUALIFIER = 0x100,
    PMC_CAP_PRECISE = 0x200,
    PMC_CAP_TAGGING = 0x400,
    PMC_CAP_CASCADE = 0x800,
    PMC_CAP_SYSWIDE = 0x1000,
    PMC_CAP_DOMWIDE = 0x2000
};

enum pmc_state {
    PMC_STATE_DISABLED = 0,
    PMC_STATE_FREE = 1,
    PMC_STATE_ALLOCATED = 2,
    PMC_STATE_STOPPED = 3,
    PMC_STATE_RUNNING = 4,
    PMC_STATE_DELETED = 5
};

enum pmc_disp {
    PMC_DISP_STANDALONE = 0,
    PMC_DISP_FREE = 1,
    PMC_DISP_THREAD = 2,
    PMC_DISP_UNKNOWN = 3
};

enum pmc_class {
    PMC_CLASS_TSC = 0x00,
    PMC_CLASS_XSCALE = 0x0A,
    PMC_CLASS_SOFT = 0x0F,
    PMC_CLASS_ARMV7 = 0x10,
    PMC_CLASS_ARMV8 = 0x11,
    PMC_CLASS_E500 = 0x13,
    PMC_CLASS_DMC620_PMU_CD2 = 0x16,
    PMC_CLASS_DMC620_PMU_C = 0x17,
    PMC_CLASS_CMN600_PMU = 0x18,
    PMC_CLASS_GENERIC = 0xF0, /* pmukit's own: the counters of any other CPU */
    PMC_CLASS_OTHER = 0xF1    /* pmukit's own: any other unit */
};

enum pmc_cputype {
    PMC_CPU_INTEL_XSCALE = 0x100,
    PMC_CPU_GENERIC = 0x400,
    PMC_CPU_ARMV7_CORTEX_A5 = 0x500,
    PMC_CPU_ARMV7_CORTEX_A7 = 0x501,
    PMC_CPU_ARMV7_CORTEX_A8 = 0x502,
    PMC_CPU_ARMV7_CORTEX_A9 = 0x503,
    PMC_CPU_ARMV7_CORTEX_A15 = 0x504,
    PMC_CPU_ARMV7_CORTEX_A17 = 0x505,
    PMC_CPU_ARMV8_CORTEX_A53 = 0x600,
    PMC_CPU_ARMV8_CORTEX_A57 = 0x601,
    PMC_CPU_ARMV8_CORTEX_A76 = 0x602
};

/* A DMC-620 event is its class's first plus its code. Other events have no number. */
enum pmc_event {
    PMC_EV_DMC620_PMU_CD2_FIRST = 0x14500,
    PMC_EV_DMC620_PMU_CD2_LAST = 0x14519,
    PMC_EV_DMC620_PMU_C_FIRST = 0x14520,
    PMC_EV_DMC620_PMU_C_LAST = 0x14522
};

#define PMC_F_DESCENDANTS 0x2U /* also counts the processes that a target starts */
#define PMC_F_LOG_PROCCSW 0x4U /* there is no log: these two give EOPNOTSUPP */
#define PMC_F_LOG_PROCEXIT 0x8U
#define PMC_F_CALLCHAIN 0x80U /* these two mean nothing when counting */
#define PMC_F_USERCALLCHAIN 0x100U

struct pmc_classinfo {
    enum pmc_class pm_class;
    uint32_t pm_caps;
    uint32_t pm_width;
    uint32_t pm_num;
};

struct pmc_cpuinfo {
    enum pmc_cputype pm_cputype;
    uint32_t pm_ncpu;
    uint32_t pm_npmc;
    uint32_t pm_nclass;
    struct pmc_classinfo pm_classes[PMC_CLASS_MAX];
};

/* Call it first; until then the calls that need it give ENXIO. Repeating it is harmless. */
int pmc_init(void);

/* `spec` is name[,qualifier]... PMC_MODE_SC needs a CPU's number, and PMC_MODE_TC needs
 * PMC_CPU_ANY. The counter is stopped, at `count`; older code may leave that argument out.
 * EINVAL: a bad argument, or no suitable counter. ENXIO: the CPU is offline. EOPNOTSUPP: sampling,
 * logging, or a capability that the class lacks. EPERM. */
int pmc_allocate(const char *spec, enum pmc_mode mode, uint32_t flags, int cpu, pmc_id_t *id,
                 uint64_t count);
#define PMC_FIRST_SIX_(spec, mode, flags, cpu, id, count, ...) spec, mode, flags, cpu, id, count
#define pmc_allocate(...) (pmc_allocate)(PMC_FIRST_SIX_(__VA_ARGS__, 0, 0))

/* Calls that take an id give ESRCH if the process has no counters, and EINVAL for a wrong id.
 * A PMC_MODE_TC counter that is started with no target attaches to the caller's process. */
int pmc_release(pmc_id_t id);
int pmc_start(pmc_id_t id);
int pmc_stop(pmc_id_t id);

/* A count that is not exact is stored all the same, with EOVERFLOW if a wrap may have been missed
 * and EIO for any other doubt. The doubt lasts until the counter is written. */
int pmc_read(pmc_id_t id, pmc_value_t *value);

/* EBUSY while it runs. */
int pmc_write(pmc_id_t id, pmc_value_t value);
int pmc_set(pmc_id_t id, pmc_value_t value);
int pmc_rw(pmc_id_t id, pmc_value_t newvalue, pmc_value_t *oldvalue);

/* A `pid` of 0 is the caller. EINVAL for a system-scope counter, ESRCH for no such process. Attach
 * also gives EBUSY while it runs, EEXIST and EPERM. */
int pmc_attach(pmc_id_t id, pid_t pid);
int pmc_detach(pmc_id_t id, pid_t pid);

/* Those of the counter's class. */
int pmc_capabilities(pmc_id_t id, uint32_t *caps);
int pmc_width(pmc_id_t id, uint32_t *width);

/* The library owns *info. */
int pmc_cpuinfo(const struct pmc_cpuinfo **info);
int pmc_ncpu(void);
int pmc_npmc(int cpu);

/* The caller frees *names, but not its strings. */
int pmc_event_names_of_class(enum pmc_class cl, const char ***names, int *count);

/* The constant without its prefix; or null, with EINVAL. */
const char *pmc_name_of_capability(enum pmc_caps cap);
const char *pmc_name_of_class(enum pmc_class cl);
const char *pmc_name_of_cputype(enum pmc_cputype type);
const char *pmc_name_of_disposition(enum pmc_disp disposition);
const char *pmc_name_of_event(enum pmc_event event);
const char *pmc_name_of_mode(enum pmc_mode mode);
const char *pmc_name_of_state(enum pmc_state state);

/* ---- pmukit's additions ---- */

struct pmk_context;

/* Before pmc_init() (EBUSY after it): also counts on the units that pmk_add_unit() gave the
 * context, such as a DMC-620 with no kernel driver. The context then belongs to the library. */
int pmc_use_context(struct pmk_context *context);

/* The cause and the remedy of this thread's last failure. It lasts until the next. */
const char *pmc_explain(void);

#ifdef __cplusplus
}
#endif

#endif
