/* The options that several commands take. */
#include "cli/options.h"
#include "measure/sampling.h"
#include "results/output.h"
#include "targets/target.h"

#define FIELD(name) offsetof(target_options, name)
#define SERVERS "gdb:HOST:PORT, gdb:SOCKET, gdb:DEVICE"

/* clang-format off */
#define TARGET_ROWS(targets) \
    {"target", 0, OPTION_STRING, FIELD(target), "TARGET", targets}, \
    {"core", 0, OPTION_STRING, FIELD(core), "WHICH", "One core or OpenOCD target of several"}, \
    {"halt", 0, OPTION_FLAG, FIELD(halt), NULL, "Allow the openocd target to stop the core"}, \
    {"elf", 0, OPTION_INPUT, FIELD(elf), "FILE", "The firmware that the target runs"}, \
    {"elf-offset", 0, OPTION_STRING, FIELD(elf_offset), "OFFSET", \
     "How far from its linked address that firmware runs, such as 0x70000"}, \
    {"clock-hz", 0, OPTION_HERTZ, FIELD(clock_hz), "RATE", \
     "The highest cycle rate, such as 600MHz: shows times, and spaces the polls"}, \
    {"timeout", 0, OPTION_TIME, FIELD(timeout_ns), "TIME", "Give up after this long"}
#define CHIP_ROW \
    {"chip", 0, OPTION_STRING, FIELD(chip), "NAME", "The chip, where ID registers cannot tell"}
#define EVENTS_FILE_ROW \
    {"events-file", 0, OPTION_EVENTS, 0, "FILE", \
     "Add chips, events and metrics from a file, or a folder of perf's; may repeat"}
/* clang-format on */

const option_row target_option_rows[] = {
    TARGET_ROWS("linux (default), " SERVERS ", openocd:HOST:PORT or mem:PATH"),
    {0},
};

const option_row profile_target_rows[] = {
    TARGET_ROWS("linux (default), qemu, " SERVERS " or openocd:HOST:PORT"),
    {0},
};

const option_row trace_target_rows[] = {
    TARGET_ROWS(SERVERS " or openocd:HOST:PORT"),
    CHIP_ROW,
    EVENTS_FILE_ROW,
    {0},
};

const option_row chip_option_rows[] = {
    CHIP_ROW,
    {"pmu", 0, OPTION_LIST, FIELD(pmus), "[NAME=]KIND@ADDRESS",
     "Add a memory-mapped unit; may repeat"},
    EVENTS_FILE_ROW,
    {0},
};

const option_row scope_option_rows[] = {
    {"pid", 'p', OPTION_STRING, FIELD(scope.pids), "PID,...",
     "Measure running processes, with all their threads"},
    {"all-cpus", 'a', OPTION_FLAG, FIELD(scope.all_cpus), NULL, "Measure everything on every CPU"},
    {"cpu", 'C', OPTION_STRING, FIELD(scope.cpus), "LIST",
     "Measure everything on these CPUs, such as 0-3,8"},
    {0},
};

const option_row sampling_option_rows[] = {
    {"freq", 'F', OPTION_HERTZ, offsetof(sampling_options, frequency_hz), "HZ",
     "Take about this many samples a second"},
    {"count", 'c', OPTION_COUNT, offsetof(sampling_options, period), "PERIOD",
     "Take a sample after about this many events"},
    {"way", 0, OPTION_STRING, offsetof(sampling_options, way), "WAY",
     "kernel, exact, sampler, pcsr or halting; the best that fits by default"},
    {0},
};

const option_row output_option_rows[] = {
    {"format", 0, OPTION_STRING, offsetof(output_options, format), "FORMAT",
     "text (the default), or another of the formats below"},
    {"output", 'o', OPTION_STRING, offsetof(output_options, path), "FILE",
     "Write the results to this file"},
    {0},
};

const option_row events_file_rows[] = {EVENTS_FILE_ROW, {0}};
