#include "targets/linux/places.h"

#ifdef PMK_WITH_LINUX

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d"

static int compare(int one, int other)
{
    return (one > other) - (one < other);
}

static int by_id(const void *one, const void *other)
{
    return compare(((const linux_member *)one)->id, ((const linux_member *)other)->id);
}

static int by_key(const void *one, const void *other)
{
    const int *first = ((const linux_member *)one)->key;
    const int *second = ((const linux_member *)other)->key;
    size_t level = 0;
    while (level < 2 && first[level] == second[level])
        level++;
    return compare(first[level], second[level]);
}

static int id_of(const linux_places *self, const pmk_linux_descriptor *descriptor)
{
    return self->split == SPLIT_BY_THREAD ? descriptor->task : descriptor->cpu;
}

/* Like perf, this takes a level that the machine lacks for number 0. */
static int topology(int cpu, const char *file)
{
    char text[16];
    pmk_read_file(text, sizeof text, CPU_FOLDER "/topology/%s", cpu, file);
    long number = strtol(text, NULL, 10);
    return number > 0 ? (int)number : 0;
}

static int node_of(int cpu)
{
    pmk_folder folder;
    uint64_t node = 0;
    pmk_folder_open(&folder, CPU_FOLDER, cpu);
    for (size_t index = 0; index < folder.count; index++) {
        pmk_text name = pmk_text_of(folder.entries[index]->d_name);
        if (pmk_skip_prefix(&name, "node") && pmk_parse_unsigned(name, 10, &node))
            break;
    }
    pmk_folder_close(&folder);
    return (int)node;
}

static void find_key(enum scope_split split, linux_member *member)
{
    int id = member->id;
    if (split == SPLIT_BY_CPU || split == SPLIT_BY_THREAD || split == SPLIT_BY_NODE) {
        member->key[0] = split == SPLIT_BY_NODE ? node_of(id) : id;
        return;
    }
    member->key[0] = topology(id, "physical_package_id");
    member->key[1] = split != SPLIT_BY_SOCKET ? topology(id, "die_id") : 0;
    member->key[2] = split == SPLIT_BY_CORE ? topology(id, "core_id") : 0;
}

static char *label_of(enum scope_split split, const int key[3])
{
    char name[32];
    switch (split) {
    case SPLIT_BY_CPU:
        return format_string("CPU%d", key[0]);
    case SPLIT_BY_CORE:
        return format_string("S%d-D%d-C%d", key[0], key[1], key[2]);
    case SPLIT_BY_DIE:
        return format_string("S%d-D%d", key[0], key[1]);
    case SPLIT_BY_SOCKET:
        return format_string("S%d", key[0]);
    case SPLIT_BY_NODE:
        return format_string("N%d", key[0]);
    default:
        pmk_read_file(name, sizeof name, "/proc/%d/comm", key[0]);
        return format_string("%s-%d", name, key[0]);
    }
}

static void find_members(linux_places *self, const pmk_linux_counters *counters)
{
    size_t most = 0;
    for (size_t index = 0; index < counters->count; index++)
        most += counters->items[index].descriptor_count;
    PMK_EACH_CPU (cpu, &counters->scope.cpus)
        most++;
    linux_member *all = self->members = allocate(most + 1, sizeof *all);
    size_t found = 0;
    PMK_EACH_CPU (cpu, &counters->scope.cpus)
        all[found++].id = cpu;
    for (size_t index = 0; index < counters->count; index++) {
        const pmk_linux_counter *counter = &counters->items[index];
        for (size_t at = 0; at < counter->descriptor_count; at++)
            all[found++].id = id_of(self, &counter->descriptors[at]);
    }
    qsort(all, found, sizeof *all, by_id);
    for (size_t index = 0; index < found; index++) {
        if (self->member_count == 0 || all[index].id != all[self->member_count - 1].id)
            all[self->member_count++] = all[index];
    }
}

void linux_places_find(linux_places *self, enum scope_split split,
                       const pmk_linux_counters *counters)
{
    *self = (linux_places){.split = split};
    if (split != SPLIT_NONE)
        find_members(self, counters);
    self->items = allocate(self->member_count + 1, sizeof *self->items);
    if (self->member_count == 0) {
        self->items[self->count++].cpu = -1;
        return;
    }
    linux_member *members = self->members;
    for (size_t index = 0; index < self->member_count; index++)
        find_key(split, &members[index]);
    qsort(members, self->member_count, sizeof *members, by_key);
    for (size_t index = 0; index < self->member_count; index++) {
        if (index == 0 || by_key(&members[index - 1], &members[index]) != 0)
            self->items[self->count++] =
                (linux_place){.label = label_of(split, members[index].key),
                              .cpu = split == SPLIT_BY_CPU ? members[index].id : -1};
        members[index].place = self->count - 1;
        self->items[self->count - 1].cpus += split != SPLIT_BY_THREAD;
    }
    qsort(members, self->member_count, sizeof *members, by_id);
}

void linux_places_free(linux_places *self)
{
    for (size_t index = 0; index < self->count; index++)
        free(self->items[index].label);
    free(self->items);
    free(self->members);
}

static size_t place_of(const linux_places *self, const pmk_linux_descriptor *descriptor)
{
    if (self->member_count == 0)
        return 0;
    const linux_member *member = bsearch(&(linux_member){.id = id_of(self, descriptor)},
                                         self->members, self->member_count, sizeof *member, by_id);
    assert(member != NULL);
    return member->place;
}

/* A counting sort, which keeps a task's descriptors adjacent. */
void linux_places_share(const linux_places *self, const pmk_linux_counter *counter,
                        linux_share_visitor visit, void *user)
{
    size_t total = counter->descriptor_count;
    size_t *next = allocate(self->count + 1, sizeof *next);
    pmk_linux_descriptor *sorted = allocate(total + 1, sizeof *sorted);
    for (size_t at = 0; at < total; at++)
        next[place_of(self, &counter->descriptors[at]) + 1]++;
    for (size_t place = 1; place < self->count; place++)
        next[place] += next[place - 1];
    for (size_t at = 0; at < total; at++)
        sorted[next[place_of(self, &counter->descriptors[at])]++] = counter->descriptors[at];
    pmk_linux_counter share = *counter;
    for (size_t place = 0, first = 0; place < self->count; first = next[place++]) {
        share.descriptors = sorted + first;
        share.descriptor_count = next[place] - first;
        if (share.descriptor_count > 0 || total == 0)
            visit(user, place, &share);
    }
    free(sorted);
    free(next);
}

#endif
