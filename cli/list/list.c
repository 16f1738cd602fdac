/* pmukit list: which event is it, which code does it have, and on which unit? */
#include "listing/listing.h"

#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "events/describe.h"
#include "results/output.h"
#include "targets/schemes.h"

typedef struct list_settings {
    bool chips, metrics;
    target_options target;
    output_options output;
} list_settings;

#define FIELD(name) offsetof(list_settings, name)

static const option_row rows[] = {
    {"chips", 0, OPTION_FLAG, FIELD(chips), NULL, "List the chips instead of events"},
    {"metrics", 0, OPTION_FLAG, FIELD(metrics), NULL, "List only metrics"},
    {"format", 0, OPTION_STRING, FIELD(output.format), "FORMAT",
     "text (default), json, or names: what -e, -M or --chip takes, one to a line"},
    {"output", 'o', OPTION_STRING, FIELD(output.path), "FILE", "Write the list to a file"},
    {0},
};

static const option_group groups[] = {
    {rows, 0},
    {chip_option_rows, FIELD(target)},
    {target_option_rows, FIELD(target)},
    {0},
};

/* `pmukit list p1013 reloads` can only mean --chip. */
static void take_chip_from_words(list_settings *given, char **words)
{
    pmk_problem ignored;
    if (given->chips || given->target.chip != NULL || !target_is_linux(&given->target))
        return;
    while (*words != NULL && catalogue_find_chip(*words, &ignored) == NULL)
        words++;
    given->target.chip = *words;
    for (; *words != NULL; words++)
        words[0] = words[1];
}

static int gather(listing *into, const list_settings *given, bool searching, target **on,
                  pmk_problem *problem)
{
    const target_options *options = &given->target;
    bool live = !target_is_linux(options);
    bool for_people = given->output.format == NULL || strcmp(given->output.format, "text") == 0;
    if (given->chips &&
        (live || given->metrics || options->chip != NULL || options->pmus.count > 0))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--chips lists every chip: drop --chip, --pmu, --target and --metrics");
    if (given->chips) {
        list_chips(into);
        return 0;
    }
    if (!live && options->chip == NULL && options->pmus.count == 0) {
        if (searching)
            list_chips(into);
        return list_kernel(into, searching || !for_people, problem);
    }
    *on = live ? target_open(options, problem)
               : target_open_with(&offline_scheme, "", options, problem);
    return *on != NULL ? list_target(into, *on, live, problem) : -1;
}

static int refuse_no_match(const listing *searched, const list_settings *given, char **words,
                           pmk_problem *problem)
{
    pmk_describe(problem, PMK_BAD_INPUT, "%s%s%s matches '", given->chips ? "no chip" : "nothing",
                 given->chips ? "" : " on ",
                 given->chips             ? ""
                 : searched->chip != NULL ? searched->chip
                                          : "this target");
    for (char **word = words; *word != NULL; word++)
        pmk_problem_append(problem, "%s%.100s", word != words ? " " : "", *word);
    pmk_problem_append(problem, "': try other words, or fewer%s",
                       searched->chip == NULL && !given->chips ? ", or name a chip with --chip"
                                                               : "");
    if (searched->absence != NULL)
        pmk_problem_append(problem, " (%s)", searched->absence);
    return -1;
}

/* For a list that is empty although no word narrowed it. */
static void explain_empty(const listing *found, const list_settings *given)
{
    if (found->absence != NULL)
        note("the list is empty, since no hardware event can be counted: %s", found->absence);
    else if (given->metrics)
        note("no built-in metric can be worked out from the events of %s: write one with "
             "-M NAME=FORMULA, or in an --events-file",
             found->chip != NULL ? found->chip : "this target");
    else
        note("no event of %s has a name: count one by its code, as UNIT/event=CODE/, or name it in "
             "an --events-file",
             found->chip != NULL ? found->chip : "this target");
}

static void show(const listing *found, bool whole, output *out)
{
    buffer text = {0};
    buffer aside = {0}; /* for standard error, where the format has no place for it */
    if (strcmp(output_format(out), "json") == 0)
        show_as_json(found, &text);
    else if (strcmp(output_format(out), "names") == 0)
        show_as_names(found, &text);
    else
        show_as_text(found, whole, &text);
    if (found->uncoded != NULL && strcmp(output_format(out), "text") == 0)
        show_uncoded(found, &text);
    else if (found->uncoded != NULL && found->count == 0)
        show_uncoded(found, &aside);
    if (aside.length > 0)
        fputs(aside.text, stderr);
    buffer_free(&aside);
    if (text.length > 0)
        fwrite(text.text, 1, text.length, output_stream(out));
    buffer_free(&text);
}

static int run(void *settings, char **words)
{
    list_settings *given = settings;
    listing found = {0};
    target *on = NULL;
    pmk_problem problem;
    pmk_problem later;
    output *out = output_open(&given->output, "text,json,names", stdout, &problem);
    if (out == NULL)
        return complain(&problem);
    take_chip_from_words(given, words);
    bool searching = *words != NULL;
    int result = gather(&found, given, searching, &on, &problem);
    if (given->metrics)
        listing_keep(&found, ENTRY_METRIC);
    else if (!given->chips && strcmp(output_format(out), "names") == 0)
        listing_keep(&found, ENTRY_EVENT);
    if (result == 0 && searching)
        listing_search(&found, words);
    bool answered =
        found.count > 0 || (found.uncoded != NULL && strcmp(output_format(out), "text") == 0);
    if (result == 0)
        show(&found, !searching && !given->metrics, out);
    if (result == 0 && searching && !answered)
        result = refuse_no_match(&found, given, words, &problem);
    else if (result == 0 && !answered)
        explain_empty(&found, given);
    listing_free(&found);
    result |= target_close(on, result == 0 ? &problem : &later);
    result |= output_close(out, result == 0, result == 0 ? &problem : &later);
    return result == 0 ? 0 : complain(&problem);
}

const command list_command = {
    .name = "list",
    .summary = "Search events, metrics and chips",
    .usage = "[--chip NAME | --target TARGET] [WORD...]\n--chips [WORD...]",
    .details =
        "Every word must match a name, a description or a code; \"and\" starts another search.\n"
        "With --chip alone no hardware is touched. Without it, the list is what the target has.\n"
        "The exit status is 2 if nothing matches.\n\n"
        "Examples:\n"
        "  pmukit list --chip p1013 instructions executed and l1 cache reloads\n"
        "  pmukit list --chip p1013 Com:60\n"
        "  pmukit list page faults\n",
    .groups = groups,
    .settings_size = sizeof(list_settings),
    .run = run,
};
