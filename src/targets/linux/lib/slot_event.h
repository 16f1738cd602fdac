/* How a slot of the kernel's unit remembers its event: pmk_open() parses it once, and opening,
 * resuming and reports all use what was kept. */
#ifndef PMK_TARGETS_LINUX_LIB_SLOT_EVENT_H
#define PMK_TARGETS_LINUX_LIB_SLOT_EVENT_H

#include "targets/linux/lib/event.h"

/* pmk_kind.resolve, write_id, write_unit, label and note. */
int pmk_linux_slot_resolve(const pmk_spec *spec, pmk_request *request);
void pmk_linux_slot_write_id(const pmk_slot *slot, pmk_writer *writer);
void pmk_linux_slot_write_unit(const pmk_slot *slot, pmk_writer *writer);
pmk_text pmk_linux_slot_label(const pmk_slot *slot);
const char *pmk_linux_slot_note(const pmk_slot *slot);

enum {
    PMK_RAW_NAME_SIZE = 16
};

/* The slot's event, with the modes in effect. A raw constant's name is written to `room`. */
pmk_spec pmk_linux_slot_spec(const pmk_slot *slot, char room[PMK_RAW_NAME_SIZE]);

/* Takes over what opening the event found out, such as the modes that are permitted. */
void pmk_linux_slot_update(pmk_slot *slot, const pmk_linux_event *event);

#endif
