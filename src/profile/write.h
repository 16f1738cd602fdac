/* A profile in each of its formats. */
#ifndef PMK_PROFILE_WRITE_H
#define PMK_PROFILE_WRITE_H

#include "profile/shares.h"
#include "results/html.h"
#include "results/output.h"

#define PROFILE_FORMATS "text,json,csv,markdown,html,folded,pprof"

typedef struct profile_view {
    enum grouping by;
    uint64_t rows; /* how many a table for people has; 0 leaves out only a long tail */
} profile_view;

/* Refuses to show a page or a binary format on a terminal. */
int output_check_for_profile(output *out, pmk_problem *problem);

/* Folded stacks and pprof repeat each stack's callers, so they can be far larger than a saved
 * profile. This refuses one that would fill the memory. */
int output_check_profile_size(const output *out, const profile *shown, const profile_view *view,
                              pmk_problem *problem);

/* Writes it in the output's format. What that has no place for goes to standard error. */
void output_profile(output *out, const profile *shown, const profile_view *view);

/* "4,012 samples of cycles, by Linux perf events", and "cortex-r5, emulated, 1.2 s elapsed". The
 * caller frees them. */
char *profile_summary(const profile *of);
char *profile_origin(const profile *of);

/* Starts the table for people, and fills it. */
void profile_table(table *made, const profile *of, const profile_view *view);

/* Calls `tell` with each sentence that a reader of the numbers must know. */
void profile_remarks(const profile *of, void (*tell)(void *user, const char *sentence), void *user);

void write_profile_text(const profile *shown, const profile_view *view, buffer *to);
void write_profile_markdown(const profile *shown, const profile_view *view, buffer *to);
void write_profile_csv(const profile *shown, const profile_view *view, buffer *to);
void write_profile_folded(const profile *shown, const profile_view *view, buffer *to);

void write_profile_pprof(const profile *shown, const profile_view *view, buffer *to);
void write_profile_records(const profile *shown, const profile_view *view, buffer *to);

/* A section of a page, which needs this style and script. */
void write_profile_section(const profile *shown, const profile_view *view, buffer *to);
extern const char profile_style[], profile_script[];

#endif
