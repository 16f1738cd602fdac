/* Defines a chip that is only a core, from the file's ID_type and ID_kind. */
#ifndef PMK_CATALOGUE_ONE_UNIT_H
#define PMK_CATALOGUE_ONE_UNIT_H

#include "catalogue/chip.h"

#define PMK_ONE_UNIT_CHIP(id, chip_name, help, base)                                               \
    const pmk_chip pmk_chip_##id = {{{&id##_type, (base)}}};                                       \
    const pmk_chip_names pmk_names_##id = {                                                        \
        &pmk_chip_##id, (chip_name), {{"core", &id##_kind}}, PMK_HELP(help)}

#endif
