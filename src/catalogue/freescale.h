/* The units that Freescale's e500 chips are made of. */
#ifndef PMK_CATALOGUE_FREESCALE_H
#define PMK_CATALOGUE_FREESCALE_H

#include "catalogue/chip.h"
#include "drivers/e500.h"
#include "drivers/qoriq.h"

extern const pmk_unit_type pmk_e500v1_type, pmk_e500v2_type, pmk_qoriq_type;
extern const pmk_kind pmk_e500v1_kind, pmk_e500v2_kind, pmk_qoriq_kind;

/* For the kind of a device monitor whose events have names. */
extern const pmk_event_name pmk_qoriq_common_events[];
extern const pmk_qualifier pmk_qoriq_qualifiers[];
int pmk_qoriq_read_notation(const pmk_kind *kind, pmk_text name, pmk_request *request);
void pmk_qoriq_write_notation(const pmk_request *request, pmk_writer *writer);

#endif
