#include "measure/counting.h"

#include <stdlib.h>

#include "targets/event_set.h"
#include "targets/linux/meter.h"

int check_scope(const meter_scope *scope, const target_options *options, pmk_problem *problem)
{
    bool by_cpu = scope->all_cpus || scope->cpus != NULL;
    if (!target_is_linux(options) && (by_cpu || scope->pids != NULL))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "-p, -a and -C are for --target linux: drop them, or pick a core with "
                        "--core");
    if (by_cpu && scope->pids != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "-p counts processes, and -a and -C count CPUs: give one or the other");
    if (target_is_linux(options) && (options->core != NULL || options->halt || options->elf))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--core, --halt and --elf are for a debugger: add --target gdb:HOST:PORT "
                        "or openocd:HOST:PORT");
    return 0;
}

static int choose_target_events(counting *self, const char *events, const string_list *metrics,
                                pmk_problem *problem)
{
    const pmk_kind **kinds = target_kinds(self->on);
    self->metrics = metrics_plan(metrics, kinds, problem);
    free(kinds);
    if (self->metrics == NULL)
        return -1;
    self->events = metrics_add_events(self->metrics, events);
    if (*self->events == '\0') {
        free(self->events);
        self->events = default_events(self->on);
    }
    return 0;
}

int counting_choose(counting *self, const char *events, const string_list *metrics,
                    pmk_problem *problem)
{
    if (self->metrics != NULL)
        metrics_free(self->metrics);
    free(self->events);
    self->metrics = NULL;
    self->events = NULL;
    if (check_event_count(events, problem) != 0)
        return -1;
    return target_is_linux(self->options) ? linux_choose_events(self, events, metrics, problem)
                                          : choose_target_events(self, events, metrics, problem);
}

int counting_open(counting *self, const target_options *options, const string_list *events,
                  const string_list *metrics, pmk_problem *problem)
{
    bool on_linux = target_is_linux(options);
    *self = (counting){.options = options};
    for (size_t index = 0; index < events->count; index++) {
        if (*events->items[index] == '\0')
            return pmk_fail(problem, PMK_BAD_INPUT, "-e is empty: pmukit list shows the events");
    }
    if ((!on_linux || options->pmus.count > 0) && !(self->on = target_open(options, problem)))
        return -1;
    char *list = join_list(events);
    int result = counting_choose(self, list, metrics, problem);
    free(list);
    return result;
}

meter *counting_meter(counting *self, const meter_scope *scope, pmk_problem *problem)
{
    if (*self->events == '\0') {
        pmk_describe(problem, PMK_BAD_INPUT,
                     "name what to count with -e or -M: pmukit list shows the choice");
        return NULL;
    }
    if (target_is_linux(self->options))
        return linux_meter_open(self, scope, problem);
    return register_meter_open(self->on, self->events, problem);
}

void counting_finish_record(const counting *self, record *into)
{
    if (target_is_linux(self->options)) {
        free(into->chip);
        into->chip = copy_string(self->chip);
        into->clock_hz = self->options->clock_hz;
    } else {
        describe_target(self->on, into);
    }
    metrics_compute(self->metrics, into);
}

int counting_close(counting *self, pmk_problem *problem)
{
    int result = target_close(self->on, problem);
    if (self->metrics != NULL)
        metrics_free(self->metrics);
    free(self->events);
    *self = (counting){0};
    return result;
}
