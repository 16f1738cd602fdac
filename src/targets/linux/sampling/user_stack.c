#include "targets/linux/sampling/user_stack.h"

#include <stdlib.h>
#include <string.h>

#include "targets/linux/sampling/images.h"

#if defined(__x86_64__) && defined(PMK_WITH_ELF)
#define HAS_STACK_COPY 1
#else
#define HAS_STACK_COPY 0
#endif
#ifdef __aarch64__
#define HAS_LINK_REGISTER 1
#else
#define HAS_LINK_REGISTER 0
#endif

/* Perf events number these registers as DWARF does. A sample has them in that order. */
enum {
    FRAME_POINTER = 6, /* of x86-64 */
    STACK_POINTER = 7,
    LINK_REGISTER = 30, /* of AArch64 */
    WORD = 8,
    RECORD_SIZE = 2 * WORD, /* the caller's frame pointer, and then the return address */
    COPIED_STACK = 1024,
    COPIED_IN_FLOODS = 192
};

/* What is known of one address. */
typedef struct code_facts {
    uint64_t function; /* tells it from the image's others; 0 if it has no name */
    bool is_outermost;
    bool has_rule, has_no_caller;
    bool from_frame_pointer; /* the frame's top is found, or else from the stack pointer */
    bool saves_frame_pointer;
    int32_t top, return_address, frame_pointer; /* offsets: of the top, and from it */
} code_facts;

void user_stack_request(struct perf_event_attr *attributes, bool in_floods)
{
    attributes->sample_regs_user = HAS_STACK_COPY ? 1U << FRAME_POINTER | 1U << STACK_POINTER
                                                  : HAS_LINK_REGISTER << LINK_REGISTER;
    attributes->sample_stack_user = !HAS_STACK_COPY ? 0
                                    : in_floods     ? COPIED_IN_FLOODS
                                                    : COPIED_STACK;
    attributes->sample_type |= (attributes->sample_regs_user != 0 ? PERF_SAMPLE_REGS_USER : 0) |
                               (HAS_STACK_COPY ? PERF_SAMPLE_STACK_USER : 0);
}

static bool is_outermost(const char *name)
{
    static const char *const names[] = {
        "main", "start_thread", "__libc_start_call_main", "_start", "__libc_start_main",
        /* Where Go starts a goroutine, a thread and the program, and enters its scheduler. */
        "runtime.goexit", "runtime.goexit.abi0", "runtime.mstart.abi0", "runtime.rt0_go.abi0",
        "runtime.mcall"};
    for (size_t index = 0; name != NULL && index < PMK_LENGTH(names); index++) {
        if (strcmp(name, names[index]) == 0)
            return true;
    }
    return false;
}

static void take_rule(code_facts *into, const frame_rule *rule)
{
    const register_rule *saved = &rule->registers[FRAME_POINTER];
    into->has_no_caller = rule->return_address.kind == RULE_UNDEFINED;
    into->from_frame_pointer = rule->cfa_register == FRAME_POINTER;
    into->saves_frame_pointer = saved->kind == RULE_SAVED;
    into->has_rule = rule->return_address.kind == RULE_SAVED && saved->kind != RULE_UNSUPPORTED &&
                     (into->from_frame_pointer || rule->cfa_register == STACK_POINTER);
    into->top = (int32_t)rule->cfa_offset;
    into->return_address = (int32_t)rule->return_address.number;
    into->frame_pointer = (int32_t)saved->number;
}

static code_facts facts_of(user_walker *self, uint32_t image, uint64_t address)
{
    uint32_t known = self->seen.count;
    uint32_t number = tree_child(&self->seen, TREE_TOP, image, address);
    if (number < known)
        return self->facts[number];
    code_image *holder = self->processes->stacks->images[image];
    code_facts found = {0};
    frame_rule rule;
    found.is_outermost = is_outermost(image_symbol(holder, address, &found.function));
    if (HAS_STACK_COPY && image_frame_rule(holder, address, &rule))
        take_rule(&found, &rule);
    /* Their rule is an expression, which comes to this except while a symbol is being bound. */
    if (HAS_STACK_COPY && !found.has_rule && image_has_stub_at(holder, address))
        found = (code_facts){.has_rule = true, .top = WORD, .return_address = -WORD};
    self->facts = room_for_next(self->facts, known, sizeof *self->facts);
    return self->facts[number] = found;
}

void user_walker_free(user_walker *gone)
{
    tree_free(&gone->seen);
    free(gone->facts);
}

typedef struct walk {
    user_walker *walker;
    const user_sample *sample;
    frame_list *into;
    code_facts here; /* of the last frame */
    size_t used;     /* of the chain */
    bool on_chain;   /* the frame pointer is the one that the chain's next entry came from */
    bool has_registers;
    uint64_t frame_pointer, stack_pointer;
} walk;

/* Returns false for a return address that is none. */
static bool add_frame(walk *self, uint64_t address, bool is_return)
{
    frame_list *into = self->into;
    address -= is_return;
    uint32_t image =
        processes_locate(self->walker->processes, self->sample->task, &address, !is_return);
    if (into->count == into->room || (image == NO_IMAGE && is_return))
        return false;
    into->images[into->count] = image;
    into->addresses[into->count++] = address;
    self->here = image != NO_IMAGE ? facts_of(self->walker, image, address) : (code_facts){0};
    return true;
}

static bool read_stack(const walk *self, uint64_t address, uint64_t *value)
{
    uint64_t offset = address - self->sample->registers[1];
    if (offset % sizeof *value != 0 || offset >= self->sample->stack_size)
        return false;
    *value = self->sample->stack[offset / sizeof *value];
    return true;
}

static bool follow_chain(walk *self)
{
    if (!self->on_chain || self->used == self->sample->chain_length)
        return false;
    self->stack_pointer = self->frame_pointer + RECORD_SIZE;
    self->has_registers =
        self->has_registers && read_stack(self, self->frame_pointer, &self->frame_pointer);
    bool added = add_frame(self, self->sample->chain[self->used], true);
    self->used += added;
    return added;
}

static bool step_to_caller(walk *self)
{
    const code_facts *rule = &self->here;
    if (!self->has_registers || !rule->has_rule || (rule->from_frame_pointer && self->on_chain))
        return follow_chain(self);
    uint64_t top = (rule->from_frame_pointer ? self->frame_pointer : self->stack_pointer) +
                   (uint64_t)rule->top;
    uint64_t slot = top + (uint64_t)rule->frame_pointer;
    uint64_t callers = self->frame_pointer;
    uint64_t return_address;
    /* In an epilogue the table still names a slot that has been popped. */
    bool saved = rule->saves_frame_pointer && slot >= self->stack_pointer;
    if (top <= self->stack_pointer || (saved && !read_stack(self, slot, &callers)) ||
        !read_stack(self, top + (uint64_t)rule->return_address, &return_address)) {
        /* Its caller is lost, but the chain may go on beyond that. */
        self->has_registers = false;
        return follow_chain(self);
    }
    self->on_chain &= callers == self->frame_pointer;
    self->frame_pointer = callers;
    self->stack_pointer = top;
    return add_frame(self, return_address, true);
}

/* A function that has made a call has a frame, and the link register then points into itself. */
static void add_link_register(walk *self)
{
    const uint64_t without_signature = (UINT64_C(1) << 48) - 1;
    const user_sample *sample = self->sample;
    frame_list *into = self->into;
    uint64_t link = sample->registers[0] & without_signature;
    code_facts leaf = self->here;
    if ((sample->chain_length > 1 && link == (sample->chain[1] & without_signature)) ||
        !add_frame(self, link, true))
        return;
    if (self->here.function == 0 ||
        (self->here.function == leaf.function &&
         into->images[into->count - 1] == into->images[into->count - 2])) {
        into->count--;
        self->here = leaf;
    }
}

bool user_stack_walk(user_walker *walker, const user_sample *sample, frame_list *into)
{
    walk self = {.walker = walker, .sample = sample, .into = into, .used = 1, .on_chain = true};
    if (!add_frame(&self, sample->chain[0], false))
        return false;
    if (HAS_STACK_COPY && sample->registers != NULL) {
        self.has_registers = true;
        self.frame_pointer = sample->registers[0];
        self.stack_pointer = sample->registers[1];
    }
    if (HAS_LINK_REGISTER && sample->registers != NULL && !self.here.is_outermost)
        add_link_register(&self);
    while (!self.here.is_outermost && !self.here.has_no_caller) {
        /* In a stripped C library, the function that starts a thread has no name. */
        if (!step_to_caller(&self))
            return self.used > 1 && self.here.function == 0;
    }
    return true;
}
