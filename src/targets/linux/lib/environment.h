/* The settings and surroundings that decide whether the kernel's events count. Only files are read,
 * and /dev/mem is never opened. */
#ifndef PMK_TARGETS_LINUX_LIB_ENVIRONMENT_H
#define PMK_TARGETS_LINUX_LIB_ENVIRONMENT_H

#include "targets/linux/lib/files.h"

enum pmk_kernel_option {
    PMK_OPTION_UNKNOWN, /* the kernel's configuration is not installed */
    PMK_OPTION_OFF,
    PMK_OPTION_ON,
    PMK_OPTION_MODULE
};

/* Such as "PERF_EVENTS". */
enum pmk_kernel_option pmk_linux_option(const char *name);

/* The kind of container or of virtual machine, or null outside one. */
const char *pmk_linux_container(void);
const char *pmk_linux_hypervisor(void);

/* Reads kernel.perf_event_paranoid; false if the kernel has no perf events. */
bool pmk_linux_paranoid_level(int *level);

/* Whether this process has the capability that lifts perf_event_paranoid. */
bool pmk_linux_is_privileged(void);

/* Whether the lock-up detector holds a counter of each core. */
bool pmk_linux_watchdog_counts(void);

enum pmk_pmu_node {
    PMK_NODE_NEEDLESS, /* the machine has no device tree, or its cores are not Arm's */
    PMK_NODE_MISSING,
    PMK_NODE_DISABLED,
    PMK_NODE_PRESENT
};

/* The core PMU's node in the device tree; `name` gets its name, if there is one. */
enum pmk_pmu_node pmk_linux_pmu_node(char name[PMK_FILE_NAME_SIZE]);

/* How many DMC-620 the firmware describes that no driver has taken. */
unsigned pmk_linux_driverless_dmc620(void);

enum pmk_dev_mem {
    PMK_DEV_MEM_OPEN,
    PMK_DEV_MEM_UNCLAIMED_ONLY, /* what no kernel driver has claimed */
    PMK_DEV_MEM_ABSENT,
    PMK_DEV_MEM_LOCKED_DOWN,
    PMK_DEV_MEM_DENIED
};

enum pmk_dev_mem pmk_linux_dev_mem(void);

#endif
