/* From 0x40 up these cores do not use the codes that the architecture recommends, although Arm's
 * JSON files give them those names. Mode filters are not known to exist, so they are refused. */
#include "catalogue/arm.h"

/* clang-format off */
static const pmk_event_name events[] = {
    /* The Cortex-R8 alone. */
    ARM_EVENT(ETM_OUT1, 0x40, "Pulses on the trace unit's external output 1"),
    ARM_EVENT(ETM_OUT2, 0x41, "Pulses on the trace unit's external output 2"),
    ARM_EVENT(ANY_RAM_ECC, 0x60, "ECC errors found in any of the core's memories"),
    ARM_EVENT(ANY_BUS_ECC, 0x67, "Correctable ECC errors on any bus"),
    ARM_EVENT(TCM_PORT_ECC, 0x6D, "Correctable ECC errors on the AXI TCM port"),
    ARM_EVENT(FAST_PERIPH_ECC, 0x6E, "Correctable ECC errors on the fast peripheral port"),
    ARM_EVENT(FAST_PERIPH_ACCESS, 0x9A, "Reads and writes on the fast peripheral port"),
    /* Both cores. */
    ARM_EVENT(IRQ_CYCLES, 0x50, "Cycles in which IRQ interrupts were held up"),
    ARM_EVENT(FIQ_CYCLES, 0x51, "Cycles in which FIQ interrupts were held up"),
    ARM_EVENT(PRED_PARITY, 0x61, "Parity errors in the branch predictor's memory"),
    ARM_EVENT(BTAC_PARITY, 0x62, "Parity errors in the branch target cache"),
    ARM_EVENT(ITCM_ECC, 0x63, "ECC errors found in the instruction TCM"),
    ARM_EVENT(DTCM_ECC, 0x64, "ECC errors found in the data TCM"),
    ARM_EVENT(L1I_ECC, 0x65, "ECC errors found in the instruction cache"),
    ARM_EVENT(L1D_ECC, 0x66, "ECC errors found in the data cache"),
    ARM_EVENT(SLAVE_WRITE_ECC, 0x68, "Correctable ECC errors in data written to the slave bus"),
    ARM_EVENT(PERIPH_READ_ECC, 0x69, "Correctable ECC errors in data read from the peripheral bus"),
    ARM_EVENT(MASTER0_READ_ECC, 0x6A, "Correctable ECC errors in data read from master bus 0"),
    ARM_EVENT(MASTER1_READ_ECC, 0x6B, "Correctable ECC errors in data read from master bus 1"),
    ARM_EVENT(SCU_ECC, 0x6C, "ECC errors found in the snoop control unit's memory"),
    ARM_EVENT(STREX_PASS, 0x80, "Exclusive stores that succeeded"),
    ARM_EVENT(STREX_FAIL, 0x81, "Exclusive stores that failed"),
    ARM_EVENT(TCM_LITERAL, 0x82, "Literal pool loads from a TCM"),
    ARM_EVENT(STALL_DMB, 0x90, "Stalls on a memory barrier (DMB)"),
    ARM_EVENT(ITCM_ACCESS, 0x91, "Instruction TCM accesses"),
    ARM_EVENT(DTCM_ACCESS, 0x92, "Data TCM accesses"),
    ARM_EVENT(SCU_CCB_REQUEST, 0x93, "Coherency requests (CCB) of the snoop control unit"),
    ARM_EVENT(SCU_COHERENCY, 0x94, "Coherency operations of the snoop control unit"),
    ARM_EVENT(STALL_L1I, 0x95, "Stalls waiting for the instruction cache"),
    ARM_EVENT(STALL_L1D, 0x96, "Stalls waiting for the data cache"),
    ARM_EVENT(STALL_UNCACHED, 0x97, "Stalls waiting for uncached memory other than a peripheral"),
    ARM_EVENT(STALL_PERIPH, 0x98, "Stalls waiting for an uncached peripheral"),
    ARM_EVENT(STALL_L1D_URGENT, 0x99, "Stalls waiting for a high-priority data cache access"),
    {0},
};
/* clang-format on */

enum {
    R8_ONLY = 7
};

PMK_ARM_CORE(cortex_r7, "cortex-r7", "Cortex-R7", 0x41C17, 8, ARM_PMUV1, pmk_armv7r_portable,
             0x17FFDB, events + R8_ONLY);
PMK_ARM_CORE(cortex_r8, "cortex-r8", "Cortex-R8", 0x41C18, 8, ARM_PMUV1, pmk_armv7r_portable,
             0x17FFDB, events);
