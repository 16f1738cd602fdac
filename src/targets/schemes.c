#include "targets/schemes.h"

#include <string.h>

extern const target_scheme linux_scheme, gdb_scheme, openocd_scheme, mem_scheme, qemu_scheme;

/* The first is the default. */
static const target_scheme *const schemes[] = {&linux_scheme, &gdb_scheme, &openocd_scheme,
                                               &mem_scheme, &qemu_scheme};

static const target_scheme *scheme_named(const char *text)
{
    for (size_t index = 0; index < PMK_LENGTH(schemes); index++) {
        if (text == NULL ||
            pmk_same_name((pmk_text){text, strcspn(text, ":")}, schemes[index]->name))
            return schemes[index];
    }
    return NULL;
}

/* What is wrong with these options on that scheme, or null. */
static const char *unsuitable_option(const target_scheme *scheme, const target_options *options)
{
    const target_scope *scope = &options->scope;
    bool by_cpu = scope->all_cpus || scope->cpus != NULL;
    if (!scheme->has_processes && (by_cpu || scope->pids != NULL))
        return "-p, -a and -C are for --target linux: drop them, or pick a core with --core";
    if (by_cpu && scope->pids != NULL)
        return "-p counts processes, and -a and -C count CPUs: give one or the other";
    if (scheme->prepare_emulator != NULL && !options->only_samples)
        return "--target qemu is for pmukit profile: to count, start QEMU with -gdb and use "
               "--target gdb:HOST:PORT";
    if (scheme->prepare_emulator != NULL)
        return options->core != NULL || options->halt || options->pmus.count != 0
                   ? "--target qemu counts all cores and never halts: drop --core, --halt and --pmu"
                   : NULL;
    if (scheme->memory == NULL && (options->core != NULL || options->halt || options->elf != NULL))
        return "--core, --halt and --elf are for a debugger: drop them, or use --target "
               "gdb:HOST:PORT or openocd:HOST:PORT, or to profile on QEMU --target qemu";
    return NULL;
}

const target_scheme *target_find_scheme(const target_options *options, pmk_problem *problem)
{
    const target_scheme *scheme = scheme_named(options->target);
    const char *wrong = scheme != NULL ? unsuitable_option(scheme, options) : NULL;
    if (scheme == NULL)
        pmk_describe(
            problem, PMK_BAD_INPUT,
            "no target '%s': write linux, gdb:HOST:PORT, gdb:SOCKET, gdb:DEVICE, openocd:HOST:PORT "
            "or mem:PATH; or for a profile, qemu",
            options->target);
    else if (wrong != NULL)
        pmk_describe(problem, PMK_BAD_INPUT, "%s", wrong);
    return wrong == NULL ? scheme : NULL;
}

bool target_is_linux(const target_options *options)
{
    const target_scheme *scheme = scheme_named(options->target);
    return scheme != NULL && scheme->has_processes;
}

const char *target_address(const target_options *options)
{
    const char *colon = options->target != NULL ? strchr(options->target, ':') : NULL;
    return colon != NULL ? colon + 1 : "";
}

target *target_open(const target_options *options, pmk_problem *problem)
{
    const target_scheme *scheme = target_find_scheme(options, problem);
    return scheme != NULL ? target_open_with(scheme, target_address(options), options, problem)
                          : NULL;
}
