/* The 80312 document's own sequence, and no other call. The exit status is the stop's errno. */
#include <asm-arm/arch-iop310/pmon.h>

static uint32_t core_control(void)
{
    uint32_t control;
    __asm__ volatile("mrc p14, 0, %0, c0, c0, 0" : "=r"(control));
    return control;
}

int main(void)
{
    iop310_pmon_res_t results;
    uint32_t found = core_control();
    int claim = iop310_pmon_claim();
    if (claim < 0 || iop310_pmon_start(IOP310_PMU_MODE5) != 0)
        return 100;
    for (volatile int round = 0; round < 100; round++)
        continue;
    int result = iop310_pmon_stop(&results);
    /* On this board counter n gains n per instruction. */
    if (results.event_count[0] < 400 || results.event_count[13] < 14 * 400)
        return 101;
    if (iop310_pmon_release(claim) != 0 || core_control() != found)
        return 102;
    return -result;
}
