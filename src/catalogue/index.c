/* The lists that hosted programs search. A firmware build names its one chip instead. */
#include "catalogue/chip.h"

#if PMK_HOSTED

const pmk_chip_names *const pmk_chips[] = {
#define CHIP(id) &pmk_names_##id,
#include "catalogue/chips.def"
    NULL,
};

const pmk_kind *(*const pmk_mapped_kinds[])(void) = {
    pmk_arm_pmu, pmk_dmc620, pmk_iop310_pmon, pmk_qoriq, NULL,
};

#endif
