/* pmukit diff: compares two files of results, and gates on the change. */
#include <string.h>

#include "cli/diff/input.h"
#include "cli/options.h"
#include "profile/growth.h"
#include "results/change_rows.h"
#include "results/output.h"
#include "results/parse.h"
#include "results/write_comparison.h"

typedef struct diff_settings {
    string_list limits, worst_limits, metrics;
    bool strict;
    output_options output;
} diff_settings;

typedef struct diff_job {
    output *out;
    saved_metrics *metrics;
    gate judge;
    pool older, newer;
    profile_set older_profiles, newer_profiles;
    comparison changes;
    growth grown;
} diff_job;

static int diff(diff_job *job, const diff_settings *settings, char **files, pmk_problem *problem)
{
    if (files[0] == NULL || files[1] == NULL || files[2] != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT, "diff takes two files of results: OLD and NEW");
    if (strcmp(files[0], "-") == 0 && strcmp(files[1], "-") == 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "only one of OLD and NEW can be standard input");
    if (gate_add_limits(&job->judge, &settings->limits, false, problem) != 0 ||
        gate_add_limits(&job->judge, &settings->worst_limits, true, problem) != 0)
        return -1;
    if (settings->strict && job->judge.count == 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "--strict needs a limit, as in --fail-above 2%%");
    job->judge.strict = settings->strict;
    job->metrics = saved_metrics_open(&settings->metrics, problem);
    if (job->metrics != NULL)
        job->out = output_open(&settings->output, "text,markdown,html,csv,json", stdout, problem);
    if (job->out == NULL ||
        read_diff_input(&job->older, &job->older_profiles, files[0], problem) != 0 ||
        read_diff_input(&job->newer, &job->newer_profiles, files[1], problem) != 0 ||
        compare_pools(&job->changes, &job->older, &job->newer, job->metrics, problem) != 0 ||
        growth_compare(&job->grown, &job->changes, &job->older_profiles, &job->newer_profiles,
                       &job->judge, problem) != 0)
        return -1;
    buffer shown = {0};
    gate_judge(&job->judge, &job->changes);
    if (strcmp(output_format(job->out), "csv") != 0 && strcmp(output_format(job->out), "json") != 0)
        growth_trim(&job->grown, &job->changes, &job->judge);
    write_comparison(&job->changes, &job->judge, output_format(job->out), &shown);
    output_text(job->out, shown.text, shown.length);
    buffer_free(&shown);
    return 0;
}

static void note_finding(buffer *unused, enum verdict verdict, const char *lead, const char *text)
{
    (void)unused, (void)lead;
    note("gate %s: %s", verdict == VERDICT_FAIL ? "failed" : "inconclusive", text);
}

/* On standard error, so that a CI log has it wherever the table went. */
static int announce(const diff_job *job)
{
    for (size_t index = 0; index < job->changes.own_warnings; index++)
        note("warning: %s", job->changes.warnings.texts[index]);
    write_findings(&job->changes, &job->judge, note_finding, NULL);
    enum verdict stopping = job->judge.strict ? VERDICT_INCONCLUSIVE : VERDICT_FAIL;
    return gate_verdict(&job->judge) >= stopping ? EXIT_CHECK_FAILED : 0;
}

static int run_diff(void *settings, char **files)
{
    diff_job job = {0};
    pmk_problem problem;
    if (!can_read_records(&problem))
        return complain(&problem);
    int result = diff(&job, settings, files, &problem);
    result |= output_close(job.out, result == 0, &problem);
    int status = result == 0 ? announce(&job) : complain(&problem);
    comparison_free(&job.changes);
    growth_free(&job.grown);
    profile_set_free(&job.older_profiles);
    profile_set_free(&job.newer_profiles);
    gate_free(&job.judge);
    pool_free(&job.older);
    pool_free(&job.newer);
    saved_metrics_free(job.metrics);
    return status;
}

static const option_row diff_rows[] = {
    {"fail-above", 0, OPTION_LIST, offsetof(diff_settings, limits), "LIMIT",
     "Exit 1 if a mean is beyond this limit; may repeat"},
    {"fail-worst-above", 0, OPTION_LIST, offsetof(diff_settings, worst_limits), "LIMIT",
     "The same for the highest sample"},
    {"strict", 0, OPTION_FLAG, offsetof(diff_settings, strict), NULL,
     "Exit 1 also if a result is inconclusive"},
    {"metrics", 'M', OPTION_LIST, offsetof(diff_settings, metrics), "METRIC,...",
     "Metrics, groups or name=formula, computed from the saved counts"},
    {0},
};

static const option_group diff_groups[] = {
    {diff_rows, 0},
    {output_option_rows, offsetof(diff_settings, output)},
    {events_file_rows, 0},
    {0},
};

const command diff_command = {
    .name = "diff",
    .summary = "Compare two files of results, and fail on a regression",
    .usage = "[OPTION...] OLD NEW",
    .details =
        "Records match by scope and name. Formats: text, markdown, html, csv and json.\n\n"
        "Limits:\n"
        "  2%               No event may rise by more than 2%\n"
        "  instructions=1%  The same for one event or metric\n"
        "  cycles=+100      It may rise by 100 at most\n"
        "  cycles=5000      It may be 5000 at most\n"
        "  cycles@fir=5000  Only in the records named fir; * and ? match as in file names\n"
        "  self@fir=2%      In a profile: fir alone, where @fir=2% includes its callees\n"
        "  calls@fir=+0     In an exact profile: fir may not be called more often\n\n"
        "Calls, passes and counts that repeat exactly are held to the limit as it stands. Between\n"
        "noisy runs, a rise that the noise could explain is inconclusive: it says how many runs\n"
        "would settle it, and exits 0 unless --strict. The gate also fails if a gated count is no\n"
        "longer ok, if damage in a file could hide one, or if a limit has nothing to compare.\n\n"
        "Examples:\n"
        "  pmukit diff --fail-above instructions=1% main.log branch.log\n"
        "  pmukit diff --fail-worst-above cycles@control=48000 --format markdown main.log "
        "branch.log\n",
    .groups = diff_groups,
    .settings_size = sizeof(diff_settings),
    .reads_operands = true,
    .run = run_diff,
};
