/* Saved views. Every later release must open the files that this one writes. */
#ifndef CLI_TOP_VIEW_FILE_H
#define CLI_TOP_VIEW_FILE_H

#include "cli/top/view.h"

#define VIEW_FILE_KEY "pmukit_view"
#define VIEW_FILE_VERSION 1

/* Replaces an earlier view of that name, whole or not at all, and no other file. */
int view_save(const view *saved, const char *path, pmk_problem *problem);

/* After a failure `into` is unchanged. `name` stands for the text in messages. */
int view_load(view *into, const char *path, pmk_problem *problem);
int view_parse(view *into, const char *name, const char *bytes, size_t size, pmk_problem *problem);

#endif
