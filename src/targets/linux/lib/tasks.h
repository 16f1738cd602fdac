/* Running processes and their threads, from /proc. */
#ifndef PMK_TARGETS_LINUX_LIB_TASKS_H
#define PMK_TARGETS_LINUX_LIB_TASKS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "hosted/problem.h"

/* Sorted, with no id twice. Start it zeroed, and free `ids`. */
typedef struct pmk_task_list {
    pid_t *ids;
    size_t count;
} pmk_task_list;

/* These read a comma-separated list of ids. */
int pmk_task_list_parse(pmk_task_list *processes, const char *text, pmk_problem *problem);
int pmk_task_list_parse_threads(pmk_task_list *threads, const char *text, pmk_problem *problem);

/* Replaces the list by every process that /proc shows. */
int pmk_task_list_all_processes(pmk_task_list *processes, pmk_problem *problem);

/* Replaces `threads` by all that the processes have now. */
int pmk_task_list_threads(const pmk_task_list *processes, pmk_task_list *threads,
                          pmk_problem *problem);

/* Refuses a task that is not running, and calls it a `noun`. */
int pmk_task_list_check(const pmk_task_list *tasks, const char *noun, pmk_problem *problem);

bool pmk_task_list_has(const pmk_task_list *list, pid_t id);

/* Whether the kernel will drop a task's counters when it runs this program, as found in PATH. It
 * does so without a sign, for one that gains privileges or that the user cannot read. */
bool pmk_program_is_protected(const char *name);

/* A descriptor that stays with this process even if its id is used again; or -1. */
int pmk_process_open(pid_t id);
bool pmk_process_alive(int process);

/* 0 if it has ended, or has none. */
pid_t pmk_process_parent(pid_t id);

#endif
