/* pmukit's plugin for QEMU: it counts each instruction on the stack that it runs on.
 *
 * This is built as a file of its own, pmukit-qemu.so. It runs inside QEMU, which is under the GPL,
 * but links nothing of QEMU's and holds none of its code. It serves QEMU 7.2 to 10. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "targets/qemu/plugin/flow.h"
#include "targets/qemu/plugin/qemu_api.h"
#include "targets/qemu/plugin/table.h"

/* Added to a core's progress, this keeps the next block off the fast path. */
#define RESTORED (UINT64_C(1) << 32)

enum {
    MOST_SAVED_PLACES = 1 << 18,
    SHORTCUTS = 4096
};

/* What a task had when its marker was stored. */
typedef struct saved_task {
    const frame *frame; /* null if nothing is known to have been saved there */
    interruptions pending;
} saved_task;

typedef struct core {
    visit *at;
    uint64_t *progress; /* how many checkpoints of that block it has passed */
    uint64_t own_progress;
    pthread_t thread;
    interruptions pending;
    saved_task loaded; /* by this block, if its progress has RESTORED */

    /* An instruction that moves several registers is reported once for each. */
    const marker_access *accessing;
    uint64_t accessed, access_end;

    /* For the blocks that have more successors than a visit has room for. */
    struct shortcut {
        const visit *from;
        struct successor to;
    } shortcuts[SHORTCUTS];
} core;

int qemu_plugin_version = 1;

static exchange_header *header;
static core *cores;
static unsigned core_count;
static int interface; /* the version that this QEMU offers */
static qemu_scoreboard *scoreboard;
static visit before_boot = {.checkpoints = UINT64_MAX};
static table saved_tasks; /* by the address of the marker */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* QEMU reads the version before it calls anything. 7.2 takes none above 1, and 9 none below 2. */
__attribute__((constructor)) static void choose_version(void)
{
    if (qemu_plugin_scoreboard_new != NULL)
        qemu_plugin_version = 2;
}

static void lock(void)
{
    if (core_count > 1)
        pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    if (core_count > 1)
        pthread_mutex_unlock(&mutex);
}

/* A block is counted whole as it begins. This takes back what a fault or a device access kept from
 * running, or what QEMU is about to run again, as it does with some atomic instructions. */
static void settle(unsigned number, uint64_t next_address)
{
    core *self = &cores[number];
    visit *at = self->at;
    uint64_t passed = *self->progress % RESTORED;
    if (at == &before_boot || (passed == at->checkpoints && (at->block->transfer != NO_TRANSFER ||
                                                             next_address != at->block->last)))
        return;
    self->at = visit_of(number, at->frame, block_cut(at->block, passed, next_address), at->entered);
    ++*self->at->count;
    --*at->count;
}

static struct shortcut *shortcut_for(core *self, const block *to)
{
    return &self->shortcuts[((uintptr_t)self->at / 16 * 31 + (uintptr_t)to / 16) % SHORTCUTS];
}

static void remember(core *self, struct successor next)
{
    struct successor *known = self->at->next;
    if (known[0].block == NULL || known[1].block == NULL)
        known[known[0].block != NULL] = next;
    else
        *shortcut_for(self, next.block) = (struct shortcut){self->at, next};
}

/* From QEMU 9.2, cores that share a thread share blocks too, and each block is reported as run by
 * the core that translated it. */
static void note_thread(core *self)
{
    self->thread = pthread_self();
    for (const core *other = cores; other != cores + core_count; other++) {
        if (interface >= QEMU_MIXES_CORES && other->at != &before_boot &&
            pthread_equal(other->thread, self->thread))
            header->confused = true;
    }
}

static visit *find_next(unsigned number, const block *to)
{
    core *self = &cores[number];
    if (self->at == &before_boot) {
        landing first = flow_boot(to);
        note_thread(self);
        return visit_of(number, first.frame, to, first.entered);
    }
    settle(number, to->address);
    if (*self->progress >= RESTORED) {
        const frame *restored = frame_restore(self->at->frame, self->loaded.frame);
        self->at = visit_of(number, restored, self->at->block, self->at->entered);
        self->pending = self->loaded.pending;
    }
    landing found = flow_follow(self->at, to);
    bool is_usual = found.frame != NULL;
    if (!is_usual)
        found = flow_divert(self->at, to, &self->pending);
    visit *next = visit_of(number, found.frame, to, found.entered);
    /* What seems to be called through a pointer may yet turn out to be a handler. */
    bool is_in_doubt = self->at->block->transfer >= INDIRECT_CALL && *next->count < 2;
    if (is_usual && !is_in_doubt && self->at->next[0].block != to && self->at->next[1].block != to)
        remember(self, (struct successor){to, next});
    return next;
}

static inline void arrive(core *self, visit *next)
{
    *self->progress = 0;
    self->at = next;
    ++*next->count;
}

__attribute__((noinline)) static void on_unusual_block(unsigned number, const block *to)
{
    core *self = &cores[number];
    const struct shortcut *known = shortcut_for(self, to);
    if (*self->progress == self->at->checkpoints && known->from == self->at &&
        known->to.block == to) {
        arrive(self, known->to.visit);
        return;
    }
    lock();
    arrive(self, find_next(number, to));
    unlock();
}

/* Nearly all of the plugin's time goes here. */
static void on_block(unsigned number, void *to)
{
    core *self = &cores[number];
    const visit *at = self->at;
    bool is_whole = *self->progress == at->checkpoints;
    if (is_whole && at->next[0].block == to)
        arrive(self, at->next[0].visit);
    else if (is_whole && at->next[1].block == to)
        arrive(self, at->next[1].visit);
    else
        on_unusual_block(number, to);
}

static void on_checkpoint(unsigned number, void *unused)
{
    (void)unused;
    cores[number].own_progress++;
}

static void save_or_load(core *self, bool loads, uint64_t address)
{
    table_key key = {address, 0, 0};
    saved_task *saved = table_find(&saved_tasks, key);
    if (loads) {
        self->loaded = saved != NULL ? *saved : (saved_task){0};
        *self->progress |= RESTORED;
        return;
    }
    if (saved == NULL && saved_tasks.count < MOST_SAVED_PLACES)
        saved = table_add(&saved_tasks, key, sizeof *saved);
    if (saved != NULL)
        *saved = *self->progress >= RESTORED ? self->loaded
                                             : (saved_task){self->at->frame, self->pending};
}

static void on_access(unsigned number, uint32_t details, uint64_t address, void *user)
{
    core *self = &cores[number];
    const marker_access *marker = user;
    (void)details;
    bool is_first =
        marker != self->accessing || address <= self->accessed || address >= self->access_end;
    self->accessed = address;
    if (!is_first)
        return;
    self->accessing = marker;
    self->access_end = address + marker->span;
    lock();
    save_or_load(self, marker->loads, address + marker->offset);
    unlock();
}

static fetched_instruction fetch(const qemu_instruction *of)
{
    void (*data)(void) = qemu_plugin_insn_data;
    size_t size = qemu_plugin_insn_size(of);
    uint8_t bytes[4] = {0};
    size = size < sizeof bytes ? size : sizeof bytes;
    if (interface >= QEMU_COPIES_CODE)
        ((qemu_code_copier *)data)(of, bytes, size);
    else if (size != 0)
        memcpy(bytes, ((qemu_code_getter *)data)(of), size);
    uint32_t word =
        bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    return (fetched_instruction){qemu_plugin_insn_vaddr(of), word, size};
}

/* An addition that QEMU puts inline is several times cheaper than a call, but QEMU 7 has only one
 * counter for all cores, and later ones move their counters as cores start. */
static void add_checkpoint(qemu_instruction *before)
{
    if (core_count > 1)
        qemu_plugin_register_vcpu_insn_exec_cb(before, on_checkpoint, QEMU_NO_REGISTERS, NULL);
    else if (scoreboard != NULL)
        qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(before, QEMU_ADD,
                                                            (qemu_counter){scoreboard, 0}, 1);
    else
        qemu_plugin_register_vcpu_insn_exec_inline(before, QEMU_ADD, cores->progress, 1);
}

static void on_translation(uint64_t plugin, qemu_block *translated)
{
    unsigned count = (unsigned)qemu_plugin_tb_n_insns(translated);
    (void)plugin;
    if (count == 0)
        return;
    fetched_instruction *code = zeroed(count * sizeof *code);
    for (unsigned index = 0; index < count; index++)
        code[index] = fetch(qemu_plugin_tb_get_insn(translated, index));
    lock();
    block *made = block_of(code, count);
    unlock();
    free(code);
    if (scoreboard != NULL)
        cores->progress = qemu_plugin_scoreboard_find(scoreboard, 0);
    qemu_plugin_register_vcpu_tb_exec_cb(translated, on_block, QEMU_NO_REGISTERS, made);
    for (unsigned index = 0; index < count; index++) {
        qemu_instruction *each = qemu_plugin_tb_get_insn(translated, index);
        if (made->instructions[index].has_checkpoint)
            add_checkpoint(each);
        if (made->instructions[index].marker.span != 0)
            qemu_plugin_register_vcpu_mem_cb(each, on_access, QEMU_NO_REGISTERS,
                                             QEMU_LOADS_AND_STORES,
                                             &made->instructions[index].marker);
    }
}

static void on_end(uint64_t plugin, void *unused)
{
    (void)plugin, (void)unused;
    lock();
    for (unsigned number = 0; number < core_count; number++)
        settle(number, UINT64_MAX);
    header->finished = true;
    unlock();
}

static int refuse(const char *why)
{
    fprintf(stderr, "pmukit: the QEMU plugin cannot start: %s\n", why);
    return -1;
}

/* The file stays open, as closing it would drop the lock by which the command finds this process.
 */
static int open_exchange(const char *path)
{
    struct flock first_byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    struct stat status;
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) != 0)
        return refuse(strerror(errno));
    header = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (header == MAP_FAILED)
        return refuse(strerror(errno));
    if ((size_t)status.st_size < sizeof *header || header->magic != EXCHANGE_MAGIC)
        return refuse("it belongs to another release of pmukit");
    if (__atomic_fetch_add(&header->loads, 1, __ATOMIC_SEQ_CST) != 0)
        return refuse("another QEMU has been profiled by this command already");
    return fcntl(file, F_SETLK, &first_byte) == 0 ? 0 : refuse(strerror(errno));
}

int qemu_plugin_install(uint64_t plugin, const qemu_facts *facts, int count, char **arguments)
{
    static const char option[] = "exchange=";
    if (count != 1 || strncmp(*arguments, option, strlen(option)) != 0 || !facts->is_system)
        return refuse("run it as pmukit profile --target qemu --elf FILE -- qemu-system-...");
    if (open_exchange(*arguments + strlen(option)) != 0)
        return -1;
    blocks_start(header);
    frames_start(header);
    flow_start(header);
    interface = facts->interface;
    core_count = facts->most_cores > 1 ? (unsigned)facts->most_cores : 1;
    cores = zeroed(core_count * sizeof *cores);
    for (core *each = cores; each != cores + core_count; each++) {
        each->at = &before_boot;
        each->progress = &each->own_progress;
    }
    if (core_count == 1 && qemu_plugin_scoreboard_new != NULL)
        scoreboard = qemu_plugin_scoreboard_new(sizeof *cores->progress);
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    qemu_plugin_register_atexit_cb(plugin, on_end, NULL);
    return 0;
}
