/* Three functions of known shares under the sampler, whose period is that of a round: with no
 * jitter, every sample would fall on one instruction. A set with a region and tasks runs beside it.
 *
 * A Cortex-M uses SysTick, and the others a counter's overflow. ROUNDS=0 runs for ever. */
#include <pmukit/sampler.h>

#include "boards/board.h"
#include "firmware/known_loop.h"

#ifndef ROUNDS
#define ROUNDS 3000
#endif
#ifndef PERIOD_OF
#define PERIOD_OF NULL
#endif
#ifndef BYTES
#define BYTES 4096
#endif

enum {
    ROUND = 20000 /* instructions, but for a few calls */
};

static pmk_sampler *sampler;
static pmk_context *context;
static pmk_set *set;
static uint64_t memory[PMK_SET_WORDS(1, 3)];

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'

#include "firmware/cortex_m.h"

#ifndef INSTRUCTIONS_PER_TICK
#define INSTRUCTIONS_PER_TICK 40
#endif
#define BESIDE PMK_CYCLES

PMK_SAMPLE_HANDLER(systick_handler, address)
{
    SYST_RVR = pmk_sample(sampler, address) - 1;
}

static int start_sampling(void)
{
    PMK_SAMPLER(&sampler, set, PERIOD_OF, ROUND / INSTRUCTIONS_PER_TICK, BYTES);
    start_systick(ROUND / INSTRUCTIONS_PER_TICK, TICKINT | CORE_CLOCK);
    return sampler == NULL;
}

#else

#define BESIDE PMK_INSTRUCTIONS

#if defined(__riscv)

#define EVENT "r2"

static __attribute__((interrupt("machine"), aligned(4))) void on_trap(void)
{
    uintptr_t address;
    __asm__ volatile("csrr %0, mepc" : "=r"(address));
    pmk_sample(sampler, address);
}

static void enable_interrupt(void)
{
    __asm__ volatile("csrw mtvec, %0\n csrsi mstatus, 8" : : "r"(on_trap));
}

#else

#define EVENT "cycles"
#define GIC(offset) (*(volatile uint32_t *)(0x08000000UL + (offset)))

void on_interrupt(uintptr_t address);

__attribute__((used)) void on_interrupt(uintptr_t address)
{
    uint32_t interrupt = GIC(0x1000C);
    pmk_sample(sampler, address);
    GIC(0x10010) = interrupt;
}

#ifdef __aarch64__
__asm__(".text\n.balign 2048\nown_vectors: .skip 0x280\n"
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 30\n"
        "str x\\n, [sp, #-16]!\n.endr\n"
        "mrs x0, elr_el1\n bl on_interrupt\n"
        ".irp n, 30, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0\n"
        "ldr x\\n, [sp], #16\n.endr\n eret\n");
#define UNMASK "adr x0, own_vectors\n msr vbar_el1, x0\n msr daifclr, #2" :: : "x0"
#else
__asm__(".text\n.global irq_handler\nirq_handler:\n"
        "sub lr, lr, #4\n push {r0-r3, r12, lr}\n mov r0, lr\n bl on_interrupt\n"
        "ldm sp!, {r0-r3, r12, pc}^\n");
#define UNMASK "cpsie i"
#endif

static void enable_interrupt(void)
{
    GIC(0x100) = 1U << 23;
    GIC(0) = 1;
    GIC(0x10004) = 0xFF;
    GIC(0x10000) = 1;
    __asm__ volatile(UNMASK);
}

#endif

static int start_sampling(void)
{
    static uint64_t own_memory[PMK_SET_WORDS(1, 0)];
    pmk_set *events;
    int error = pmk_open(&events, context, EVENT, own_memory, sizeof own_memory);
    PMK_SAMPLER(&sampler, set, NULL, ROUND, BYTES);
    error |= pmk_sampler_use_counter(sampler, events);
    enable_interrupt();
    return error;
}

#endif

static __attribute__((noinline)) void tenth(void)
{
    KNOWN_LOOP(1000);
}

static __attribute__((noinline)) void three_tenths(void)
{
    KNOWN_LOOP(1000);
    KNOWN_LOOP(2000);
}

static __attribute__((noinline)) void six_tenths(void)
{
    KNOWN_LOOP(2000);
    KNOWN_LOOP(2000);
    KNOWN_LOOP(2000);
}

int main(void)
{
    static const uint32_t beside = BESIDE;
    pmk_region *region;
    pmk_task *task;
    int error = 0;
#ifndef PMUKIT_LEAN
    static const pmk_config config = {.size = sizeof config, .interrupt_units = 1, .build = "b1"};
    static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
    error |= pmk_init(&context, &config, context_memory, sizeof context_memory);
#endif
    error |= pmk_open_codes(&set, context, &beside, 1, memory, sizeof memory);
    error |= pmk_longest_gap(set, 100000000);
    error |= pmk_region_add(&region, set, "known") | pmk_task_add(&task, set, "control");
    error |= start_sampling();
    for (unsigned round = 1; ROUNDS == 0 || round <= ROUNDS; round++) {
        tenth();
        three_tenths();
        pmk_task_switch(set, task);
        six_tenths();
        pmk_task_switch(set, NULL);
        if (round % 20 == 0) {
            pmk_begin(region);
            KNOWN_LOOP(100);
            pmk_end(region);
        }
        if (ROUNDS != 0 && round % 200 == 0)
            error |= pmk_sampler_report_records(sampler, board_write, NULL);
    }
    return (pmk_report_records(set, board_write, NULL) | error) != 0;
}
