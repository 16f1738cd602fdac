/* Commands and their options, as tables. Help, manual pages and completion all come from them. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "util/util.h"

/* What an option's field is. */
enum option_type {
    OPTION_FLAG,     /* bool */
    OPTION_LEVEL,    /* uint64_t: how often the flag was given */
    OPTION_STRING,   /* const char * */
    OPTION_INPUT,    /* the same, naming a file that is read: -o may not replace it */
    OPTION_COMMAND,  /* the same, for a shell: -o may not replace the files that it names */
    OPTION_LIST,     /* string_list; may repeat */
    OPTION_COUNT,    /* uint64_t, at least 1 */
    OPTION_TIME,     /* uint64_t nanoseconds, from "250ms", "2s", ... */
    OPTION_INTERVAL, /* the same, and a bare number is milliseconds, as in perf */
    OPTION_HERTZ,    /* uint64_t, from "600MHz", "1.2GHz" or a bare number */
    OPTION_EVENTS    /* no field: the file is added to the catalogue at once; may repeat */
};

/* A table ends with a row whose name is null. */
typedef struct option_row {
    const char *name;
    char letter;
    enum option_type type;
    size_t offset;
    const char *value_name;
    const char *help; /* null hides the option */
} option_row;

/* A table, and where its structure lies within the command's settings. */
typedef struct option_group {
    const option_row *rows;
    size_t offset;
} option_group;

/* In shared_options.c, each with the structure that it fills. */
extern const option_row target_option_rows[];   /* target_options: --target, --core, --elf, ... */
extern const option_row profile_target_rows[];  /* the same, with the targets that can be sampled */
extern const option_row trace_target_rows[];    /* the same, with those that can be traced */
extern const option_row chip_option_rows[];     /* target_options: --chip, --pmu, --events-file */
extern const option_row scope_option_rows[];    /* target_options: -p, -a, -C */
extern const option_row sampling_option_rows[]; /* sampling_options: -F, -c, --way */
extern const option_row output_option_rows[];   /* output_options: --format, -o */
extern const option_row events_file_rows[];     /* none: --events-file alone */

/* An option of a kindred program that this command lacks. A table ends with a null name. */
typedef struct foreign_option {
    const char *name;
    char letter;
    const char *advice; /* the nearest equivalent */
} foreign_option;

enum {
    EXIT_CHECK_FAILED = 1
};

typedef struct command {
    const char *name;
    const char *summary;
    const char *usage;             /* one form per line, each without "pmukit NAME " */
    const char *details;           /* printed after the options: notes and examples */
    const option_group *groups;    /* ends with null rows */
    const foreign_option *foreign; /* may be null */
    size_t settings_size;
    bool stops_at_operand; /* the first operand starts another program's arguments */
    bool reads_operands;   /* they name files. -o may replace neither these nor a program's. */
    /* Returns the exit status. `operands` ends with null. */
    int (*run)(void *settings, char **operands);
} command;

/* Fills zeroed settings and moves the operands to the front of `arguments`. Returns 0, 1 if help
 * was asked for, or -1. */
int parse_options(const command *chosen, char **arguments, void *settings, pmk_problem *problem);
void free_options(const command *chosen, void *settings);
void print_command_help(const command *chosen, FILE *stream);

bool parse_time(const char *text, bool bare_is_ms, uint64_t *nanoseconds);

#endif
