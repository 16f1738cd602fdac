/* The check value of a record that was read: see docs/formats.md. Only with PMK_WITH_JSON. */
#ifndef PMK_RESULTS_CHECK_VALUE_H
#define PMK_RESULTS_CHECK_VALUE_H

#include "util/json_file.h"

/* What its "check" should be. */
uint32_t check_value_of(struct json_object *object);

#endif
