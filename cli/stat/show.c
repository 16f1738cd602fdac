/* The way out for every record of stat. */
#include <stdlib.h>

#include "cli/stat/stat.h"
#include "os/progress.h"

int stat_show(stat_job *job, record *result, pmk_problem *problem)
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
    int written = settings->separator != NULL ? stat_write_columns(job, result, problem)
                                              : output_record(job->out, result, problem);
    job->shown = true;
    job->unwritten |= written != 0;
    return written;
}
