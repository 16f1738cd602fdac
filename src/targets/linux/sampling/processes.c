#include "targets/linux/sampling/processes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "os/lib/clock.h"
#include "targets/linux/sampling/images.h"

#define DELETED " (deleted)"

/* A process is the task that has its id. */
typedef struct known_task {
    char name[20];
    code_mapping *mappings; /* in order, with no overlap */
    size_t mapping_count;
    bool has_mappings;    /* or else nothing is known of them yet */
    uint64_t asked_round; /* plus one */
} known_task;

/* The pointer lasts until the next call. */
static known_task *task_of(process_table *self, uint32_t id)
{
    uint32_t known = self->ids.count;
    uint32_t number = tree_child(&self->ids, TREE_TOP, 0, id);
    if (number == known) {
        self->tasks = room_for_next(self->tasks, known, sizeof *self->tasks);
        self->tasks[number] = (known_task){0};
    }
    return &self->tasks[number];
}

static void forget_mappings(known_task *process, bool is_all)
{
    free(process->mappings);
    process->mappings = NULL;
    process->mapping_count = 0;
    process->has_mappings = is_all;
}

/* The first mapping that ends above the address. */
static size_t position_of(const known_task *process, uint64_t address)
{
    size_t first = 0;
    for (size_t end = process->mapping_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (process->mappings[middle].end <= address)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* The kernel does not tell of unmapping, so a new mapping replaces whatever it covers. */
static void add_mapping(process_table *self, known_task *process, code_mapping added)
{
    size_t first = position_of(process, added.start);
    size_t end = first;
    code_mapping pieces[3];
    size_t count = 0;
    size_t path = names_index_add(&self->paths, added.path);
    added.path = self->paths.keys[path];
    added.image = NO_IMAGE;
    while (end < process->mapping_count && process->mappings[end].start < added.end)
        end++;
    if (first < end && process->mappings[first].start < added.start) {
        pieces[count] = process->mappings[first];
        pieces[count++].end = added.start;
    }
    pieces[count++] = added;
    if (first < end && process->mappings[end - 1].end > added.end) {
        pieces[count] = process->mappings[end - 1];
        pieces[count].offset += added.end - pieces[count].start;
        pieces[count++].start = added.end;
    }
    size_t after = process->mapping_count - end;
    process->mappings = reallocate(process->mappings, process->mapping_count + 2, sizeof added);
    memmove(&process->mappings[first + count], &process->mappings[end], after * sizeof added);
    memcpy(&process->mappings[first], pieces, count * sizeof added);
    process->mapping_count = first + count + after;
}

static FILE *open_in_proc(task_id task, const char *file)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/%s", task.process, task.thread,
             file);
    return fopen(path, "re");
}

bool mapping_parse(char *line, code_mapping *into)
{
    char *at = line;
    line[strcspn(line, "\n")] = '\0';
    *into = (code_mapping){.start = strtoull(at, &at, 16)};
    into->end = *at == '-' ? strtoull(at + 1, &at, 16) : 0;
    if (into->end <= into->start || strlen(at) < 6 || at[3] != 'x')
        return false;
    into->offset = strtoull(at + 5, &at, 16);
    if (*at == '\0' || (at = strchr(at + 1, ' ')) == NULL)
        return false;
    into->inode = strtoull(at, &at, 10);
    into->path = at + strspn(at, " ");
    return true;
}

/* Adds only what is not known: /proc tells of now, and samples are of a moment ago. */
static void ask_proc(process_table *self, known_task *process, task_id task)
{
    FILE *file = open_in_proc(task, "maps");
    char *line = NULL;
    size_t size = 0;
    process->has_mappings = true;
    process->asked_round = self->round + 1;
    while (file != NULL && getline(&line, &size, file) > 0) {
        code_mapping found;
        if (!mapping_parse(line, &found))
            continue;
        size_t next = position_of(process, found.start);
        if (next == process->mapping_count || process->mappings[next].start >= found.end)
            add_mapping(self, process, found);
    }
    free(line);
    if (file != NULL)
        fclose(file);
}

static known_task *process_of(process_table *self, task_id task)
{
    known_task *process = task_of(self, task.process);
    if (!process->has_mappings)
        ask_proc(self, process, task);
    return process;
}

const char *processes_name(process_table *self, task_id task)
{
    known_task *thread = task_of(self, task.thread);
    if (thread->name[0] != '\0')
        return thread->name;
    FILE *file = open_in_proc(task, "comm");
    if (file != NULL && fgets(thread->name, sizeof thread->name, file) != NULL)
        thread->name[strcspn(thread->name, "\n")] = '\0';
    if (thread->name[0] == '\0')
        snprintf(thread->name, sizeof thread->name, task.thread != 0 ? "task %" PRId32 : "idle",
                 (int32_t)task.thread);
    if (file != NULL)
        fclose(file);
    return thread->name;
}

void processes_learn(process_table *self, task_id task)
{
    process_of(self, task);
    processes_name(self, task);
}

void processes_forked(process_table *self, task_id parent, task_id child)
{
    known_task made = {0};
    snprintf(made.name, sizeof made.name, "%s", processes_name(self, parent));
    if (child.process != parent.process) {
        const known_task *from = process_of(self, parent);
        made.has_mappings = true;
        made.mapping_count = from->mapping_count;
        made.mappings = allocate(made.mapping_count, sizeof *made.mappings);
        for (size_t index = 0; index < made.mapping_count; index++)
            made.mappings[index] = from->mappings[index];
    }
    known_task *task = task_of(self, child.thread);
    forget_mappings(task, false);
    *task = made;
}

void processes_renamed(process_table *self, task_id task, const char *name, bool by_exec)
{
    known_task *thread = task_of(self, task.thread);
    snprintf(thread->name, sizeof thread->name, "%s", name);
    if (by_exec)
        forget_mappings(task_of(self, task.process), true);
}

void processes_mapped(process_table *self, task_id task, const code_mapping *added)
{
    if (added->start < added->end)
        add_mapping(self, process_of(self, task), *added);
}

/* If other threads outlive the first, /proc is asked again for them. */
void processes_exited(process_table *self, task_id task)
{
    if (task.process == task.thread)
        forget_mappings(task_of(self, task.process), false);
}

/* A program that was built anew often has the inode of the last. A time that has yet to come is of
 * another machine's clock, and tells nothing. */
static bool is_newer(const struct stat *file, const code_mapping *than)
{
    uint64_t written_ns = pmk_ns_of(file->st_mtim);
    return than->mapped_by_ns != 0 && written_ns > than->mapped_by_ns &&
           written_ns <= pmk_calendar_ns();
}

/* The path of the very file that is mapped, or null. The process may be in a container, and its
 * file may have been deleted or rebuilt. Only the low half of an inode's number is compared, as
 * overlay file systems change the rest. */
static char *find_file(uint32_t task, const code_mapping *of, struct stat *about)
{
    char *candidates[] = {copy_string(of->path),
                          format_string("/proc/%" PRIu32 "/root%s", task, of->path),
                          format_string("/proc/%" PRIu32 "/exe", task),
                          format_string("/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, task,
                                        of->start, of->end)};
    char *found = NULL;
    for (size_t index = 0; index < PMK_LENGTH(candidates); index++) {
        if (found == NULL && stat(candidates[index], about) == 0 && S_ISREG(about->st_mode) &&
            (uint32_t)about->st_ino == (uint32_t)of->inode && !is_newer(about, of))
            found = candidates[index];
        else
            free(candidates[index]);
    }
    return found;
}

static code_image *make_image(const code_mapping *of, const char *readable)
{
    size_t length = strlen(of->path);
    /* A 32-bit process has a library of its own kind. */
    if (strcmp(of->path, "[vdso]") == 0)
        return sizeof(void *) == 4 || of->start > UINT32_MAX ? image_of_vdso(of->end - of->start)
                                                             : image_without_symbols("vdso");
    if (of->inode == 0 || of->path[0] != '/')
        return image_without_symbols("generated code");
    if (length > strlen(DELETED) && strcmp(of->path + length - strlen(DELETED), DELETED) == 0)
        length -= strlen(DELETED);
    char *path = copy_text(of->path, length);
    code_image *made = image_of_file(path, readable);
    free(path);
    return made;
}

static uint32_t image_of(process_table *self, task_id task, const code_mapping *of)
{
    struct stat about;
    char *readable = of->inode != 0 ? find_file(task.process, of, &about) : NULL;
    /* Either the first thread or the sampled one may have ended. */
    if (readable == NULL && of->inode != 0 && task.thread != task.process)
        readable = find_file(task.thread, of, &about);
    if (readable == NULL)
        about = (struct stat){.st_size = of->start > UINT32_MAX};
    char *key = format_string("%" PRIu64 " %lld %lld.%ld %s", of->inode, (long long)about.st_size,
                              (long long)about.st_mtim.tv_sec, about.st_mtim.tv_nsec, of->path);
    size_t known = self->image_keys.count;
    size_t number = names_index_add(&self->image_keys, key);
    if (number == known) {
        self->images = reallocate(self->images, known + 1, sizeof *self->images);
        self->images[number] = stacks_add_image(self->stacks, make_image(of, readable));
    }
    free(key);
    free(readable);
    return self->images[number];
}

static code_mapping *mapping_at(const known_task *process, uint64_t address)
{
    size_t at = position_of(process, address);
    return at < process->mapping_count && process->mappings[at].start <= address
               ? &process->mappings[at]
               : NULL;
}

uint32_t processes_locate(process_table *self, task_id task, uint64_t *address, bool certain)
{
    known_task *process = process_of(self, task);
    code_mapping *found = mapping_at(process, *address);
    if (found == NULL && certain && process->asked_round <= self->round) {
        ask_proc(self, process, task);
        found = mapping_at(process, *address);
    }
    if (found == NULL)
        return NO_IMAGE;
    if (found->image == NO_IMAGE)
        found->image = image_of(self, task, found);
    *address =
        found->inode != 0 ? *address - found->start + found->offset : *address - found->start;
    return found->image;
}

void processes_free(process_table *gone)
{
    for (uint32_t index = 0; index < gone->ids.count; index++)
        free(gone->tasks[index].mappings);
    free(gone->tasks);
    free(gone->images);
    tree_free(&gone->ids);
    names_index_free(&gone->paths);
    names_index_free(&gone->image_keys);
}
