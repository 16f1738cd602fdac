/* Task attributes, as far as <MON_pubdefs.h> needs them. The original's layout is not public, so
 * this one is pmukit's own. See pmukit-mon(3). */
#ifndef PBS_TASK_H
#define PBS_TASK_H

#include <stddef.h>

#define TASK_K_NAME_MAX 16 /* with the terminator */

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the tag is the original's. */
typedef struct _TASK_attr {
    const char *name;  /* null for the default; kept only while the task is being started */
    int priority;      /* 0, the most urgent, to 255 */
    int options;       /* for the port */
    size_t stack_size; /* in bytes; 0 for the port's default */
} TASK_attr;

/* These return 0, or -1 for a null or out-of-range argument. */
static inline int TASK_attr_init(TASK_attr *attr)
{
    if (!attr)
        return -1;
    attr->name = NULL;
    attr->priority = 255;
    attr->options = 0;
    attr->stack_size = 0;
    return 0;
}

static inline int TASK_attr_priority_set(TASK_attr *attr, int priority)
{
    if (!attr || priority < 0 || priority > 255)
        return -1;
    attr->priority = priority;
    return 0;
}

#endif
