#include "targets/gdb/layout.h"

#include <string.h>

#include "targets/gdb/access.h"

typedef struct layout {
    const architecture *architecture;
    /* A description is of this architecture if its name begins so, or if it lists the register. */
    const char *name_start, *only_register;
    const char *status_name;
    /* GDB's own numbers, for where the description is silent. Its general registers have their
     * DWARF numbers. */
    int pc, status;
    bool always_wide;
    /* Whether the status register can hold this value; null if that tells nothing. */
    bool (*is_status)(uint32_t value);
} layout;

static bool is_xpsr(uint32_t value)
{
    return (value & PMK_BIT(24)) != 0; /* Thumb */
}

static bool is_cpsr(uint32_t value)
{
    const uint32_t modes = 0x8CCF; /* those that exist among 0x10 to 0x1F */
    return (value & 0x10) != 0 && (modes >> (value & 15) & 1) != 0;
}

/* The first that fits applies. */
static const layout layouts[] = {
    {&architecture_cortex_m, NULL, "xpsr", "xpsr", 15, 25, false, is_xpsr},
    {&architecture_riscv, "riscv", NULL, NULL, 32, GDB_NO_REGISTER, false, NULL},
    {&architecture_aarch64, "aarch64", "x30", "cpsr", 32, 33, true, NULL},
    {&architecture_arm, "arm", "cpsr", "cpsr", 15, 25, false, is_cpsr},
};

static int number_of(const gdb_link *link, const char *name, int otherwise)
{
    const gdb_register *found = name != NULL ? gdb_register_named(&link->description, name) : NULL;
    return found != NULL ? found->number : otherwise;
}

/* Where the description does not tell, the ELF file may. */
static const layout *find_layout(const gdb_link *link)
{
    const char *name = link->description.architecture;
    const elf_file *elf = link->owner->elf;
    const layout *by_machine = NULL;
    for (const layout *each = layouts; each != PMK_END(layouts, PMK_LENGTH(layouts)); each++) {
        const char *start = each->name_start;
        if ((start != NULL && strncmp(name, start, strlen(start)) == 0) ||
            number_of(link, each->only_register, GDB_NO_REGISTER) != GDB_NO_REGISTER)
            return each;
        if (elf != NULL && start != NULL && each->architecture->machine == elf->machine)
            by_machine = each;
    }
    return name[0] == '\0' ? by_machine : NULL;
}

void gdb_find_registers(gdb_link *link)
{
    const gdb_description *description = &link->description;
    const gdb_register *pc = gdb_register_named(description, "pc");
    const layout *found = find_layout(link);
    const architecture *of = link->owner->architecture = found ? found->architecture : NULL;
    int *numbers = link->numbers;
    for (int index = 0; index < REGISTER_COUNT; index++) {
        bool exists = of != NULL && index < (int)of->register_count &&
                      (description->count == 0 || gdb_register_numbered(description, index));
        numbers[index] = exists ? index : GDB_NO_REGISTER;
    }
    if (found == NULL)
        return;
    link->wide = pc != NULL ? pc->bits == 64
                            : found->always_wide || strstr(description->architecture, "rv64");
    numbers[of->sp] = number_of(link, "sp", (int)of->sp);
    numbers[of->link] = number_of(link, "lr", (int)of->link);
    numbers[REGISTER_PC] = number_of(link, "pc", found->pc);
    numbers[REGISTER_STATUS] = number_of(link, found->status_name, found->status);
    numbers[REGISTER_PROCESS_SP] = number_of(link, "psp", GDB_NO_REGISTER);
    numbers[REGISTER_TRAP_PC] = number_of(link, "mepc", GDB_NO_REGISTER);
}

/* Packets carry the target's byte order and no description states it, but a status register seldom
 * makes sense both ways round. */
int gdb_find_byte_order(gdb_link *link)
{
    const layout *found = find_layout(link);
    uint64_t status;
    uint8_t bytes[4];
    if (found == NULL || found->is_status == NULL)
        return 0;
    if (gdb_get(link, link->numbers[REGISTER_STATUS], &status) != 0)
        return -1;
    number_to_bytes(bytes, sizeof bytes, true, status);
    if (!found->is_status((uint32_t)status) &&
        found->is_status((uint32_t)number_from_bytes(bytes, sizeof bytes, false))) {
        link->owner->big_endian = !link->owner->big_endian;
        gdb_clear_cache(link);
    }
    return 0;
}
