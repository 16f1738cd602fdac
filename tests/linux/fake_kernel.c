/* A scripted kernel in place of src/targets/linux/lib/kernel.c, for machines that no test can have.
 *
 * $FAKE_KERNEL names a folder. Each open is appended to its file `opened`, as JSON. The first line
 * of its file `rules` that matches an open says what happens; -1 matches anything:
 *
 *   TYPE CPU FILTERED   ERRNO VALUE ENABLED RUNNING
 *
 * Each read adds the three numbers to the counter's once more. Two variables of the environment add
 * habits of Linux 6.1: FAKE_NO_EXTENDED_TYPES, of Arm's drivers; and FAKE_HOST_ONLY, of Apple's. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "targets/linux/lib/kernel.h"

enum {
    MOST_DESCRIPTORS = 1024,
    RULE_WORDS = 7
};

static struct {
    uint64_t step[3], reads;
    int grouped;
} counters[MOST_DESCRIPTORS];

static FILE *open_file(const char *name, const char *mode)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("FAKE_KERNEL"), name);
    FILE *file = fopen(path, mode);
    /* A test that makes one allocation fail does not mean the kernel's. */
    if (file == NULL && (file = fopen(path, mode)) == NULL)
        abort();
    return file;
}

static int find_rule(const long long facts[3], long long rule[RULE_WORDS])
{
    FILE *rules = open_file("rules", "r");
    char line[256];
    int matches = 0;
    while (!matches && fgets(line, sizeof line, rules) != NULL) {
        char *at = line;
        matches = 1;
        for (int word = 0; word < RULE_WORDS; word++) {
            rule[word] = strtoll(at, &at, 10);
            matches &= word >= 3 || rule[word] == -1 || rule[word] == facts[word];
        }
    }
    fclose(rules);
    return matches ? (int)rule[3] : ENOENT;
}

int pmk_kernel_open(struct perf_event_attr *attr, pid_t task, int cpu, int leader)
{
    /* A generic event may name its unit in the upper half of its config. */
    int generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    long long type =
        generic && attr->config >> 32 != 0 ? (long long)(attr->config >> 32) : attr->type;
    long long facts[3] = {type, cpu,
                          attr->exclude_user || attr->exclude_kernel || attr->exclude_hv};
    long long rule[RULE_WORDS];
    int error = find_rule(facts, rule);
    if (getenv("FAKE_NO_EXTENDED_TYPES") != NULL && type != attr->type)
        error = ENOENT;
    else if (getenv("FAKE_HOST_ONLY") != NULL && type != PERF_TYPE_SOFTWARE && !attr->exclude_guest)
        error = EOPNOTSUPP;
    int counter = error == 0 ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
    FILE *log = open_file("opened", "a");
    fprintf(log,
            "{\"type\":%" PRIu32 ",\"config\":[%llu,%llu,%llu],\"task\":%ld,\"cpu\":%d,"
            "\"leader\":%d,\"excludes\":\"%s%s%s\",\"descriptor\":%d}\n",
            attr->type, attr->config, attr->config1, attr->config2, (long)task, cpu, leader,
            attr->exclude_user ? "u" : "", attr->exclude_kernel ? "k" : "",
            attr->exclude_hv ? "h" : "", counter);
    fclose(log);
    if (counter >= MOST_DESCRIPTORS)
        abort();
    for (int word = 0; counter >= 0 && word < 3; word++) {
        counters[counter].step[word] = (uint64_t)rule[4 + word];
        counters[counter].reads = 0;
        counters[counter].grouped = (attr->read_format & PERF_FORMAT_GROUP) != 0;
    }
    errno = error;
    return counter;
}

int pmk_kernel_open_in_cgroup(struct perf_event_attr *attr, int cgroup, int cpu, int leader)
{
    return pmk_kernel_open(attr, cgroup, cpu, leader);
}

int pmk_kernel_disable(int counter)
{
    return pmk_kernel_enable(counter);
}

int pmk_kernel_enable(int counter)
{
    (void)counter;
    return 0;
}

/* A group read gives a group of one. */
ssize_t pmk_kernel_read(int counter, uint64_t *words, size_t count)
{
    uint64_t reads = ++counters[counter].reads;
    (void)count;
    for (int word = 0; word < 3; word++)
        words[word] = counters[counter].step[word] * reads;
    if (!counters[counter].grouped)
        return 3 * sizeof *words;
    words[3] = words[0];
    words[0] = 1;
    return 4 * sizeof *words;
}
