/* The machine-mode counters of a RISC-V hart, RV32 (pmk_unit.wide clear) or RV64. */
#ifndef PMK_DRIVERS_RISCV_H
#define PMK_DRIVERS_RISCV_H

#include "core/unit.h"

/* There are pmk_config.riscv_counters event counters, or those of the type if that is 0. */
extern const pmk_driver pmk_riscv_driver;

/* Features of a type. Neither can be probed without risking a trap. */
enum {
    RISCV_SSCOFPMF = 1,
    RISCV_QEMU = 2
};

/* Counters are numbered as in their CSRs. The two fixed ones have code 0, which is no event. */
enum {
    RISCV_CYCLE_COUNTER = 0,
    RISCV_INSTRET_COUNTER = 2,
    RISCV_FIRST_EVENT_COUNTER = 3
};

#define RISCV_COUNTERS(event_counters) ((UINT32_MAX >> (29 - (event_counters))) & ~2U)

/* Bits of pmk_request.qualifiers[0], which is laid out as the top half of mhpmevent. */
enum {
    RISCV_HIGH_EVENT_WIDTH = 24,
    RISCV_VUINH = 26,
    RISCV_VSINH,
    RISCV_UINH,
    RISCV_SINH,
    RISCV_MINH,
    RISCV_OF
};

/* CSR numbers; those of a counter add its number. */
enum {
    RISCV_MISA = 0x301,
    RISCV_MIE = 0x304,
    RISCV_MCOUNTINHIBIT = 0x320,
    RISCV_MHPMEVENT = 0x320,
    RISCV_MIP = 0x344, /* the driver changes only RISCV_OVERFLOW_INTERRUPT in it */
    RISCV_MHPMEVENTH = 0x720,
    RISCV_MCOUNTER = 0xB00,
    RISCV_MCOUNTERH = 0xB80,
    RISCV_MVENDORID = 0xF11,
    /* No CSR, and only for the native route: writing n runs n passes of a two-instruction loop. */
    RISCV_SPIN = 0x1000
};

#define RISCV_CSR(number) PMK_REG(PMK_SPACE_CSR, number)
#define RISCV_OVERFLOW_INTERRUPT 0x2000U

#endif
