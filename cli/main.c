/* Picks the command and runs it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "hosted/nearest.h"
#include "os/streams.h"
#include "pmukit/pmukit.h"

#define COMMAND(name) extern const command name##_command;
#include "cli/commands.def"
#undef COMMAND

static const command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
    NULL,
};

static void print_help(FILE *stream)
{
    fputs(
        "Usage: pmukit COMMAND [OPTION...]\n\n"
        "Hardware performance counters under Linux, inside firmware, or through a debug probe.\n\n"
        "Commands:\n",
        stream);
    for (const command *const *each = commands; *each != NULL; each++)
        fprintf(stream, "  %-8s  %s\n", (*each)->name, (*each)->summary);
    fputs("\nOptions:\n"
          "      --version  Show the version\n"
          "  -h, --help     Show this help; pmukit COMMAND --help shows a command's\n\n"
          "Exit status:\n"
          "  1  A check failed (diff, doctor)\n"
          "  2  A wrong call or bad input\n"
          "  3  The target failed, nothing could be counted, or the results could not be written\n"
          "  A command that pmukit runs passes on its own failure: its status, or 128 + its "
          "signal.\n",
          stream);
}

static const command *find_command(const char *name, pmk_problem *problem)
{
    pmk_nearest nearest;
    pmk_nearest_start(&nearest, pmk_text_of(name));
    for (const command *const *each = commands; *each != NULL; each++) {
        if (strcmp(name, (*each)->name) == 0)
            return *each;
        pmk_nearest_offer(&nearest, (*each)->name);
    }
    pmk_describe(problem, PMK_BAD_INPUT, "no command '%s'", name);
    if (!pmk_nearest_suggest(&nearest, problem))
        pmk_problem_append(problem, "; see pmukit --help");
    return NULL;
}

static int run_command(char **arguments, bool help_only)
{
    pmk_problem problem;
    const command *chosen = find_command(arguments[0], &problem);
    if (chosen == NULL)
        return complain(&problem);
    void *settings = allocate(1, chosen->settings_size);
    int parsed = help_only ? 1 : parse_options(chosen, arguments + 1, settings, &problem);
    int status = 0;
    if (parsed < 0)
        status = complain(&problem);
    else if (parsed > 0)
        print_command_help(chosen, stdout);
    else
        status = chosen->run(settings, arguments + 1);
    free_options(chosen, settings);
    free(settings);
    return status;
}

int main(int argc, char **argv)
{
    int status = 0;
    if (reserve_standard_streams() != 0)
        return PMK_FAILED;
    /* Whole lines, so that messages do not interleave with those of a counted command. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    if (argc < 2) {
        print_help(stderr);
        return PMK_BAD_INPUT;
    }
    bool help = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
    if (strcmp(argv[1], "--version") == 0)
        puts("pmukit " PMK_VERSION);
    else if (help && argc == 2)
        print_help(stdout);
    else
        status = run_command(argv + 1 + help, help);
    if (fflush(stdout) != 0 && status == 0) {
        note("cannot write to standard output: %s", strerror(errno));
        return PMK_FAILED;
    }
    return status;
}
