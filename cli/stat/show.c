/* The way out for every record of stat. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli/stat/perf_layouts.h"
#include "os/progress.h"
#include "util/buffer.h"

static int write_as_perf(const stat_job *job, const record *results, size_t result_count,
                         pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    FILE *stream = output_stream(job->out);
    perf_rows rows = perf_rows_of(job, results, result_count);
    bool to_named_file = settings->output.path != NULL && settings->perf.log_descriptor == NULL;
    if (!job->shown && to_named_file && settings->perf.layout != LAYOUT_JSON) {
        time_t now = time(NULL);
        char date[32];
        fprintf(stream, "# started on %s\n", ctime_r(&now, date));
    }
    if (settings->perf.layout == LAYOUT_COLUMNS)
        write_perf_columns(job, &rows, stream);
    else if (settings->perf.layout == LAYOUT_JSON)
        write_perf_json(job, &rows, stream);
    else
        write_perf_text(job, results, &rows, stream);
    perf_rows_free(&rows);
    if (fflush(stream) != 0 || ferror(stream))
        return pmk_fail(problem, PMK_FAILED, "cannot write the results: %s", strerror(errno));
    return record_is_series(results) ? output_commit(job->out, problem) : 0;
}

/* Records match by name and cpu, so any other place goes in the name. */
static void name_after_place(record *result, bool with_label)
{
    const record_place *place = &result->place;
    buffer name = {0};
    with_label &= place->label != NULL && result->cpu < 0;
    if (!with_label && place->cgroup == NULL)
        return;
    if (result->name != NULL)
        buffer_print(&name, "%s: ", result->name);
    if (with_label)
        buffer_print(&name, "%s%s", place->label, place->cgroup != NULL ? ", " : "");
    if (place->cgroup != NULL)
        buffer_print(&name, "cgroup %s", place->cgroup);
    free(result->name);
    result->name = buffer_take(&name);
}

static bool is_idle(const record *result)
{
    for (size_t index = 0; index < result->count_count; index++) {
        const pmk_count *numbers = &result->counts[index].numbers;
        if (numbers->value != 0 || numbers->status != PMK_OK)
            return false;
    }
    return true;
}

static int write_records(const stat_job *job, record *results, size_t result_count,
                         pmk_problem *problem)
{
    const target_scope *scope = &job->settings->target.scope;
    bool all_threads = scope->split == SPLIT_BY_THREAD && scope->all_cpus;
    /* A series in text has a column for the place. */
    bool has_column = record_is_series(results) && strcmp(output_format(job->out), "text") == 0;
    for (record *each = results; each != results + result_count; each++) {
        name_after_place(each, !has_column);
        if (!(all_threads && is_idle(each)) && output_record(job->out, each, problem) != 0)
            return -1;
    }
    return 0;
}

static void finish_record(stat_job *job, record *result)
{
    plan_finish_record(&job->plan, job->on, result);
    if (job->settings->build != NULL) {
        free(result->build);
        result->build = copy_string(job->settings->build);
    }
    for (size_t index = 0; index < result->count_count; index++)
        job->counted |= result->counts[index].numbers.status != PMK_UNAVAILABLE;
}

int stat_show_places(stat_job *job, record *results, size_t result_count, pmk_problem *problem)
{
    for (size_t index = 0; index < result_count; index++)
        finish_record(job, &results[index]);
    progress_clear();
    int written = job->settings->perf.layout != LAYOUT_NONE
                      ? write_as_perf(job, results, result_count, problem)
                      : write_records(job, results, result_count, problem);
    job->intervals += record_is_series(results);
    job->shown = true;
    job->unwritten |= written != 0;
    return written;
}

int stat_show(stat_job *job, record *result, pmk_problem *problem)
{
    return stat_show_places(job, result, 1, problem);
}

typedef int (*list_writer)(output *out, const record_list *shown, pmk_problem *problem);

static int show_list(stat_job *job, const record_list *results, list_writer write,
                     pmk_problem *problem)
{
    if (results->count < 2)
        return results->count == 0 ? 0 : stat_show(job, results->items, problem);
    for (size_t index = 0; index < results->count; index++)
        finish_record(job, &results->items[index]);
    progress_clear();
    int written = write(job->out, results, problem);
    job->shown = true;
    job->unwritten |= written != 0;
    return written;
}

int stat_show_all(stat_job *job, const record_list *results, pmk_problem *problem)
{
    return show_list(job, results, output_records, problem);
}

int stat_show_together(stat_job *job, const record_list *results, pmk_problem *problem)
{
    return show_list(job, results, output_together, problem);
}
