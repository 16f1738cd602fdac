/* pmukit profile: its options, and showing the result. */
#include "cli/profile/profile.h"

#include "cli/options.h"
#include "profile/write.h"
#include "targets/schemes.h"

#define FIELD(name) offsetof(profile_settings, name)

static const option_row rows[] = {
    {"event", 'e', OPTION_LIST, FIELD(sampling.events), "EVENT",
     "Sample on this event; cycles, or else time, by default"},
    {"duration", 0, OPTION_TIME, FIELD(duration_ns), "TIME",
     "Sample for this long: 250ms, 2s, ..."},
    {"by", 0, OPTION_STRING, FIELD(by), "WHAT",
     "A row for each function (default), line, file, task, caller or symbol"},
    {"rows", 0, OPTION_COUNT, FIELD(rows), "N", "Show the N hottest rows of the table"},
    {"no-source", 0, OPTION_FLAG, FIELD(no_source), NULL,
     "Leave the text of the hottest lines out of the profile"},
    {"build", 0, OPTION_STRING, FIELD(build), "LABEL", "Label the profile, such as with a commit"},
    {0},
};

static const option_group groups[] = {
    {rows, 0},
    {sampling_option_rows, FIELD(sampling)},
    {scope_option_rows, FIELD(target)},
    {profile_target_rows, FIELD(target)},
    {chip_option_rows, FIELD(target)},
    {output_option_rows, FIELD(output)},
    {0},
};

static int check(const profile_settings *given, bool has_command, pmk_problem *problem)
{
    const target_scope *scope = &given->target.scope;
    const target_scheme *scheme = target_find_scheme(&given->target, problem);
    if (scheme == NULL)
        return -1;
    if (scheme->has_processes && !has_command && !scope->pids && !scope->cpus && !scope->all_cpus)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "nothing to profile: give a command, -p PID, -a or --target; see pmukit "
                        "profile --help");
    return sampling_check(&given->sampling, &given->target, scheme, problem);
}

static int refuse_empty(const profile *taken, pmk_problem *problem)
{
    const string_list *notes = &taken->facts.notes;
    pmk_describe(problem, PMK_FAILED, "no sample of %s was taken by %s: profile for longer",
                 facts_event(&taken->facts), taken->facts.way_title);
    for (size_t index = 0; index < notes->count; index++)
        pmk_problem_append(problem, "; %s", notes->items[index]);
    return -1;
}

static int run(void *given, char **operands)
{
    profile_settings *settings = given;
    char **arguments = *operands != NULL ? operands : NULL;
    profile_view view = {.rows = settings->rows};
    profile taken = {0};
    pmk_problem problem;
    int command_status = 0;
    settings->target.only_samples = true;
    if (check(settings, arguments != NULL, &problem) != 0 ||
        grouping_parse(settings->by, &view.by, &problem) != 0)
        return complain(&problem);
    child_note_signals();
    catch_stop_signals();
    output *out =
        output_open(&settings->output, PROFILE_FORMATS, arguments ? stderr : stdout, &problem);
    if (out == NULL || output_check_for_profile(out, &problem) != 0) {
        int status = complain(&problem);
        (void)output_close(out, false, &problem);
        return status;
    }
    int result = profile_run(settings, arguments, &taken, &command_status, &problem);
    bool has_samples = taken.total.samples > 0;
    if (has_samples)
        output_profile(out, &taken, &view);
    else if (result == 0)
        result = refuse_empty(&taken, &problem);
    int status = result != 0 ? complain(&problem) : 0;
    if (output_close(out, has_samples, &problem) != 0)
        status = complain(&problem);
    profile_free(&taken);
    return command_status != 0 ? command_status : status;
}

const command profile_command = {
    .name = "profile",
    .summary = "Show which functions and lines the cycles or other events go to",
    .usage = "[OPTION...] [--] COMMAND [ARGUMENT...]\n"
             "[OPTION...] -p PID | -a | -C LIST [--duration TIME]\n"
             "[OPTION...] --target TARGET --elf FILE [--duration TIME]\n"
             "[OPTION...] --target qemu --elf FILE -- QEMU [ARGUMENT...]",
    .details =
        "The profile goes to standard output, or to standard error if there is a command; -o -\n"
        "is standard output. Ctrl-C ends sampling and shows what there is. A share's margin is\n"
        "its 95% confidence interval. Formats: text, json, csv, markdown, html, folded and pprof.\n"
        "report and diff read the json.\n\n"
        "Examples:\n"
        "  pmukit profile -- gzip -kf some.file\n"
        "  pmukit profile -e page-faults --by line -p 1234 --duration 5s\n"
        "  pmukit profile --target gdb:127.0.0.1:3333 --elf fw.elf --format html -o fw.html\n"
        "  pmukit profile --target qemu --elf fw.elf -- qemu-system-arm -M mps2-an385 "
        "-nographic -semihosting -kernel fw.elf\n",
    .groups = groups,
    .settings_size = sizeof(profile_settings),
    .stops_at_operand = true,
    .run = run,
};
