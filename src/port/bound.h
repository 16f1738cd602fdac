/* The chip's own counters, bound at compile time so that an edge reads them with no call.
 *
 * A binding is a header that defines:
 *
 *   PMK_BOUND_LANES          how many counters a reading holds; one that counts cycles is first
 *   PMK_BOUND_TICKING_LANES  how many of the first are checked at each edge for standing still
 *   PMK_BOUND_RATE           the others count at most 2^PMK_BOUND_RATE events in a cycle
 *   PMK_BOUND_HAS_FLAGS      whether its counters can have overflow flags
 *   PMK_BOUND_HAS_WITNESS    optional: 1 if the first of several lanes always counts cycles
 *   pmk_bound                its state
 *   pmk_bound_count()        fills now[] with values that count up through 32 bits
 *   pmk_bound_read()         the same, but first reads the flags, and returns those that are up
 *   pmk_bound_flag_of()      the bit of a lane's flag
 *   pmk_bound_flags()        the flags that are up; a lean build with none does without this
 *   pmk_bound_clear()        lowers flags; and without this
 *
 * The lean build cannot do without one. It also needs the functions of core/lean.h, and:
 *
 *   PMK_BOUND_LONGEST_GAP    the longest promise that the full build is sure to accept
 *   pmk_bound_rate()         a lane's rate, or -1 if it reads a counter that is not ours
 *   pmk_bound_is_emulated()  whether opening found that out
 *   pmk_bound_take_doubt()   optional, as a macro: 0, or why the latest readings are in doubt
 *
 * The full build uses a binding that defines PMK_BOUND_IN_FULL, and with it:
 *
 *   PMK_BOUND_WHOLE          1 if it reads all that is worth a snapshot, so that none is linked
 *   pmk_bound_place()        the lane that will read a counter, or -1
 *   pmk_bound_watch()        which counters' flags a reading looks at */
#ifndef PMK_PORT_BOUND_H
#define PMK_PORT_BOUND_H

#include "port/port.h"

/* The value of a macro PREFIX_chip. In an #if, that is 0 for a chip that has none. */
#define PMK_OF_CHIP(prefix) PMK_JOIN(prefix, PMUKIT_CHIP)

/* The cores that count with the DWT, by their implementer and part; 1 for any. */
#define PMK_DWT_CORE_cortex_m 1
#define PMK_DWT_CORE_cortex_m3 0x41C23
#define PMK_DWT_CORE_cortex_m4 0x41C24
#define PMK_DWT_CORE_cortex_m7 0x41C27
#define PMK_DWT_CORE_cortex_m33 0x41D21

/* These take an Arm core as it comes, or have none. */
#define PMK_HAS_NO_KNOWN_CORE_arm 1
#define PMK_HAS_NO_KNOWN_CORE_dmc620 1

#if PMK_HOSTED
#elif PMK_LEAN && PMK_USES_SYSTICK
#include "port/bound_systick.h"
#elif PMK_LEAN && PMK_USES_ESPRESSIF
#include "port/bound_espressif.h"
#elif PMK_LEAN && defined(__riscv) && !PMK_OF_CHIP(PMK_HAS_NO_KNOWN_CORE_)
#include "port/bound_riscv.h"
#elif defined(__arm__) && PMK_OF_CHIP(PMK_DWT_CORE_)
#include "port/bound_dwt.h"
#elif PMK_LEAN && PMK_OF_CHIP(PMK_HAS_NO_KNOWN_CORE_)
#elif defined(__arm__) && __ARM_ARCH >= 7 && __ARM_ARCH_PROFILE != 'M'
#include "port/bound_arm.h"
#elif defined(__aarch64__) && PMK_LEAN
#include "port/bound_arm.h"
#endif

#if defined(PMK_BOUND_LANES) && (PMK_LEAN || defined(PMK_BOUND_IN_FULL))
#define PMK_BOUND 1
#elif PMK_LEAN
#error "this PMUKIT_CHIP has no lean build: leave out PMUKIT_LEAN (docs/lean.md lists the chips)"
#else
#define PMK_BOUND 0
#endif

#ifndef PMK_BOUND_HAS_FLAGS
#define PMK_BOUND_HAS_FLAGS 0
#endif
#ifndef PMK_BOUND_HAS_WITNESS
#define PMK_BOUND_HAS_WITNESS 0
#endif
#ifndef PMK_BOUND_WHOLE
#define PMK_BOUND_WHOLE 0
#endif

#endif
