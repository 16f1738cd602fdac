#include "cli/diff/input.h"

#include <stdlib.h>
#include <string.h>

#include "trace/saved.h"

/* Only a trace's rows are compared. The rest of it tells whether they hold every pass. */
typedef struct diff_input {
    pool *records;
    trace_list traces; /* the one that is being read */
    damage head;       /* where that starts */
    bool has_rows;     /* that the firmware's own records do not outrank */
} diff_input;

static bool is_from_damaged_input(const trace *of)
{
    bool found = false;
    for (size_t index = 0; index < of->entry_count; index++)
        found |= of->entries[index].kind == ENTRY_DAMAGED;
    for (size_t index = 0; index < of->notes.count; index++)
        found |= strstr(of->notes.texts[index], NOTE_OF_LOST_LINES) != NULL;
    return found;
}

static bool has_gaps(const trace *of)
{
    bool found = false;
    for (size_t index = 0; index < of->entry_count; index++)
        found |= entry_is_gap(of->entries[index].kind);
    return found;
}

static void tell_of_losses(diff_input *self, const trace *of)
{
    bool is_damaged = is_from_damaged_input(of);
    if (!is_damaged && !has_gaps(of))
        return;
    self->head.what = is_damaged
                          ? "the trace that starts here is from a ring or log that was damaged or "
                            "cut off, so it may lack passes"
                          : "the trace that starts here has gaps, and what ran in those is not "
                            "compared";
    char *sentence = damage_sentence(&self->head);
    if (self->records->warnings.count < MOST_WARNINGS)
        note("warning: %s", sentence);
    if (is_damaged) {
        pool_add_damage(self->records, &self->head);
        free(sentence);
    } else {
        warnings_add(&self->records->warnings, sentence);
    }
}

static int take_record(void *user, record *found, pmk_problem *problem)
{
    diff_input *self = user;
    if (strcmp(found->scope, "trace") != 0) {
        self->has_rows |= found->trace != NULL && !pool_outranks_row(self->records, found);
        return pool_add(self->records, found, problem);
    }
    if (self->traces.reading == NULL) {
        self->head = (damage){.file = found->file, .line = found->line};
        self->has_rows = false;
    }
    if (trace_list_take(&self->traces, found, problem) != 0)
        return -1;
    if (self->traces.count > 0 && self->has_rows)
        tell_of_losses(self, self->traces.items);
    if (self->traces.count > 0)
        trace_list_free(&self->traces);
    return 0;
}

static void take_damage(void *user, const damage *found)
{
    const diff_input *self = user;
    pool_add_damage(self->records, found);
}

int read_diff_input(pool *records, profile_set *profiles, const char *path, pmk_problem *problem)
{
    diff_input self = {.records = records};
    records->for_comparing = profiles->for_comparing = true;
    int result = profile_set_read_file(profiles, path, take_record, take_damage, &self, problem);
    if (result == 0)
        result = trace_list_end_file(&self.traces, problem);
    trace_list_free(&self.traces);
    if (result != 0 || !records->passed_over_ring || records->count + profiles->count > 0)
        return result;
    return pmk_fail(
        problem, PMK_BAD_INPUT,
        "%s has only a trace or samples as the firmware wrote them: compare what pmukit "
        "report --format json makes of it, with --elf for samples",
        path);
}
