/* The monitor inside an e500v1 or e500v2 core. The fields that it shares with the device monitor
 * are in freescale.h. */
#ifndef PMK_DRIVERS_E500_H
#define PMK_DRIVERS_E500_H

#include "drivers/freescale.h"

/* A type's identity is one of these; with the feature E500_EITHER, the other will do too. */
extern const pmk_driver pmk_e500_driver;
#define E500_PVR_V1 0x80200000U
#define E500_PVR_V2 0x80210000U

enum {
    E500_EITHER = 1,
    E500_V2 = 2
};

#define E500_COUNTERS 0xFU
#define E500_THRESHOLD_COUNTERS 0x3U

#define E500_PMC(n) PMK_REG(PMK_SPACE_PMR, 16 + (n))
#define E500_PMLCA(n) PMK_REG(PMK_SPACE_PMR, 144 + (n))
#define E500_PMLCB(n) PMK_REG(PMK_SPACE_PMR, 272 + (n))
#define E500_PMGC0 PMK_REG(PMK_SPACE_PMR, 400)

#define E500_PMGC0_TBSEL 0x00001800U
#define E500_PMGC0_TBEE 0x00000100U

#define E500_PMLCA_FCS POWERPC_FREEZE_SUPERVISOR
#define E500_PMLCA_FCU POWERPC_FREEZE_USER
#define E500_PMLCA_FCM1 POWERPC_FREEZE_MARKED
#define E500_PMLCA_FCM0 POWERPC_FREEZE_UNMARKED

/* pmk_request.qualifiers[FSL_WORD_ASKS] also holds TBSEL, where PMGC0 has it. */

enum {
    E500_CYCLES = 1,
    E500_INSTRUCTIONS = 2,
    E500_FIRST_THRESHOLD_EVENT = 76,
    E500_FIRST_CARRY = 82,
    E500_TB_EDGES = 90 /* the last, and not on the e500v1 */
};

#endif
