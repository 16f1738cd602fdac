#include "targets/linux/lib/machine.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/arm_pmu.h"

#if defined(__arm__) || defined(__aarch64__) || defined(__powerpc__)
#define MAY_BE_CATALOGUED true
#else
#define MAY_BE_CATALOGUED false
#endif

enum {
    QEMU_IDENTITY = 0x00051,
    ARM11_FAMILY = 0x41B, /* an identity without its last two digits */
    APPLE_IMPLEMENTER = 0x61
};

static const pmk_chip_names *chip_at(const pmk_linux_machine *machine, size_t index)
{
    return machine->chip_at != NULL ? machine->chip_at(index) : pmk_chips[index];
}

const pmk_kind *pmk_linux_kind_at(const pmk_linux_machine *machine, size_t index)
{
    if (machine->kind_at != NULL)
        return machine->kind_at(index);
    return pmk_mapped_kinds[index] != NULL ? pmk_mapped_kinds[index]() : NULL;
}

pmk_text pmk_linux_family_of(const pmk_linux_pmu *pmu)
{
    const char *last = strrchr(pmu->name, '_');
    if (pmu->role == PMK_PMU_CORE || last == NULL || last[1 + strspn(last + 1, "0123456789abcdef")])
        return pmk_text_of(pmu->name);
    return (pmk_text){pmu->name, (size_t)(last - pmu->name)};
}

bool pmk_linux_is_instance(pmk_text name, pmk_text unit)
{
    (void)pmk_skip_prefix(&name, "uncore_");
    for (size_t at = 0; at < unit.length; at++) {
        const char *wanted = unit.at[at] == ',' ? "_" : &unit.at[at];
        if (name.length == 0 || pmk_name_letter(*name.at) != pmk_name_letter(*wanted))
            return false;
        /* A number follows each part, unless the part ends with one: imc_1 is not imc_10. */
        bool numbered = (at + 1 == unit.length || unit.at[at + 1] == ',') &&
                        !isdigit((unsigned char)unit.at[at]);
        do
            name = (pmk_text){name.at + 1, name.length - 1};
        while (numbered && name.length != 0 && isdigit((unsigned char)*name.at));
    }
    return name.length == 0;
}

static const pmk_driver *driver_of(const pmk_chip_names *chip)
{
    return chip->chip->units[0].type->driver;
}

const pmk_kind *pmk_linux_core_kind(const pmk_chip_names *chip)
{
    const pmk_kind *kind = chip != NULL ? chip->units[0].kind : NULL;
    if (kind == NULL || kind->type->span != 0)
        return NULL;
    return driver_of(chip) == &pmk_arm_driver || kind->linux_pmu != NULL ? kind : NULL;
}

static const pmk_chip_names *chip_named(const pmk_linux_machine *machine, const char *name)
{
    const pmk_chip_names *chip;
    for (size_t index = 0; (chip = chip_at(machine, index)) != NULL; index++) {
        if (strcmp(chip->name, name) == 0)
            break;
    }
    return chip;
}

bool pmk_linux_is_apples(const char *pmu_name)
{
    return strncmp(pmu_name, "apple_", strlen("apple_")) == 0;
}

static bool has_codes_of_its_own(const char *pmu_name)
{
    return pmk_linux_is_apples(pmu_name) || strncmp(pmu_name, "armv6", strlen("armv6")) == 0 ||
           strncmp(pmu_name, "armv5", strlen("armv5")) == 0;
}

/* A virtual machine on an Apple core is given an Arm PMU instead. */
static bool has_apples_pmu(void)
{
    pmk_folder units;
    bool found = false;
    pmk_folder_open(&units, PMK_PMU_FOLDER);
    for (size_t index = 0; index < units.count; index++)
        found |= pmk_linux_is_apples(units.entries[index]->d_name);
    pmk_folder_close(&units);
    return found;
}

static const pmk_chip_names *arm_chip(pmk_linux_machine *machine, uint32_t identity)
{
    const pmk_chip_names *chip;
    if (identity >> 12 == APPLE_IMPLEMENTER && has_apples_pmu())
        return NULL;
    /* An ARM11 can give its architecture as 7, but its events have Armv6's codes. */
    if (identity >> 8 == ARM11_FAMILY)
        return NULL;
    machine->emulated |= identity == QEMU_IDENTITY;
    for (size_t index = 0; (chip = chip_at(machine, index)) != NULL; index++) {
        if (driver_of(chip) == &pmk_arm_driver && chip->chip->units[0].type->identity == identity)
            return chip;
    }
    return chip_named(machine, "arm");
}

/* The value of a "key : value" line, or null if the line has another key. */
static const char *value_of(const char *line, const char *key)
{
    if (strncmp(line, key, strlen(key)) != 0)
        return NULL;
    line += strlen(key);
    line += strspn(line, " \t");
    return *line == ':' ? line + 1 + strspn(line + 1, " ") : NULL;
}

const pmk_chip_names *pmk_linux_identify(pmk_linux_machine *machine, int cpu)
{
    /* Elsewhere the file names nothing of ours, and can take milliseconds to read. */
    FILE *info = MAY_BE_CATALOGUED || pmk_has_sysroot() ? pmk_open_file("/proc/cpuinfo") : NULL;
    const pmk_chip_names *chip = NULL;
    unsigned long implementer = 0;
    unsigned long architecture = 0;
    bool wanted = cpu < 0;
    char line[256];
    while (info != NULL && chip == NULL && fgets(line, sizeof line, info) != NULL) {
        const char *value;
        if ((value = value_of(line, "processor")) != NULL) {
            wanted = cpu < 0 || strtol(value, NULL, 10) == cpu;
        } else if ((value = value_of(line, "CPU implementer")) != NULL) {
            implementer = strtoul(value, NULL, 16);
        } else if ((value = value_of(line, "CPU architecture")) != NULL) {
            architecture = strtoul(value, NULL, 10);
        } else if (wanted && architecture >= 7 && (value = value_of(line, "CPU part")) != NULL) {
            chip = arm_chip(machine, (uint32_t)(implementer << 12 | strtoul(value, NULL, 16)));
        } else if (wanted && value_of(line, "revision") && (value = strstr(line, "(pvr 802"))) {
            char version = value[strlen("(pvr 802")];
            if (version == '0' || version == '1')
                chip = chip_named(machine, version == '0' ? "e500v1" : "e500v2");
        }
    }
    if (info != NULL)
        fclose(info);
    return chip;
}

static bool describe(const pmk_linux_machine *machine, const char *name, pmk_linux_pmu *pmu)
{
    char text[32];
    uint64_t type;
    const pmk_kind *kind;
    if (!pmk_read_file(text, sizeof text, PMK_PMU_FOLDER "/%s/type", name) ||
        !pmk_parse_unsigned(pmk_text_of(text), 10, &type))
        return false;
    *pmu = (pmk_linux_pmu){.type = (uint32_t)type, .role = PMK_PMU_OTHER};
    snprintf(pmu->name, sizeof pmu->name, "%s", name);
    pmu->has_cpus = pmk_cpu_list_of_pmu(&pmu->cpus, name, "cpus");
    if (pmu->has_cpus || !strcmp(name, "cpu") || !strcmp(name, "cpum_cf") ||
        !strncmp(name, "armv", 4)) {
        pmu->role = PMK_PMU_CORE;
        return true;
    }
    for (size_t index = 0; (kind = pmk_linux_kind_at(machine, index)) != NULL; index++) {
        if (kind->linux_pmu != NULL && !strncmp(name, kind->linux_pmu, strlen(kind->linux_pmu)))
            pmu->kind = kind;
    }
    pmu->has_cpus = pmk_cpu_list_of_pmu(&pmu->cpus, name, "cpumask");
    if (pmu->has_cpus || pmu->kind != NULL)
        pmu->role = PMK_PMU_SYSTEM;
    return true;
}

static void name_cores(pmk_linux_machine *machine)
{
    const pmk_chip_names *given = machine->chip;
    bool has_codes = pmk_linux_core_kind(given) != NULL;
    PMK_EACH_PMU (pmu, machine) {
        if (pmu->role != PMK_PMU_CORE)
            continue;
        const pmk_chip_names *found =
            pmk_linux_identify(machine, pmu->has_cpus ? pmk_cpu_list_next(&pmu->cpus, -1) : -1);
        /* A code of one family means something else on another, and the kernel would not mind. */
        if (has_codes && found != NULL)
            machine->wrong_chip |= driver_of(given) != driver_of(found);
        else if (has_codes)
            machine->wrong_chip |=
                has_codes_of_its_own(pmu->name) || (!MAY_BE_CATALOGUED && !pmk_has_sysroot());
        bool trusted = has_codes && (machine->core_count == 1 || found == NULL);
        pmu->kind = pmk_linux_core_kind(trusted ? given : found);
        if (machine->chip == NULL)
            machine->chip = found;
    }
    if (machine->chip == NULL && machine->core_count == 0)
        machine->chip = pmk_linux_identify(machine, -1);
}

void pmk_linux_machine_load(pmk_linux_machine *machine)
{
    pmk_folder folder;
    if (machine->loaded)
        return;
    machine->loaded = true;
    unsigned shortages = pmk_file_shortages();
    pmk_folder_open(&folder, PMK_PMU_FOLDER);
    machine->pmus = calloc(folder.count + 1, sizeof *machine->pmus);
    pmk_note_shortage_unless(machine->pmus != NULL);
    for (size_t index = 0; machine->pmus != NULL && index < folder.count; index++) {
        pmk_linux_pmu *pmu = &machine->pmus[machine->pmu_count];
        if (describe(machine, folder.entries[index]->d_name, pmu)) {
            machine->pmu_count++;
            machine->core_count += pmu->role == PMK_PMU_CORE;
        }
    }
    pmk_folder_close(&folder);
    name_cores(machine);
    machine->incomplete = pmk_file_shortages() != shortages;
}

void pmk_linux_machine_free(pmk_linux_machine *machine)
{
    free(machine->pmus);
    *machine = (pmk_linux_machine){0};
}
