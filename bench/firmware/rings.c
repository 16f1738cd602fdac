/* What a trace and the sampler add to firmware on a Cortex-M4. Without TRACE or SAMPLER it is the
 * firmware that they are added to. Each of `costs` is in instructions, as the simulated core counts
 * one cycle for each. */
#include <pmukit/sampler.h>
#include <pmukit/trace.h>

#define CYCCNT (*(volatile uint32_t *)0xE0001004U)
#define ICSR (*(volatile uint32_t *)0xE000ED04U)
#define PEND_SYSTICK 0x4000000U
#define SYST_RVR (*(volatile uint32_t *)0xE000E014U)

enum {
    BEGIN,
    END,
    SWITCH,
    ENTER,
    EXIT,
    ENCLOSING_END,
    WATCHED_END,
    INTERRUPT,
    NO_INTERRUPT,
    CASES
};

volatile uint32_t costs[CASES];

#define MEASURE(which, statement)                                                                  \
    do {                                                                                           \
        uint32_t before = CYCCNT;                                                                  \
        statement;                                                                                 \
        costs[which] = CYCCNT - before;                                                            \
    } while (0)

#ifdef SAMPLER
static pmk_sampler *sampler;

PMK_SAMPLE_HANDLER(systick_handler, address)
{
    SYST_RVR = pmk_sample(sampler, address);
}
#endif

static __attribute__((noinline)) void raise(uint32_t interrupt)
{
    ICSR = interrupt;
    __asm__ volatile("isb\n nop\n b 1f\n1:" ::: "memory");
}

int main(void)
{
    static const uint32_t cycles = PMK_CYCLES;
    static const pmk_watch_options options = {sizeof options, 0, 100000, NULL, NULL};
    static uint64_t memory[PMK_SET_WORDS(1, 5) + PMK_WATCH_WORDS(1)];
    static volatile uint32_t interrupt;
    static pmk_set *set;
    static pmk_region *plain, *outer, *watched;
    static pmk_task *task, *handler;
    pmk_open_codes(&set, NULL, &cycles, 1, memory, sizeof memory);
    pmk_longest_gap(set, 100000000);
#ifdef TRACE
    PMK_TRACE(set, 4096);
#endif
#ifdef SAMPLER
    PMK_SAMPLER(&sampler, set, NULL, 10000, 4096);
    interrupt = PEND_SYSTICK;
#endif
    pmk_region_add(&plain, set, "plain");
    pmk_region_add(&outer, set, "outer");
    pmk_region_add(&watched, set, "watched");
    pmk_region_watch(watched, &options);
    pmk_task_add(&task, set, "task");
    pmk_interrupt_add(&handler, set, "handler");
    for (unsigned round = 0; round < 3; round++) {
        MEASURE(BEGIN, pmk_begin(plain));
        MEASURE(END, pmk_end(plain));
        MEASURE(SWITCH, pmk_task_switch(set, round % 2 == 0 ? task : NULL));
        MEASURE(ENTER, pmk_interrupt_enter(handler));
        MEASURE(EXIT, pmk_interrupt_exit(handler));
        pmk_begin(outer);
        pmk_begin(plain);
        pmk_end(plain);
        MEASURE(ENCLOSING_END, pmk_end(outer));
        pmk_begin(watched);
        MEASURE(WATCHED_END, pmk_end(watched));
        MEASURE(INTERRUPT, raise(interrupt));
        MEASURE(NO_INTERRUPT, raise(interrupt & 1));
    }
    for (;;)
        continue;
}
