/* Reading one of the two files that diff compares. */
#ifndef CLI_DIFF_INPUT_H
#define CLI_DIFF_INPUT_H

#include "profile/saved.h"
#include "results/pool.h"

int read_diff_input(pool *records, profile_set *profiles, const char *path, pmk_problem *problem);

#endif
