/* The QorIQ P1022, and the P1013, which is the same chip with one core. */
#include "catalogue/freescale.h"

const pmk_chip pmk_chip_p1013 = {{{&pmk_e500v2_type, 0}, {&pmk_qoriq_type, 0}}};
const pmk_chip_names pmk_names_p1013 = {&pmk_chip_p1013,
                                        "p1013",
                                        {{"core", &pmk_e500v2_kind}, {"device", &pmk_qoriq_kind}},
                                        PMK_HELP("QorIQ P1013: e500v2 core and device monitor")};

const pmk_chip pmk_chip_p1022 = {{{&pmk_e500v2_type, 0}, {&pmk_qoriq_type, 0}}};
const pmk_chip_names pmk_names_p1022 = {&pmk_chip_p1022,
                                        "p1022",
                                        {{"core", &pmk_e500v2_kind}, {"device", &pmk_qoriq_kind}},
                                        PMK_HELP("QorIQ P1022: e500v2 cores and device monitor")};
