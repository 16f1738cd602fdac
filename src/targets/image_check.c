#include "targets/image_check.h"

#include <inttypes.h>
#include <string.h>

#include "os/progress.h"
#include "os/signals.h"
#include "targets/run_control.h"

#define OFFSET_ADVICE "if it runs from another address, give --elf-offset"
#define USUAL_BOOT_NS (5 * PMK_NS_PER_SECOND)
#define BOOT_CHECK_NS (100 * PMK_NS_PER_MS)

enum {
    SAMPLED_FUNCTIONS = 8,
    SAMPLED_BYTES = 64,
    BYTES_AT_ONCE = 1024,
    SOUGHT_BYTES = 16,
    MOST_OFFSETS_TRIED = 8
};

static int compare(const elf_file *elf, target *on, uint64_t address, const uint8_t *expected,
                   uint64_t size, pmk_problem *problem)
{
    uint8_t found[BYTES_AT_ONCE];
    for (uint64_t done = 0; done < size; done += sizeof found) {
        size_t part = size - done < sizeof found ? (size_t)(size - done) : sizeof found;
        if (on->scheme->memory(on, address + done, found, part, false, problem) != 0) {
            pmk_problem_append(problem, "; check that the target runs %s, and " OFFSET_ADVICE,
                               elf->path);
            return -1;
        }
        for (size_t at = 0; at < part; at++) {
            if (found[at] != expected[done + at])
                return pmk_fail(
                    problem, PMK_BAD_INPUT,
                    "%s does not match the target's memory at 0x%" PRIx64
                    ": load this build, or give the file that the target runs, or " OFFSET_ADVICE,
                    elf->path, address + done + at);
        }
    }
    return 0;
}

int elf_check_code(const elf_file *elf, target *on, uint64_t address, uint64_t size,
                   pmk_problem *problem)
{
    const elf_segment *segment = elf_segment_at(elf, address, size);
    pmk_problem ignored;
    if (segment == NULL)
        return 0; /* such as a function in the chip's ROM */
    uint64_t offset = address - segment->address;
    const uint8_t *expected = segment->bytes + offset;
    if (compare(elf, on, address, expected, size, problem) == 0)
        return 0;
    /* A target held at reset has yet to copy such code, or to map it. */
    if (segment->load_address == segment->address)
        return -1;
    return compare(elf, on, segment->load_address + offset, expected, size, &ignored);
}

static bool can_sample(const elf_symbol *symbol)
{
    return symbol->is_function && symbol->size > 0;
}

/* If `moved` is not null, only its functions are looked for, and `distance` higher. */
static int check_functions(const elf_file *elf, target *on, const elf_segment *moved,
                           uint64_t distance, pmk_problem *problem)
{
    size_t functions = 0;
    for (size_t index = 0; index < elf->symbol_count; index++)
        functions += can_sample(&elf->symbols[index]);
    /* Only functions, as flash tools patch vector tables and headers. The last is always among
     * them: any change of size in another build moves it. */
    size_t stride = functions / SAMPLED_FUNCTIONS + 1;
    for (size_t index = 0; index < elf->symbol_count; index++) {
        const elf_symbol *symbol = &elf->symbols[index];
        uint64_t size = symbol->size < SAMPLED_BYTES ? symbol->size : SAMPLED_BYTES;
        if (!can_sample(symbol) || --functions % stride != 0)
            continue;
        if (moved == NULL && elf_check_code(elf, on, symbol->address, size, problem) != 0)
            return -1;
        if (moved != NULL && elf_segment_at(elf, symbol->address, size) == moved &&
            compare(elf, on, symbol->address + distance, elf_bytes_at(elf, symbol->address, size),
                    size, problem) != 0)
            return -1;
    }
    return 0;
}

int elf_check_target(const elf_file *elf, target *on, pmk_problem *problem)
{
    return check_functions(elf, on, NULL, 0, problem);
}

/* Looks in the file for the code at which the core is halted. If the rest of that segment lies
 * around it, describes the problem as that. */
static bool explain_by_offset(const elf_file *elf, target *on, pmk_problem *problem)
{
    uint64_t pc = target_core(on).pc;
    uint8_t code[SOUGHT_BYTES];
    unsigned tried = 0;
    pmk_problem ignored;
    if (on->scheme->memory(on, pc, code, sizeof code, false, &ignored) != 0)
        return false;
    for (const elf_segment *each = elf->segments;
         each != PMK_END(elf->segments, elf->segment_count); each++) {
        for (uint64_t at = 0; at + sizeof code <= each->size && tried < MOST_OFFSETS_TRIED;
             at += 2) {
            uint64_t distance = pc - (each->address + at);
            if (distance == 0 || memcmp(each->bytes + at, code, sizeof code) != 0)
                continue;
            tried++;
            if (check_functions(elf, on, each, distance, &ignored) != 0)
                continue;
            uint64_t offset = elf->offset + distance;
            bool down = offset > INT64_MAX;
            pmk_describe(problem, PMK_BAD_INPUT,
                         "the target runs %s from another address: give --elf-offset %s0x%" PRIx64,
                         elf->path, down ? "-" : "", down ? -offset : offset);
            return true;
        }
    }
    return false;
}

/* Halting at the entry point lets a function that runs only at start-up be measured. */
static int let_boot(const elf_file *elf, target *on)
{
    uint64_t address = elf_running_address(elf, elf->entry);
    breakpoint entry = {address, breakpoint_length(on->architecture, address % 4 != 0), true};
    pmk_problem ignored; /* that the image is not there says more */
    if (target_run(on, &entry, !suspension_is_waiting(), RUN_FREELY, &ignored) != 0 ||
        target_wait(on, pmk_now_ns() + BOOT_CHECK_NS, &ignored) < 0)
        return -1;
    return target_halt(on, &ignored);
}

int elf_await_target(const elf_file *elf, target *on, pmk_problem *problem)
{
    uint64_t timeout_ns = on->options->timeout_ns;
    uint64_t deadline_ns = pmk_time_after(pmk_now_ns(), timeout_ns ? timeout_ns : USUAL_BOOT_NS);
    int result;
    while ((result = elf_check_target(elf, on, problem)) != 0 && on->architecture != NULL &&
           !explain_by_offset(elf, on, problem) &&
           elf_segment_at(elf, target_core(on).pc, 2) == NULL && stop_signal() == 0) {
        if (pmk_now_ns() >= deadline_ns) {
            pmk_problem_append(problem,
                               "; the core is outside that image, at 0x%" PRIx64
                               ", and if that is a slow bootloader, raise --timeout",
                               target_core(on).pc);
            break;
        }
        if (let_boot(elf, on) != 0)
            break;
        progress_show("waiting for a bootloader to put %s in memory", elf->path);
    }
    progress_clear();
    return result;
}
