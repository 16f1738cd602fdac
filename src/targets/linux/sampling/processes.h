/* What each sampled process has mapped, and what its threads are called, as time goes on. */
#ifndef PMK_TARGETS_LINUX_SAMPLING_PROCESSES_H
#define PMK_TARGETS_LINUX_SAMPLING_PROCESSES_H

#include "profile/stacks.h"

/* Zeroed, with `stacks` filled in, it is empty. What it was never told of, it asks /proc. */
typedef struct process_table {
    stack_table *stacks; /* gets the images */
    call_tree ids;       /* numbers the tasks */
    struct known_task *tasks;
    names_index paths, image_keys;
    uint32_t *images; /* by the number of their keys */
    uint64_t round;   /* the owner counts it up; /proc is asked about a process once in each */
} process_table;

typedef struct task_id {
    uint32_t process, thread;
} task_id;

typedef struct code_mapping {
    uint64_t start, end, offset, inode;
    uint64_t mapped_by_ns; /* by the clock of files' times; 0 if that is not known */
    const char *path;
    uint32_t image; /* NO_IMAGE until it is sampled */
} code_mapping;

/* Takes a line of /proc's maps, such as "55d0-55d1 r-xp 00002000 fe:01 1234   /usr/bin/app". False
 * unless it is of code. The path points into the line. */
bool mapping_parse(char *line, code_mapping *into);

void processes_forked(process_table *self, task_id parent, task_id child);
void processes_renamed(process_table *self, task_id task, const char *name, bool by_exec);
void processes_mapped(process_table *self, task_id task, const code_mapping *added);
void processes_exited(process_table *self, task_id task);

/* Asks /proc now, as the process may be gone by the time that its first sample is read. */
void processes_learn(process_table *self, task_id task);

/* Lasts until the next call of any of these functions. */
const char *processes_name(process_table *self, task_id task);

/* Returns the image that holds the address, and makes it an address of that image; or NO_IMAGE. If
 * the address is `certain` to be one of code, /proc is asked about a mapping that was missed. */
uint32_t processes_locate(process_table *self, task_id task, uint64_t *address, bool certain);

void processes_free(process_table *gone);

#endif
