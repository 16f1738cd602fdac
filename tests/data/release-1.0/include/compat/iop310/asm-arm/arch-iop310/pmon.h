/* The 80312 bus monitor's historical Linux interface, over pmukit. See pmukit-iop310(3).
 * Failures are negative errno values; those used have the same numbers in Linux and newlib. */
#ifndef ASM_ARM_ARCH_IOP310_PMON_H
#define ASM_ARM_ARCH_IOP310_PMON_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define IOP310_PMON_MODE0 0 /* off */
#define IOP310_PMON_MODE1 1 /* primary PCI bus: the chip's own agents */
#define IOP310_PMON_MODE2 2 /* secondary PCI bus: the chip's own agents */
#define IOP310_PMON_MODE3 3 /* secondary PCI bus: masters 0 to 2 and the 80312 */
#define IOP310_PMON_MODE4 4 /* secondary PCI bus: masters 3 to 5 and the 80312 */
#define IOP310_PMON_MODE5 5 /* internal bus: DMA and the application accelerator */
#define IOP310_PMON_MODE6 6 /* internal bus: both ATUs and the 80200 */
#define IOP310_PMON_MODE7 7 /* all three buses: masters 0 to 5 and the 80312 */

/* The same, as the kernel's documentation spelt them. */
#define IOP310_PMU_MODE0 IOP310_PMON_MODE0
#define IOP310_PMU_MODE1 IOP310_PMON_MODE1
#define IOP310_PMU_MODE2 IOP310_PMON_MODE2
#define IOP310_PMU_MODE3 IOP310_PMON_MODE3
#define IOP310_PMU_MODE4 IOP310_PMON_MODE4
#define IOP310_PMU_MODE5 IOP310_PMON_MODE5
#define IOP310_PMU_MODE6 IOP310_PMON_MODE6
#define IOP310_PMU_MODE7 IOP310_PMON_MODE7

/* Each count is overflow * 2^32 + count. Element 0 is PECR1. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the tag is the original's. */
typedef struct _iop310_pmon_result {
    uint32_t timestamp;
    uint32_t timestamp_overflow;
    uint32_t event_count[14];
    uint32_t event_overflow[14];
} iop310_pmon_res_t;

/* Returns a positive id; -EBUSY if the monitor has an owner, -ENODEV if there is none. */
int iop310_pmon_claim(void);

/* Stops counting too. -EPERM unless `claim` is the id now held. */
int iop310_pmon_release(int claim);

/* Counts from zero, also if it was counting. -EPERM as above; -EINVAL for a mode out of range;
 * -EBUSY if other code has started the monitor; -EIO if it does not respond.
 * iop310_pmon_start(mode), with one argument, uses whichever claim is held. */
int iop310_pmon_start(int claim, int mode);
int iop310_pmon_start_claimed(int mode);
#define IOP310_PMON_THIRD_(first, second, third, ...) third
#define iop310_pmon_start(...)                                                                     \
    IOP310_PMON_THIRD_(__VA_ARGS__, (iop310_pmon_start), iop310_pmon_start_claimed, 0)(__VA_ARGS__)

/* -EPERM with no claim; -EINVAL if it is not counting, or for a null `result`, which stops nothing.
 * These stop it and fill *result all the same: -ERANGE if an overflow may have been missed, and
 * -EIO if the monitor was reset or does not count. */
int iop310_pmon_stop(iop310_pmon_res_t *result);

/* ---- pmukit's additions, in place of the driver's mapping and interrupt handler ---- */

struct pmk_context;

/* Uses the context's first 80312 monitor. Overflows are counted exactly if the context has a clock
 * or the monitor's interrupt. Null goes back to the default: in firmware, the chip's monitor with
 * neither. -EBUSY while claimed. On a host nothing else may use the context meanwhile. */
int iop310_pmon_use(struct pmk_context *context);

/* Call it from the monitor's interrupt, or more often than a counter can wrap. */
int iop310_pmon_poll(void);

#ifdef __cplusplus
}
#endif

#endif
