/* pmukit report: shows saved results. */
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "cli/report/profiles.h"
#include "cli/report/samples.h"
#include "cli/report/traces.h"
#include "results/html.h"
#include "results/parse.h"
#include "results/saved_metrics.h"
#include "results/sections.h"
#include "results/write_html.h"

typedef struct report_settings {
    string_list metrics;
    bool each;
    const char *by, *elf, *elf_offset;
    uint64_t rows, clock_hz;
    output_options output;
} report_settings;

typedef struct report_job {
    output *out;
    saved_metrics *metrics;
    bool each, html, markdown, chrome;
    bool streamed; /* some records went out without being pooled */
    pool pooled;
    timelines series;
    report_profiles profiles;
    report_samples samples;
    report_traces traces;
} report_job;

static int take_record(void *user, record *found, pmk_problem *problem)
{
    report_job *job = user;
    if (record_is_of_sample_ring(found))
        return report_samples_take(&job->samples, found, problem);
    if (record_is_for_traces(found))
        return report_traces_take(&job->traces, found, problem);
    /* A kind of ring that a later release has brought. */
    if (record_is_of_ring(found))
        return 0;
    bool is_document = job->html || job->markdown || job->chrome || job->profiles.asked_for;
    if (job->each || (!is_document && record_is_series(found) && !found->cumulative)) {
        saved_metrics_compute(job->metrics, found);
        job->streamed = true;
        return output_record(job->out, found, problem);
    }
    if (job->html && record_is_series(found)) {
        saved_metrics_compute(job->metrics, found);
        timelines_add(&job->series, found);
    }
    return pool_add(&job->pooled, found, problem);
}

static void take_damage(void *user, const damage *found)
{
    report_job *job = user;
    pool_add_damage(&job->pooled, found);
}

static int show_pooled(report_job *job, pmk_problem *problem)
{
    buffer document = {0};
    const record_list all = {job->pooled.records, job->pooled.count};
    for (size_t index = 0; index < all.count; index++)
        saved_metrics_compute(job->metrics, &all.items[index]);
    if (!job->html && !job->markdown && output_records(job->out, &all, problem) != 0)
        return -1;
    if (job->html && job->profiles.found.count + job->traces.found.count > 0)
        return 0;
    if (job->html)
        write_html_report(&job->pooled, &job->series, &document);
    else if (job->markdown)
        write_markdown_report(&job->pooled, &document);
    else
        output_warnings(job->out, &job->pooled.warnings,
                        damage_hiding_any(&job->pooled.damage, job->streamed));
    output_text(job->out, document.text, document.length);
    buffer_free(&document);
    return 0;
}

/* One page: the timelines, which need the most room, and then the rest. */
static void write_page(const report_job *job)
{
    const profile_set *profiles = &job->profiles.found;
    const trace_list *traces = &job->traces.found;
    bool is_mixed = job->pooled.count > 0 || (profiles->count > 0 && traces->count > 0);
    char *style = format_string("%s%s%s", report_style, profiles->count > 0 ? profile_style : "",
                                traces->count > 0 ? trace_style : "");
    char *script = format_string("%s%s", profiles->count > 0 ? profile_script : "",
                                 traces->count > 0 ? trace_script : "");
    buffer page = {0};
    html_begin(&page,
               is_mixed            ? "pmukit report"
               : traces->count > 0 ? "pmukit trace"
                                   : "pmukit profile",
               style);
    output_text(job->out, page.text, page.length);
    buffer_cut(&page, 0);
    output_traces(job->out, traces->items, traces->count, job->profiles.view.rows, false);
    write_html_sections(&job->pooled, &job->series, &page);
    for (size_t index = 0; index < profiles->count; index++)
        write_profile_section(&profiles->items[index], &job->profiles.view, &page);
    html_end(&page, script);
    output_text(job->out, page.text, page.length);
    buffer_free(&page);
    free(script);
    free(style);
}

static int show_all(report_job *job, pmk_problem *problem)
{
    report_profiles *profiles = &job->profiles;
    const trace_list *traces = &job->traces.found;
    bool has_others = job->pooled.count > 0 || job->streamed || profiles->found.count > 0;
    bool with_records = job->pooled.count > 0 || job->streamed || profiles->found.count == 0;
    pool_finish(&job->pooled, NULL);
    if (!job->each)
        profile_set_pool(&profiles->found);
    if (choose_traces_to_report(&job->traces, job->out, has_others, problem) != 0)
        return -1;
    profiles->asked_for &= traces->count == 0 || !job->traces.takes_rows;
    if (!job->chrome &&
        (choose_what_to_report(profiles, job->out, job->streamed, &with_records, problem) != 0 ||
         (with_records && show_pooled(job, problem) != 0)))
        return -1;
    if (job->html && profiles->found.count + traces->count > 0) {
        write_page(job);
        return 0;
    }
    if (!job->chrome)
        report_the_profiles(profiles, job->out, &job->pooled);
    if (traces->count > 0 && has_others && strcmp(output_format(job->out), "text") == 0)
        output_text(job->out, "\n", 1);
    if (traces->count > 0)
        output_traces(job->out, traces->items, traces->count, profiles->view.rows, true);
    return 0;
}

static int report(report_job *job, char **files, pmk_problem *problem)
{
    job->html = strcmp(output_format(job->out), "html") == 0;
    job->markdown = strcmp(output_format(job->out), "markdown") == 0;
    const char *format = output_format(job->out);
    bool is_for_viewer = strcmp(format, "folded") == 0 || strcmp(format, "pprof") == 0;
    job->chrome = strcmp(format, "chrome") == 0;
    if (job->each && (job->html || job->markdown || job->chrome || is_for_viewer))
        return pmk_fail(problem, PMK_BAD_INPUT, "--each goes with --format text, csv or json");
    job->profiles.asked_for |= is_for_viewer;
    if (is_for_viewer && output_check_for_profile(job->out, problem) != 0)
        return -1;
    if (job->chrome && output_check_for_trace(job->out, problem) != 0)
        return -1;
    output_batch(job->out);
    for (; *files != NULL; files++) {
        if (profile_set_read_file(&job->profiles.found, *files, take_record, take_damage, job,
                                  problem) != 0 ||
            report_traces_end_file(&job->traces, *files, problem) != 0)
            return -1;
    }
    bool has_others = job->pooled.count > 0 || job->streamed ||
                      job->profiles.found.count + job->traces.found.count > 0;
    if (report_samples_finish(&job->samples, &job->profiles.found, has_others, problem) != 0)
        return -1;
    return show_all(job, problem);
}

static int run_report(void *given, char **files)
{
    report_settings *settings = given;
    report_job job = {.each = settings->each,
                      .samples = {.elf_path = settings->elf, .elf_offset = settings->elf_offset}};
    pmk_problem problem;
    if (*files == NULL) {
        note("report needs a file of results, or - for standard input");
        return PMK_BAD_INPUT;
    }
    if (settings->elf_offset != NULL && settings->elf == NULL) {
        note("--elf-offset goes with --elf");
        return PMK_BAD_INPUT;
    }
    if (!can_read_records(&problem) ||
        grouping_parse(settings->by, &job.profiles.view.by, &problem) != 0)
        return complain(&problem);
    job.profiles.view.rows = settings->rows;
    job.profiles.asked_for = settings->by != NULL || settings->rows != 0;
    job.traces.takes_rows = settings->by == NULL;
    job.traces.clock_hz = settings->clock_hz;
    job.metrics = saved_metrics_open(&settings->metrics, &problem);
    if (job.metrics != NULL)
        job.out = output_open(&settings->output, "text,csv,json,markdown,html,folded,pprof,chrome",
                              stdout, &problem);
    int result = job.out != NULL ? report(&job, files, &problem) : -1;
    result |= output_close(job.out, result == 0, &problem);
    pool_free(&job.pooled);
    timelines_free(&job.series);
    profile_set_free(&job.profiles.found);
    report_samples_free(&job.samples);
    report_traces_free(&job.traces);
    saved_metrics_free(job.metrics);
    return result == 0 ? 0 : complain(&problem);
}

static const option_row report_rows[] = {
    {"metrics", 'M', OPTION_LIST, offsetof(report_settings, metrics), "METRIC,...",
     "Metrics, groups or name=formula, computed from the saved counts"},
    {"each", 0, OPTION_FLAG, offsetof(report_settings, each), NULL,
     "Show every record as it is, without pooling"},
    {"by", 0, OPTION_STRING, offsetof(report_settings, by), "WHAT",
     "A profile's rows: function (default), line, file, task, caller or symbol"},
    {"rows", 0, OPTION_COUNT, offsetof(report_settings, rows), "N",
     "Show the N hottest rows of a profile's table, or N overruns of a trace in full"},
    {"elf", 0, OPTION_INPUT, offsetof(report_settings, elf), "FILE",
     "The firmware whose sampler wrote samples to the log"},
    {"elf-offset", 0, OPTION_STRING, offsetof(report_settings, elf_offset), "OFFSET",
     "How far from its linked address that firmware ran, such as 0x70000"},
    {"clock-hz", 0, OPTION_HERTZ, offsetof(report_settings, clock_hz), "RATE",
     "The cycle rate of a trace, such as 168MHz: shows times"},
    {0},
};

static const option_group report_groups[] = {
    {report_rows, 0},
    {output_option_rows, offsetof(report_settings, output)},
    {events_file_rows, 0},
    {0},
};

const command report_command = {
    .name = "report",
    .summary = "Show saved results and firmware logs as tables or plots",
    .usage = "[OPTION...] FILE...",
    .details =
        "A FILE holds records from --format json or from firmware, among any other lines; - is\n"
        "standard input. Formats: text, csv, json, markdown and html; for a profile also folded\n"
        "and pprof, and for a trace chrome. Records of one scope and name are pooled, and a\n"
        "cumulative one replaces those before it, unless the firmware restarted in between.\n"
        "Intervals and load stay a series. html draws several builds on one scale.\n\n"
        "Examples:\n"
        "  pmukit report uart.log\n"
        "  pmukit report -M cpi=cycles/instructions run1.json run2.json\n"
        "  pmukit report --format html -o report.html uart.log\n"
        "  pmukit report --by line profile.json\n"
        "  pmukit report --elf fw.elf uart.log\n",
    .groups = report_groups,
    .settings_size = sizeof(report_settings),
    .reads_operands = true,
    .run = run_report,
};
