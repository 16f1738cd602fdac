/* pmukit doctor: its options, and which checks a target gets. */
#include <string.h>

#include "cli/options.h"
#include "doctor/checks.h"
#include "os/signals.h"
#include "results/output.h"
#include "targets/schemes.h"

typedef struct doctor_settings {
    target_options target;
    output_options output;
} doctor_settings;

#define FIELD(name) offsetof(doctor_settings, name)

static const option_group groups[] = {
    {target_option_rows, FIELD(target)},
    {chip_option_rows, FIELD(target)},
    {output_option_rows, FIELD(output)},
    {0},
};

static int check_target(diagnosis *into, const target_scheme *scheme, const target_options *options,
                        pmk_problem *problem)
{
    pmk_problem later;
    target *on = target_open(options, problem);
    /* A server that is not there leaves the question open; a refused mapping answers it. */
    if (on == NULL && scheme->maps_units && problem->blame == PMK_FAILED) {
        found_sentence(into, SEVERITY_PROBLEM, "mapping", NULL, NULL, problem->text);
        return 0;
    }
    if (on == NULL)
        return -1;
    if (!scheme->has_processes) {
        into->chip = copy_string(on->context->chip);
        into->emulated = on->context->config.emulated != 0;
    }
    int result = check_units(into, on, problem);
    return result | target_close(on, result == 0 ? problem : &later);
}

static int diagnose(diagnosis *into, const target_scheme *scheme, const target_options *options,
                    pmk_problem *problem)
{
    bool on_linux = scheme->has_processes;
    bool has_units = !on_linux || options->pmus.count > 0;
    into->target = on_linux ? scheme->name : options->target;
    if (on_linux && check_linux(into, !has_units, problem) != 0)
        return -1;
    if (on_linux || (scheme->maps_units && strcmp(target_address(options), "/dev/mem") == 0))
        check_dev_mem(into, has_units ? SEVERITY_PROBLEM : SEVERITY_NOTE);
    return has_units && diagnosis_can_count(into) ? check_target(into, scheme, options, problem)
                                                  : 0;
}

static int run(void *given, char **operands)
{
    const doctor_settings *settings = given;
    diagnosis made = {0};
    buffer text = {0};
    pmk_problem problem;
    if (*operands != NULL) {
        note("doctor takes no '%s': name a target with --target", *operands);
        return PMK_BAD_INPUT;
    }
    const target_scheme *scheme = target_find_scheme(&settings->target, &problem);
    if (scheme == NULL)
        return complain(&problem);
    catch_stop_signals();
    output *out = output_open(&settings->output, "text,json", stdout, &problem);
    if (out == NULL)
        return complain(&problem);
    int status = diagnose(&made, scheme, &settings->target, &problem) != 0 ? complain(&problem) : 0;
    if (status == 0) {
        (strcmp(output_format(out), "json") == 0 ? diagnosis_write_json
                                                 : diagnosis_write_text)(&made, &text);
        fputs(text.text, output_stream(out));
    }
    if (output_close(out, status == 0, &problem) != 0 && status == 0)
        status = complain(&problem);
    if (status == 0 && !diagnosis_can_count(&made))
        status = EXIT_CHECK_FAILED;
    buffer_free(&text);
    diagnosis_free(&made);
    return status;
}

const command doctor_command = {
    .name = "doctor",
    .summary = "Find out why counters do not count, and the fix",
    .usage = "[OPTION...] [--target TARGET]",
    .details = "Identifies the units, runs a self-test on the free counters, and puts everything\n"
               "back as found. The formats are text and json. The exit status is 1 if hardware\n"
               "events cannot count.\n\n"
               "Examples:\n"
               "  pmukit doctor\n"
               "  pmukit doctor --target openocd:127.0.0.1:6666 --format json\n",
    .groups = groups,
    .settings_size = sizeof(doctor_settings),
    .run = run,
};
