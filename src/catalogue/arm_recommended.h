/* Rows for the codes from 0x40 up that the architecture recommends, in the groups that cores
 * implement. "Started" takes in operations that are later thrown away. */
#ifndef PMK_CATALOGUE_ARM_RECOMMENDED_H
#define PMK_CATALOGUE_ARM_RECOMMENDED_H

#include "catalogue/arm.h"

/* clang-format off */
#define ARM_L1D_BY_DIRECTION \
    ARM_EVENT(L1D_CACHE_RD, 0x40, "L1 data cache reads"), \
    ARM_EVENT(L1D_CACHE_WR, 0x41, "L1 data cache writes"), \
    ARM_EVENT(L1D_CACHE_REFILL_RD, 0x42, "L1 data cache read misses that reload a line"), \
    ARM_EVENT(L1D_CACHE_REFILL_WR, 0x43, "L1 data cache write misses that reload a line")

#define ARM_L1D_BY_SOURCE \
    ARM_EVENT(L1D_CACHE_REFILL_INNER, 0x44, "L1 data cache lines reloaded from within the cluster"), \
    ARM_EVENT(L1D_CACHE_REFILL_OUTER, 0x45, "L1 data cache lines reloaded from outside the cluster")

#define ARM_CACHE_UPKEEP \
    ARM_EVENT(L1D_CACHE_WB_VICTIM, 0x46, "L1 data cache lines written back to make room"), \
    ARM_EVENT(L1D_CACHE_WB_CLEAN, 0x47, "L1 data cache lines written back by a clean or a snoop"), \
    ARM_EVENT(L1D_CACHE_INVAL, 0x48, "L1 data cache lines invalidated"), \
    ARM_EVENT(L2D_CACHE_WB_VICTIM, 0x56, "L2 cache lines written back to make room"), \
    ARM_EVENT(L2D_CACHE_WB_CLEAN, 0x57, "L2 cache lines written back by a clean or a snoop"), \
    ARM_EVENT(L2D_CACHE_INVAL, 0x58, "L2 cache lines invalidated")

#define ARM_L1D_TLB_REFILLS \
    ARM_EVENT(L1D_TLB_REFILL_RD, 0x4C, "L1 data TLB misses on reads"), \
    ARM_EVENT(L1D_TLB_REFILL_WR, 0x4D, "L1 data TLB misses on writes")

#define ARM_L2_BY_DIRECTION \
    ARM_EVENT(L2D_CACHE_RD, 0x50, "L2 cache reads"), \
    ARM_EVENT(L2D_CACHE_WR, 0x51, "L2 cache writes"), \
    ARM_EVENT(L2D_CACHE_REFILL_RD, 0x52, "L2 cache read misses that reload a line"), \
    ARM_EVENT(L2D_CACHE_REFILL_WR, 0x53, "L2 cache write misses that reload a line")

#define ARM_BUS_BY_DIRECTION \
    ARM_EVENT(BUS_ACCESS_RD, 0x60, "Read transfers on the external bus"), \
    ARM_EVENT(BUS_ACCESS_WR, 0x61, "Write transfers on the external bus")

#define ARM_BUS_BY_TARGET \
    ARM_EVENT(BUS_ACCESS_SHARED, 0x62, "Bus transfers to cacheable, shareable memory"), \
    ARM_EVENT(BUS_ACCESS_NOT_SHARED, 0x63, "Bus transfers to anything but cacheable, shareable memory"), \
    ARM_EVENT(BUS_ACCESS_NORMAL, 0x64, "Bus transfers to Normal memory"), \
    ARM_EVENT(BUS_ACCESS_PERIPH, 0x65, "Bus transfers to peripherals")

#define ARM_MEMORY_BY_DIRECTION \
    ARM_EVENT(MEM_ACCESS_RD, 0x66, "Data memory reads"), \
    ARM_EVENT(MEM_ACCESS_WR, 0x67, "Data memory writes")

#define ARM_SPECIAL_ACCESSES \
    ARM_EVENT(UNALIGNED_LD_SPEC, 0x68, "Unaligned loads started"), \
    ARM_EVENT(UNALIGNED_ST_SPEC, 0x69, "Unaligned stores started"), \
    ARM_EVENT(UNALIGNED_LDST_SPEC, 0x6A, "Unaligned loads and stores started"), \
    ARM_EVENT(LDREX_SPEC, 0x6C, "Exclusive loads started"), \
    ARM_EVENT(STREX_PASS_SPEC, 0x6D, "Exclusive stores that succeeded"), \
    ARM_EVENT(STREX_FAIL_SPEC, 0x6E, "Exclusive stores that failed"), \
    ARM_EVENT(ISB_SPEC, 0x7C, "Instruction barriers (ISB) started"), \
    ARM_EVENT(DSB_SPEC, 0x7D, "Synchronisation barriers (DSB) started"), \
    ARM_EVENT(DMB_SPEC, 0x7E, "Memory barriers (DMB) started")

#define ARM_ACQUIRE_RELEASE \
    ARM_EVENT(RC_LD_SPEC, 0x90, "Load-acquires started"), \
    ARM_EVENT(RC_ST_SPEC, 0x91, "Store-releases started")

#define ARM_OPERATION_MIX \
    ARM_EVENT(LD_SPEC, 0x70, "Loads started"), \
    ARM_EVENT(ST_SPEC, 0x71, "Stores started"), \
    ARM_EVENT(DP_SPEC, 0x73, "Integer operations started"), \
    ARM_EVENT(ASE_SPEC, 0x74, "Advanced SIMD (NEON) operations started"), \
    ARM_EVENT(VFP_SPEC, 0x75, "Floating-point operations started"), \
    ARM_EVENT(PC_WRITE_SPEC, 0x76, "Operations started that change the PC"), \
    ARM_EVENT(BR_IMMED_SPEC, 0x78, "Branches to an immediate address started"), \
    ARM_EVENT(BR_RETURN_SPEC, 0x79, "Function returns started")

#define ARM_CRYPTO_SPEC \
    ARM_EVENT(CRYPTO_SPEC, 0x77, "Cryptographic operations started")

#define ARM_LDST_SPEC \
    ARM_EVENT(LDST_SPEC, 0x72, "Loads and stores started")

#define ARM_BR_INDIRECT_SPEC \
    ARM_EVENT(BR_INDIRECT_SPEC, 0x7A, "Indirect branches started")

#define ARM_INTERRUPTS \
    ARM_EVENT(EXC_IRQ, 0x86, "IRQ interrupts taken"), \
    ARM_EVENT(EXC_FIQ, 0x87, "FIQ interrupts taken")

#define ARM_CALLS_AND_ROUTED_INTERRUPTS \
    ARM_EVENT(EXC_SVC, 0x82, "Supervisor calls (SVC) taken"), \
    ARM_EVENT(EXC_HVC, 0x8A, "Hypervisor calls (HVC) taken"), \
    ARM_EVENT(EXC_TRAP_IRQ, 0x8E, "IRQ interrupts routed to a higher exception level"), \
    ARM_EVENT(EXC_TRAP_FIQ, 0x8F, "FIQ interrupts routed to a higher exception level")

#define ARM_FAULTS \
    ARM_EVENT(EXC_UNDEF, 0x81, "Undefined-instruction and other synchronous exceptions"), \
    ARM_EVENT(EXC_PABORT, 0x83, "Instruction aborts taken"), \
    ARM_EVENT(EXC_DABORT, 0x84, "Data aborts and system errors taken"), \
    ARM_EVENT(EXC_SMC, 0x88, "Secure monitor calls (SMC) taken"), \
    ARM_EVENT(EXC_TRAP_PABORT, 0x8B, "Instruction aborts routed to a higher exception level"), \
    ARM_EVENT(EXC_TRAP_DABORT, 0x8C, "Data aborts and system errors routed to a higher exception level"), \
    ARM_EVENT(EXC_TRAP_OTHER, 0x8D, "Other traps to a higher exception level")

#define ARM_L3D_CACHE_RD \
    ARM_EVENT(L3D_CACHE_RD, 0xA0, "L3 cache reads")

/* What the out-of-order cores have, from the Cortex-A15 on and from Armv8 on. */
#define ARM_BIG_CORE_EVENTS \
    ARM_L1D_BY_DIRECTION, ARM_CACHE_UPKEEP, ARM_L1D_TLB_REFILLS, ARM_L2_BY_DIRECTION, \
    ARM_BUS_BY_DIRECTION, ARM_MEMORY_BY_DIRECTION, ARM_SPECIAL_ACCESSES, ARM_OPERATION_MIX, \
    ARM_BR_INDIRECT_SPEC

#define ARM_BIG_V8_CORE_EVENTS \
    ARM_BIG_CORE_EVENTS, ARM_CRYPTO_SPEC, ARM_ACQUIRE_RELEASE, ARM_INTERRUPTS, \
    ARM_CALLS_AND_ROUTED_INTERRUPTS, ARM_FAULTS
/* clang-format on */

#endif
