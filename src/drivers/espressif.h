/* The one counter of an ESP32-C3 and its like. These cores trap on mcycle and its kin. */
#ifndef PMK_DRIVERS_ESPRESSIF_H
#define PMK_DRIVERS_ESPRESSIF_H

#include "core/unit.h"

/* An event's code is its bit in mpcer. */
extern const pmk_driver pmk_espressif_driver;

enum {
    ESPRESSIF_CYCLE = 1,
    ESPRESSIF_INST = 2,
    ESPRESSIF_EVENTS = 0x7FF,
    ESPRESSIF_COUNT_EN = 1, /* in mpcmr */
    ESPRESSIF_COUNT_SAT = 2
};

#define ESPRESSIF_MPCER PMK_REG(PMK_SPACE_CSR, 0x7E0)
#define ESPRESSIF_MPCMR PMK_REG(PMK_SPACE_CSR, 0x7E1)
#define ESPRESSIF_MPCCR PMK_REG(PMK_SPACE_CSR, 0x7E2)

#endif
