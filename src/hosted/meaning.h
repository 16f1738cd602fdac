/* What an event that fits several units would mean on one of them. */
#ifndef PMK_HOSTED_MEANING_H
#define PMK_HOSTED_MEANING_H

#include "core/names.h"
#include "hosted/problem.h"

/* Appends "core/r2/ for code 2 of the e500v2 core (instructions: ...)". The kind is null for a CPU
 * that the catalogue does not know. */
void pmk_append_meaning(pmk_problem *problem, const char *unit_name, const pmk_kind *kind,
                        const pmk_spec *spec);

#endif
