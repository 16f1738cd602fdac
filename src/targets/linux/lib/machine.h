/* The kernel's units, and what the catalogue knows of them. */
#ifndef PMK_TARGETS_LINUX_LIB_MACHINE_H
#define PMK_TARGETS_LINUX_LIB_MACHINE_H

#include "catalogue/chip.h"
#include "targets/linux/lib/cpu_list.h"
#include "targets/linux/lib/files.h"

enum pmk_pmu_role {
    PMK_PMU_CORE,   /* one kind of CPU core */
    PMK_PMU_SYSTEM, /* belongs to no task: a memory controller, say */
    PMK_PMU_OTHER
};

typedef struct pmk_linux_pmu {
    char name[PMK_FILE_NAME_SIZE];
    uint32_t type;
    enum pmk_pmu_role role;
    bool has_cpus;
    pmk_cpu_list cpus; /* a core's CPUs, or those on which to open a system unit */
    const pmk_kind *kind;
} pmk_linux_pmu;

/* Start it zeroed, with any of the first three fields set. */
typedef struct pmk_linux_machine {
    const pmk_chip_names *chip;                     /* the user's, or else detected */
    const pmk_chip_names *(*chip_at)(size_t index); /* for a catalogue other than the built-in */
    const pmk_kind *(*kind_at)(size_t index);

    bool loaded;
    bool incomplete; /* memory or descriptors ran out while it was loaded */
    bool emulated;   /* the CPU says that it is QEMU's own */
    bool wrong_chip; /* the user's chip is not this machine's */
    pmk_linux_pmu *pmus;
    size_t pmu_count, core_count;
} pmk_linux_machine;

/* Reads sysfs, the first time. Software events never need it. */
void pmk_linux_machine_load(pmk_linux_machine *machine);
void pmk_linux_machine_free(pmk_linux_machine *machine);

/* A unit's name without its instance: "arm_dmc620" for "arm_dmc620_10008c000". */
pmk_text pmk_linux_family_of(const pmk_linux_pmu *pmu);

/* Whether the kernel's name is that of the unit as perf writes it: imx8_ddr0 for imx8_ddr, or
 * hisi_sccl1_l3c0 for "hisi_sccl,l3c". */
bool pmk_linux_is_instance(pmk_text name, pmk_text unit);

/* Whether it is the unit of an Apple core, which takes none of Arm's event codes. */
bool pmk_linux_is_apples(const char *pmu_name);

/* The catalogue's memory-mapped kinds; null past the last. */
const pmk_kind *pmk_linux_kind_at(const pmk_linux_machine *machine, size_t index);

/* The chip's core, if the kernel takes its codes as raw events; or null. */
const pmk_kind *pmk_linux_core_kind(const pmk_chip_names *chip);

/* The catalogue's chip for one CPU (-1: the first), from /proc/cpuinfo; or null. */
const pmk_chip_names *pmk_linux_identify(pmk_linux_machine *machine, int cpu);

#define PMK_EACH_PMU(pmu, machine)                                                                 \
    for (pmk_linux_pmu * (pmu) = (machine)->pmus;                                                  \
         (pmu) != NULL && (pmu) != (machine)->pmus + (machine)->pmu_count; (pmu)++)

#endif
