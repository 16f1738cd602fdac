/* The way out for every record of stat. */
#include <stdlib.h>

#include "cli/stat/stat.h"
#include "os/progress.h"

static void finish(stat_job *job, record *result)
{
    const stat_settings *settings = job->settings;
    plan_finish_record(&job->plan, job->on, result);
    if (settings->build != NULL) {
        free(result->build);
        result->build = copy_string(settings->build);
    }
    for (size_t index = 0; index < result->count_count; index++)
        job->counted |= result->counts[index].numbers.status != PMK_UNAVAILABLE;
    progress_clear();
}

int stat_show(stat_job *job, record *result, pmk_problem *problem)
{
    const stat_settings *settings = job->settings;
    finish(job, result);
    int written = settings->separator != NULL ? stat_write_columns(job, result, problem)
                                              : output_record(job->out, result, problem);
    job->shown = true;
    job->unwritten |= written != 0;
    return written;
}

int stat_show_together(stat_job *job, const record_list *results, pmk_problem *problem)
{
    if (results->count < 2)
        return results->count == 0 ? 0 : stat_show(job, results->items, problem);
    for (size_t index = 0; index < results->count; index++)
        finish(job, &results->items[index]);
    int written = output_together(job->out, results, problem);
    job->shown = true;
    job->unwritten |= written != 0;
    return written;
}
