#include "targets/linux/lib/built_in.h"

#include <linux/perf_event.h>
#include <string.h>
#include <strings.h>

#define HARDWARE(name) PMK_LINUX_HARDWARE, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define CACHE(cache, operation, result)                                                            \
    PMK_LINUX_HARDWARE, PERF_TYPE_HW_CACHE,                                                        \
        PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |                    \
            PERF_COUNT_HW_CACHE_RESULT_##result << 16
#define SOFTWARE(class, name) PMK_LINUX_##class, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define TIME(name) PMK_LINUX_TIME, 0, PMK_TIME_##name

static const char cache_help[] = "A generic cache event, as the kernel maps it";

/* clang-format off */
#define CACHE_EVENTS(name, cache) \
    {name "-loads", CACHE(cache, READ, ACCESS), cache_help}, \
    {name "-load-misses", CACHE(cache, READ, MISS), cache_help}, \
    {name "-stores", CACHE(cache, WRITE, ACCESS), cache_help}, \
    {name "-store-misses", CACHE(cache, WRITE, MISS), cache_help}, \
    {name "-prefetches", CACHE(cache, PREFETCH, ACCESS), cache_help}, \
    {name "-prefetch-misses", CACHE(cache, PREFETCH, MISS), cache_help}

/* The portable events come first, in their order. */
static const pmk_built_in table[] = {
    {"cycles", HARDWARE(CPU_CYCLES), "Core clock cycles"},
    {"instructions", HARDWARE(INSTRUCTIONS), "Instructions executed"},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS), "Branch instructions"},
    {"branch-misses", HARDWARE(BRANCH_MISSES), "Mispredicted branches"},
    {"l1i-misses", CACHE(L1I, READ, MISS), "L1 instruction cache misses"},
    {"l1d-accesses", CACHE(L1D, READ, ACCESS), "L1 data cache accesses (on some cores, loads only)"},
    {"l1d-misses", CACHE(L1D, READ, MISS), "L1 data cache misses (on some cores, loads only)"},
    {"l2-misses", PMK_LINUX_HARDWARE, PMK_NO_GENERIC, 0, "L2 cache misses"},
    {"itlb-misses", CACHE(ITLB, READ, MISS), "Instruction TLB misses"},
    {"dtlb-misses", CACHE(DTLB, READ, MISS), "Data TLB misses (on some cores, loads only)"},
    {"cache-references", HARDWARE(CACHE_REFERENCES), "Accesses to a cache that the kernel picks"},
    {"cache-misses", HARDWARE(CACHE_MISSES), "Misses in that cache"},
    {"bus-cycles", HARDWARE(BUS_CYCLES), "Bus clock cycles"},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES), "Cycles of a clock that frequency scaling leaves alone"},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), "Cycles with no instruction to issue"},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), "Cycles in which execution could take no instruction"},
    {"task-clock", SOFTWARE(CLOCK, TASK_CLOCK), "Time that the tasks spent on a CPU"},
    {"cpu-clock", SOFTWARE(CLOCK, CPU_CLOCK), "The same, by the CPU's own timer"},
    {"page-faults", SOFTWARE(SOFTWARE, PAGE_FAULTS), "Page faults"},
    {"minor-faults", SOFTWARE(SOFTWARE, PAGE_FAULTS_MIN), "Page faults that needed no I/O"},
    {"major-faults", SOFTWARE(SOFTWARE, PAGE_FAULTS_MAJ), "Page faults that waited for I/O"},
    {"alignment-faults", SOFTWARE(SOFTWARE, ALIGNMENT_FAULTS), "Unaligned accesses that the kernel fixed up"},
    {"emulation-faults", SOFTWARE(SOFTWARE, EMULATION_FAULTS), "Instructions that the kernel emulated"},
    {"context-switches", SOFTWARE(KERNEL_SIDE, CONTEXT_SWITCHES), "Switches from one task to another"},
    {"cpu-migrations", SOFTWARE(KERNEL_SIDE, CPU_MIGRATIONS), "Moves of a task to another CPU"},
    /* By number, for the sake of older kernel headers. */
    {"cgroup-switches", PMK_LINUX_KERNEL_SIDE, PERF_TYPE_SOFTWARE, 11, "Switches to a task of another cgroup"},
    {"duration_time", TIME(ELAPSED), "Time that passed"},
    {"user_time", TIME(USER), "A finished command's time in user mode"},
    {"system_time", TIME(SYSTEM), "A finished command's time in kernel mode"},
    CACHE_EVENTS("L1-dcache", L1D),
    CACHE_EVENTS("L1-icache", L1I),
    CACHE_EVENTS("LLC", LL),
    CACHE_EVENTS("dTLB", DTLB),
    CACHE_EVENTS("iTLB", ITLB),
    CACHE_EVENTS("branch", BPU),
    CACHE_EVENTS("node", NODE),
};

static const char *const other_spellings[][2] = {
    {"faults", "page-faults"},
    {"cs", "context-switches"},
    {"migrations", "cpu-migrations"},
    {"idle-cycles-frontend", "stalled-cycles-frontend"},
    {"idle-cycles-backend", "stalled-cycles-backend"},
};
/* clang-format on */

const pmk_built_in *pmk_built_in_at(size_t index)
{
    return index < PMK_LENGTH(table) ? &table[index] : NULL;
}

const pmk_built_in *pmk_built_in_find(pmk_text name)
{
    int portable = pmk_portable_index(name);
    if (portable >= 0)
        return &table[portable];
    for (size_t index = 0; index < PMK_LENGTH(other_spellings); index++) {
        if (pmk_same_name(name, other_spellings[index][0]))
            name = pmk_text_of(other_spellings[index][1]);
    }
    for (size_t index = 0; index < PMK_LENGTH(table); index++) {
        if (pmk_same_name(name, table[index].name))
            return &table[index];
    }
    return NULL;
}

const pmk_built_in *pmk_built_in_of(uint32_t type, uint64_t config)
{
    for (size_t index = 0; index < PMK_LENGTH(table); index++) {
        if (table[index].type == type && table[index].config == config)
            return &table[index];
    }
    return NULL;
}

/* Takes the longest fitting word, and a hyphen after it, off the name. Each row holds the words for
 * one of the kernel's numbers. Returns that number, or -1. */
static int take_word(pmk_text *name, const char *const *rows)
{
    int number = -1;
    size_t longest = 0;
    for (int row = 0; rows[row] != NULL; row++) {
        for (const char *word = rows[row]; *word != '\0'; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");
            if (length > longest && length <= name->length &&
                strncasecmp(name->at, word, length) == 0 &&
                (length == name->length ||
                 (name->at[length] == '-' && length + 1 < name->length))) {
                number = row;
                longest = length;
            }
            word += length;
        }
    }
    longest += number >= 0 && longest < name->length;
    *name = (pmk_text){name->at + longest, name->length - longest};
    return number;
}

const pmk_built_in *pmk_built_in_find_cache_event(pmk_text name)
{
    static const char *const caches[] = {"L1-dcache l1-d l1d L1-data",
                                         "L1-icache l1-i l1i L1-instruction",
                                         "LLC L2",
                                         "dTLB d-tlb Data-TLB",
                                         "iTLB i-tlb Instruction-TLB",
                                         "branch bpu btb bpc",
                                         "node",
                                         NULL};
    static const char *const operations[] = {
        "load loads read", "store stores write",
        "prefetch prefetches speculative-read speculative-load", NULL};
    static const char *const results[] = {"refs Reference ops access", "misses miss", NULL};
    int cache = take_word(&name, caches);
    int operation = take_word(&name, operations);
    int result = take_word(&name, results);
    if (operation < 0)
        operation = take_word(&name, operations);
    if (cache < 0 || name.length != 0)
        return NULL;
    int config = cache | (operation > 0 ? operation << 8 : 0) | (result > 0 ? result << 16 : 0);
    const pmk_built_in *event = table;
    while (!pmk_built_in_is_cache_event(event) || event->config != (uint32_t)config)
        event++;
    return pmk_built_in_find(pmk_text_of(event->name));
}

bool pmk_built_in_is_cache_event(const pmk_built_in *event)
{
    return event->help == cache_help;
}
