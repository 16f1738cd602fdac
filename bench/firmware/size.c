/* A program with no library (LEVEL 0), with four regions that it reads itself (1), and with two
 * tasks, an interrupt and records instead (2). The library adds the differences in size. */
#include "firmware/on_rig.h"

int main(void)
{
#if LEVEL > 0
    static const uint32_t events[] = {EVENT_CODES};
    static const char names[][2] = {"a", "b", "c", "d"};
    static uint64_t memory[PMK_SET_WORDS(EVENTS, LEVEL == 1 ? 4 : 7)];
    static pmk_set *set;
    static pmk_region *regions[4];
    pmk_open_codes(&set, NULL, events, EVENTS, memory, sizeof memory);
    pmk_longest_gap(set, 100000000);
    for (size_t index = 0; index < 4; index++) {
        pmk_region_add(&regions[index], set, names[index]);
        pmk_begin(regions[index]);
        pmk_end(regions[index]);
    }
#endif
#if LEVEL == 1
    static pmk_count counts[EVENTS];
    if (pmk_region_read(regions[0], counts, EVENTS) != 0 || counts[0].status != PMK_OK)
        return 1;
#elif LEVEL == 2
    static pmk_task *one;
    static pmk_task *two;
    static pmk_task *handler;
    pmk_task_add(&one, set, "one");
    pmk_task_add(&two, set, "two");
    pmk_interrupt_add(&handler, set, "irq");
    pmk_task_switch(set, one);
    pmk_interrupt_enter(handler);
    pmk_interrupt_exit(handler);
    pmk_task_switch(set, two);
    pmk_report_records(set, rig_write, NULL);
#endif
    return rig_write(NULL, "\n", 1);
}
