/* The kernel's events, and the machine around them. */
#include "doctor/checks.h"

#ifdef PMK_WITH_LINUX

#include <string.h>

#include "core/self_test.h"
#include "targets/linux/lib/available.h"
#include "targets/linux/lib/environment.h"
#include "targets/linux/lib/machine.h"

typedef struct linux_check {
    pmk_examiner base;
    diagnosis *into;
    enum severity if_uncounted;
    const char *hypervisor;
    bool cycles_counted;
} linux_check;

static void check_paranoia(linux_check *self, int level, bool permitted)
{
    static const char *const effects[] = {
        "-a, -C, top and memory controllers' events are forbidden",
        "only your own processes count, in user mode only", "all counting is forbidden"};
    /* From 3 up is some distributions' own addition; elsewhere it acts as 2. */
    int effect = level > 2 && permitted ? 2 : level > 2 ? 3 : level;
    if (level <= 0)
        found(self->into, SEVERITY_OK, "paranoid", NULL, NULL,
              "kernel.perf_event_paranoid is %d, which lets anybody count", level);
    else if (pmk_linux_is_privileged())
        found(self->into, SEVERITY_OK, "paranoid", NULL, NULL,
              "kernel.perf_event_paranoid is %d, which does not bind this privileged process",
              level);
    else
        found(self->into, effect == 3 ? self->if_uncounted : SEVERITY_WARNING, "paranoid", NULL,
              "run as root, or sysctl kernel.perf_event_paranoid=0 (2 for your own processes in "
              "user mode, 1 with kernel mode)",
              "kernel.perf_event_paranoid is %d: %s", level, effects[effect - 1]);
}

/* Returns whether this process may count anything. */
static bool check_permission(linux_check *self)
{
    pmk_problem why;
    int level;
    const char *container = pmk_linux_container();
    enum pmk_linux_access access = pmk_linux_try_event("page-faults", &why);
    bool permitted = access <= PMK_LINUX_USER_ONLY;
    if (!pmk_linux_paranoid_level(&level) &&
        (!permitted || pmk_linux_option("PERF_EVENTS") == PMK_OPTION_OFF)) {
        found(self->into, self->if_uncounted, "kernel", NULL,
              "use a kernel built with CONFIG_PERF_EVENTS, and mount /proc",
              "the kernel has no perf events");
        return false;
    }
    check_paranoia(self, level, permitted);
    if (!permitted && (level <= 2 || pmk_linux_is_privileged() || container != NULL))
        found(self->into, self->if_uncounted, "container", NULL,
              "grant CAP_PERFMON (docker run --cap-add PERFMON), and allow perf_event_open in the "
              "seccomp profile",
              "perf events are refused inside this %s", container ? "container" : "sandbox");
    else if (container != NULL)
        found(self->into, SEVERITY_NOTE, "container", NULL, NULL,
              "this is a container (%s): units and sysctls are the host's", container);
    if (permitted)
        found(self->into, SEVERITY_OK, "software", NULL, NULL, "software events can count");
    return permitted;
}

static void explain_no_core_unit(linux_check *self)
{
    char node[PMK_FILE_NAME_SIZE];
    enum pmk_pmu_node state = pmk_linux_pmu_node(node);
    enum severity severity = self->if_uncounted;
    bool lacks_driver = state != PMK_NODE_NEEDLESS && pmk_linux_option("ARM_PMU") == PMK_OPTION_OFF;
    if (self->hypervisor != NULL)
        found(self->into, severity, "virtual-machine", NULL,
              "give it a virtual PMU (QEMU: -cpu host,pmu=on; VMware: virtual CPU performance "
              "counters), or use a bare-metal machine",
              "this virtual machine (%s) has no hardware counters", self->hypervisor);
    else if (state == PMK_NODE_MISSING)
        found(self->into, severity, "device-tree", NULL,
              "add one with the core's compatible string, such as arm,cortex-a53-pmu, and the "
              "interrupts from the chip's manual",
              "the device tree has no node for the cores' PMU");
    else if (state == PMK_NODE_DISABLED)
        found(self->into, severity, "device-tree", NULL, "set its status to \"okay\"",
              "the device tree's node %s is disabled", node);
    if (lacks_driver)
        found(self->into, severity, "driver", NULL,
              "build it with CONFIG_ARM_PMU and CONFIG_HW_PERF_EVENTS",
              "the kernel was built without the driver for the cores' PMU");
    else if (self->hypervisor == NULL && (state == PMK_NODE_PRESENT || state == PMK_NODE_NEEDLESS))
        found(self->into, severity, "driver", NULL,
              "dmesg | grep -i -e pmu -e perf says why; the kernel needs its PMU driver built in, "
              "and may be too old for this CPU",
              "no kernel driver has taken the cores' PMU");
}

/* Returns whether the cores have one. */
static bool check_kernel_units(linux_check *self)
{
    pmk_linux_machine machine = {0};
    pmk_linux_machine_load(&machine);
    size_t cores = machine.core_count;
    unsigned driverless = pmk_linux_driverless_dmc620();
    buffer others = {0};
    self->into->chip = copy_string(machine.chip != NULL ? machine.chip->name : NULL);
    self->into->emulated = machine.emulated;
    PMK_EACH_PMU (pmu, &machine) {
        if (pmu->role == PMK_PMU_CORE)
            found(self->into, SEVERITY_OK, "unit", pmu->name, NULL, "the kernel drives the %s",
                  pmu->kind != NULL ? pmu->kind->title : "cores' counters");
        else if (pmu->role == PMK_PMU_SYSTEM)
            buffer_print(&others, "%s%s", others.length > 0 ? ", " : "", pmu->name);
    }
    if (others.length > 0)
        found(self->into, SEVERITY_OK, "unit", NULL, NULL, "units outside the cores: %s",
              others.text);
    if (cores == 0)
        explain_no_core_unit(self);
    else if (self->hypervisor != NULL)
        found(self->into, SEVERITY_NOTE, "virtual-machine", NULL, NULL,
              "this is a virtual machine (%s): the hypervisor decides which events count",
              self->hypervisor);
    if (driverless > 0)
        found(self->into, SEVERITY_WARNING, "driver", NULL,
              "modprobe arm_dmc620_pmu (CONFIG_ARM_DMC620_PMU), or count with --pmu dmc620@ADDRESS",
              "no kernel driver has taken %u DMC-620 memory controller%s", driverless,
              driverless > 1 ? "s" : "");
    if (cores > 0 && pmk_linux_watchdog_counts())
        found(self->into, SEVERITY_NOTE, "in-use", NULL, "sysctl kernel.nmi_watchdog=0 frees it",
              "the kernel's lock-up detector holds a counter of each core");
    buffer_free(&others);
    pmk_linux_machine_free(&machine);
    return cores > 0;
}

static void tell(pmk_examiner *base, pmk_unit *unit, const pmk_verdict *verdict)
{
    linux_check *self = (linux_check *)base;
    pmk_problem why;
    (void)unit;
    if (verdict->check != PMK_CHECK_EVENT)
        return;
    bool cycles = pmk_portable_index(pmk_text_of(verdict->event)) == PMK_PORTABLE_CYCLES;
    self->cycles_counted |= cycles && verdict->reason == 0;
    if (verdict->reason == 0)
        found(self->into, SEVERITY_OK, "self-test", NULL, NULL, "%s: counted", verdict->event);
    else if (self->cycles_counted && (self->hypervisor != NULL || self->into->emulated))
        found(self->into, self->if_uncounted, "icount", NULL, ICOUNT_FIX,
              "instructions are not counted, as on an emulator without instruction counting");
    else if (pmk_linux_try_event(verdict->event, &why) > PMK_LINUX_USER_ONLY)
        found_sentence(self->into, self->if_uncounted, "self-test", NULL, verdict->event, why.text);
    else
        found(self->into, self->if_uncounted, "stuck", NULL,
              "stop other programs that count; on an Arm board, have the boot firmware enable "
              "non-invasive debug (NIDEN) and leave the secure state",
              "%s: the counter never moved", verdict->event);
}

int check_linux(diagnosis *into, bool alone, pmk_problem *problem)
{
    uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
    uint64_t memory[PMK_SET_WORDS(1, 0)];
    linux_check self = {{memory, sizeof memory, NULL, tell},
                        into,
                        alone ? SEVERITY_PROBLEM : SEVERITY_WARNING,
                        pmk_linux_hypervisor(),
                        false};
    pmk_context *context;
    bool permitted = check_permission(&self);
    if (!check_kernel_units(&self) || !permitted)
        return 0;
    int cause = pmk_init(&context, NULL, context_memory, sizeof context_memory);
    if (cause != 0)
        return pmk_fail(problem, PMK_FAILED, "%s", pmk_strerror(cause));
    pmk_platform_name_units(context);
    cause = pmk_examine_unit(&self.base, context->units);
    if (cause != 0 && alone && diagnosis_can_count(into))
        found_sentence(into, SEVERITY_PROBLEM, "self-test", NULL, NULL, pmk_strerror(cause));
    return 0;
}

void check_dev_mem(diagnosis *into, enum severity if_barred)
{
    static const char *const texts[][2] = {
        [PMK_DEV_MEM_OPEN] = {"is open to this process, for --pmu", NULL},
        [PMK_DEV_MEM_UNCLAIMED_ONLY] = {"reaches only what no kernel driver has claimed",
                                        "use or unload that driver, or boot with iomem=relaxed"},
        [PMK_DEV_MEM_ABSENT] = {"is missing, so --pmu cannot map a unit",
                                "use a kernel with CONFIG_DEVMEM, pass the device into the "
                                "container, or map a UIO device with --target mem:/dev/uio0"},
        [PMK_DEV_MEM_LOCKED_DOWN] = {"is barred by kernel lockdown, so --pmu cannot map a unit",
                                     "use the unit's kernel driver, or boot without Secure Boot "
                                     "and lockdown="},
        [PMK_DEV_MEM_DENIED] = {"is closed to this process, so --pmu cannot map a unit",
                                "run as root, with CAP_SYS_RAWIO"}};
    enum pmk_dev_mem state = pmk_linux_dev_mem();
    enum severity severity = state > PMK_DEV_MEM_UNCLAIMED_ONLY ? if_barred : SEVERITY_NOTE;
    found(into, state == PMK_DEV_MEM_OPEN ? SEVERITY_OK : severity, "dev-mem", NULL,
          texts[state][1], "/dev/mem %s", texts[state][0]);
}

#else

int check_linux(diagnosis *into, bool alone, pmk_problem *problem)
{
    (void)into, (void)alone;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "this pmukit cannot check Linux: give --target, or build it on Linux with "
                    "-DPMUKIT_LINUX=ON");
}

void check_dev_mem(diagnosis *into, enum severity if_barred)
{
    (void)into, (void)if_barred;
}

#endif
