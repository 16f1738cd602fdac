#include "targets/linux/lib/environment.h"

#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEVICE_TREE "/sys/firmware/devicetree/base"
#define PLATFORM_DEVICES "/sys/bus/platform/devices"

enum {
    CAPABILITY_PERFMON = 38, /* newer than some headers */
    NODE_DEPTH = 3,
    PATH_SIZE = 1024
};

/* Looks for a line, or a string of a device-tree list, that starts with `start` and holds `word`.
 * Closes the file, which may be null. */
static bool has_item(FILE *file, int delimiter, const char *start, const char *word)
{
    char *item = NULL;
    size_t size = 0;
    bool found = false;
    while (file != NULL && !found && getdelim(&item, &size, delimiter, file) > 0)
        found = strncmp(item, start, strlen(start)) == 0 && strstr(item, word) != NULL;
    free(item);
    if (file != NULL)
        fclose(file);
    return found;
}

static bool file_mentions(const char *path, const char *word)
{
    return has_item(pmk_open_file("%s", path), '\n', "", word);
}

static bool exists(const char *path)
{
    struct stat found;
    return pmk_stat_file(&found, "%s", path);
}

enum pmk_kernel_option pmk_linux_option(const char *name)
{
    char release[128] = "";
    char line[256];
    pmk_read_file(release, sizeof release, "/proc/sys/kernel/osrelease");
    FILE *config = pmk_open_file("/boot/config-%s", release);
    if (config == NULL && (config = pmk_open_file("/lib/modules/%s/config", release)) == NULL)
        return PMK_OPTION_UNKNOWN;
    enum pmk_kernel_option option = PMK_OPTION_OFF;
    while (fgets(line, sizeof line, config) != NULL) {
        pmk_text rest = pmk_text_of(line);
        if (pmk_skip_prefix(&rest, "CONFIG_") && pmk_skip_prefix(&rest, name) &&
            pmk_skip_prefix(&rest, "=") && *rest.at != 'n')
            option = *rest.at == 'm' ? PMK_OPTION_MODULE : PMK_OPTION_ON;
    }
    fclose(config);
    return option;
}

const char *pmk_linux_container(void)
{
    static const char *const groups[][2] = {
        {"kubepods", "Kubernetes"}, {"docker", "Docker"}, {"lxc", "LXC"}};
    if (exists("/.dockerenv"))
        return "Docker";
    if (exists("/run/.containerenv"))
        return "Podman";
    for (size_t index = 0; index < PMK_LENGTH(groups); index++) {
        if (file_mentions("/proc/1/cgroup", groups[index][0]))
            return groups[index][1];
    }
    return exists("/run/systemd/container") ? "known to systemd" : NULL;
}

const char *pmk_linux_hypervisor(void)
{
    static const char *const vendors[] = {"QEMU", "VMware", "Xen", "Parallels"};
    for (size_t index = 0; index < PMK_LENGTH(vendors); index++) {
        if (file_mentions("/sys/class/dmi/id/sys_vendor", vendors[index]))
            return vendors[index];
    }
    if (file_mentions("/sys/hypervisor/type", "xen"))
        return "Xen";
    if (has_item(pmk_open_file(DEVICE_TREE "/compatible"), '\0', "linux,dummy-virt", ""))
        return "QEMU's virt board, or its like";
    return has_item(pmk_open_file("/proc/cpuinfo"), '\n', "flags", " hypervisor")
               ? "the CPU reports a hypervisor"
               : NULL;
}

static bool has_capability(unsigned number)
{
    FILE *status = pmk_open_file("/proc/self/status");
    unsigned long long effective = 0;
    char line[256];
    if (status == NULL)
        return geteuid() == 0;
    while (fgets(line, sizeof line, status) != NULL) {
        if (strncmp(line, "CapEff:", strlen("CapEff:")) == 0)
            effective = strtoull(line + strlen("CapEff:"), NULL, 16);
    }
    fclose(status);
    return (effective >> number & 1) != 0;
}

bool pmk_linux_paranoid_level(int *level)
{
    char text[32];
    bool known = pmk_read_file(text, sizeof text, "/proc/sys/kernel/perf_event_paranoid");
    *level = (int)strtol(text, NULL, 10);
    return known;
}

bool pmk_linux_is_privileged(void)
{
    return has_capability(CAP_SYS_ADMIN) || has_capability(CAPABILITY_PERFMON);
}

bool pmk_linux_watchdog_counts(void)
{
    return file_mentions("/proc/sys/kernel/nmi_watchdog", "1");
}

/* Interconnects and power controllers have nodes called pmu too. */
static bool is_core_pmu(const char *node)
{
    static const char *const makers[] = {
        "arm,cortex-",    "arm,neoverse-", "arm,armv8-", "arm,arm11",      "qcom,krait-",
        "qcom,scorpion-", "apple,",        "cavium,",    "nvidia,denver-", "brcm,vulcan-"};
    for (size_t index = 0; index < PMK_LENGTH(makers); index++) {
        if (has_item(pmk_open_file("%s/compatible", node), '\0', makers[index], "-pmu"))
            return true;
    }
    return false;
}

static enum pmk_pmu_node search_nodes(const char *parent, unsigned depth, char *name)
{
    enum pmk_pmu_node best = PMK_NODE_MISSING;
    pmk_folder children;
    pmk_folder_open(&children, "%s", parent);
    for (size_t index = 0; index < children.count && best != PMK_NODE_PRESENT; index++) {
        const char *child = children.entries[index]->d_name;
        enum pmk_pmu_node found = PMK_NODE_MISSING;
        char node[PATH_SIZE];
        char status[16] = "okay";
        if (children.entries[index]->d_type == DT_REG ||
            snprintf(node, sizeof node, "%s/%s", parent, child) >= (int)sizeof node)
            continue;
        if (is_core_pmu(node)) {
            bool stated = pmk_read_file(status, sizeof status, "%s/status", node);
            found = !stated || strncmp(status, "ok", 2) == 0 ? PMK_NODE_PRESENT : PMK_NODE_DISABLED;
            snprintf(name, PMK_FILE_NAME_SIZE, "%s", child);
        } else if (depth > 1) {
            found = search_nodes(node, depth - 1, name);
        }
        best = found > best ? found : best;
    }
    pmk_folder_close(&children);
    return best;
}

enum pmk_pmu_node pmk_linux_pmu_node(char name[PMK_FILE_NAME_SIZE])
{
    if (!exists(DEVICE_TREE "/cpus") || !file_mentions("/proc/cpuinfo", "CPU implementer"))
        return PMK_NODE_NEEDLESS;
    return search_nodes(DEVICE_TREE, NODE_DEPTH, name);
}

unsigned pmk_linux_driverless_dmc620(void)
{
    pmk_folder devices;
    unsigned count = 0;
    pmk_folder_open(&devices, PLATFORM_DEVICES);
    for (size_t index = 0; index < devices.count; index++) {
        const char *name = devices.entries[index]->d_name;
        struct stat driver;
        count += strncmp(name, "ARMHD620:", strlen("ARMHD620:")) == 0 &&
                 !pmk_stat_file(&driver, PLATFORM_DEVICES "/%s/driver", name);
    }
    pmk_folder_close(&devices);
    return count;
}

enum pmk_dev_mem pmk_linux_dev_mem(void)
{
    static const char lockdown[] = "/sys/kernel/security/lockdown";
    struct stat device;
    if (!pmk_stat_file(&device, "/dev/mem"))
        return PMK_DEV_MEM_ABSENT;
    if (file_mentions(lockdown, "[integrity]") || file_mentions(lockdown, "[confidentiality]"))
        return PMK_DEV_MEM_LOCKED_DOWN;
    mode_t writable = device.st_uid == geteuid()   ? S_IWUSR
                      : device.st_gid == getegid() ? S_IWGRP
                                                   : S_IWOTH;
    if (!has_capability(CAP_SYS_RAWIO) ||
        ((device.st_mode & writable) == 0 && !has_capability(CAP_DAC_OVERRIDE)))
        return PMK_DEV_MEM_DENIED;
    return pmk_linux_option("IO_STRICT_DEVMEM") == PMK_OPTION_ON &&
                   !file_mentions("/proc/cmdline", "iomem=relaxed")
               ? PMK_DEV_MEM_UNCLAIMED_ONLY
               : PMK_DEV_MEM_OPEN;
}
