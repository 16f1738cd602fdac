#include "targets/linux/scope.h"

#ifdef PMK_WITH_LINUX

#include <stdlib.h>
#include <unistd.h>

static int list_all_threads(pmk_task_list *threads, pmk_problem *problem)
{
    pmk_task_list processes = {0};
    int result = pmk_task_list_all_processes(&processes, problem);
    if (result == 0)
        result = pmk_task_list_threads(&processes, threads, problem);
    free(processes.ids);
    return result;
}

int linux_choose_scope(pmk_linux_scope *scope, const target_scope *asked, pid_t command,
                       pmk_problem *problem)
{
    scope->inheritance = asked->no_inherit ? PMK_INHERIT_NONE : PMK_INHERIT_ALL;
    if (asked->pids != NULL) {
        scope->kind = PMK_SCOPE_PROCESSES;
        return pmk_task_list_parse(&scope->tasks, asked->pids, problem);
    }
    if (asked->tids != NULL) {
        scope->kind = PMK_SCOPE_THREADS;
        return pmk_task_list_parse_threads(&scope->tasks, asked->tids, problem) == 0
                   ? pmk_task_list_check(&scope->tasks, "thread", problem)
                   : -1;
    }
    if (asked->split == SPLIT_BY_THREAD) {
        scope->kind = PMK_SCOPE_THREADS;
        return list_all_threads(&scope->tasks, problem);
    }
    if (asked->cpus == NULL && !asked->all_cpus && command != 0) {
        scope->kind = PMK_SCOPE_COMMAND;
        scope->tasks = (pmk_task_list){allocate(1, sizeof command), 1};
        *scope->tasks.ids = command;
        return 0;
    }
    scope->kind = PMK_SCOPE_CPUS;
    if (asked->cpus != NULL &&
        (*asked->cpus == '\0' || !pmk_cpu_list_parse(&scope->cpus, asked->cpus)))
        return pmk_fail(problem, PMK_BAD_INPUT, "-C takes a list of CPUs, such as 0-3,8, not '%s'",
                        asked->cpus);
    return 0;
}

bool linux_explain_children(const target_scope *asked, pmk_problem *why)
{
    pmk_task_list given = {0};
    pmk_task_list all = {0};
    size_t left_out = 0;
    long example = 0;
    bool listed = asked->pids != NULL && !asked->no_inherit &&
                  pmk_task_list_parse(&given, asked->pids, why) == 0 &&
                  pmk_task_list_all_processes(&all, why) == 0;
    for (size_t index = 0; listed && index < all.count; index++) {
        pid_t child = all.ids[index];
        pid_t parent = pmk_process_parent(child);
        if (child == getpid() || pmk_task_list_has(&given, child) ||
            !pmk_task_list_has(&given, parent))
            continue;
        left_out++;
        example = parent;
    }
    free(given.ids);
    free(all.ids);
    if (left_out > 0)
        pmk_describe(why, PMK_FAILED,
                     "-p leaves out children that are already running, here %zu: add them, as in "
                     "-p %ld,$(pgrep -d, -P %ld)",
                     left_out, example, example);
    return left_out > 0;
}

#endif
