#include "targets/qemu/launch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "os/destination.h"
#include "os/mapping.h"
#include "os/path.h"
#include "os/shared_file.h"
#include "results/figures.h"
#include "targets/qemu/counts.h"
#include "targets/qemu/describe.h"
#include "util/buffer.h"

#define PLUGIN_VARIABLE "PMUKIT_QEMU_PLUGIN"
#define LOAD_PATIENCE_NS (10 * PMK_NS_PER_SECOND)
#define HOW_TO_LOAD                                                                                \
    "the command must be a qemu-system program that is built with plugins, as Debian's is, or a "  \
    "wrapper that passes its arguments on to one, as with \"$@\""

typedef struct launch {
    sampler base;
    const elf_file *elf;
    stack_table *stacks;
    function_table functions;
    open_file file;
    exchange_header *shared;
    size_t size;
    char **arguments; /* the user's, and then "-plugin" and `option` */
    char *option;
    uint64_t reminder_due;
    bool told_to_end;
} launch;

/* Beside the command in a build folder; and where it is installed, under whatever prefix. */
static char *find_plugin(pmk_problem *problem)
{
    static const char *const folders[] = {".", PMK_PLUGIN_FOLDER};
    const char *given = trusted_environment(PLUGIN_VARIABLE);
    char *program = path_of_this_program();
    int length = program != NULL ? (int)(strrchr(program, '/') - program) : 0;
    char *found = NULL;
    given = given != NULL && *given != '\0' ? given : NULL;
    for (size_t index = 0; found == NULL && index < PMK_LENGTH(folders); index++) {
        char *path = given != NULL ? copy_string(given)
                                   : format_string("%.*s/%s/" PMK_PLUGIN_NAME, length,
                                                   length != 0 ? program : "", folders[index]);
        if (path_kind(path) == PATH_FILE)
            found = path_absolute(path);
        if (found == NULL)
            pmk_describe(problem, PMK_FAILED,
                         "the QEMU plugin is not at %s: install pmukit whole, or give the path "
                         "of " PMK_PLUGIN_NAME " in " PLUGIN_VARIABLE,
                         path);
        free(path);
    }
    free(program);
    return found;
}

static char *plugin_option(const char *plugin, const open_file *exchange)
{
    buffer option = {0};
    char *path = shared_file_path(exchange);
    buffer_put(&option, "file=");
    for (; *plugin != '\0'; plugin++)
        buffer_repeat(&option, *plugin, *plugin == ',' ? 2 : 1); /* QEMU's escape */
    buffer_print(&option, ",exchange=%s", path);
    free(path);
    return buffer_take(&option);
}

/* At the end, where they also pass through `timeout` and through a script's "$@". */
static char **with_plugin(char **arguments, char *option)
{
    static char flag[] = "-plugin";
    size_t words = 0;
    while (arguments[words] != NULL)
        words++;
    char **longer = allocate(words + 3, sizeof *longer);
    memcpy(longer, arguments, words * sizeof *longer);
    longer[words] = flag;
    longer[words + 1] = option;
    return longer;
}

/* A wrapper may keep Ctrl-C from QEMU, as `timeout` does by making a process group of its own. */
static int collect(sampler *base, uint64_t deadline_ns, pmk_problem *problem)
{
    launch *self = (launch *)base;
    (void)deadline_ns, (void)problem;
    if (stop_signal() != 0 && !self->told_to_end)
        self->told_to_end = shared_file_ask_holder_to_end(&self->file);
    if (pmk_now_ns() >= self->reminder_due) {
        self->reminder_due = PMK_NEVER;
        if (self->shared->loads == 0)
            note("no QEMU has loaded the plugin yet, so nothing is being counted: " HOW_TO_LOAD);
    }
    return 0;
}

static int check_load(const launch *self, pmk_problem *problem)
{
    const exchange_header *shared = self->shared;
    if (shared->loads == 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "%s ended without loading the plugin: " HOW_TO_LOAD,
                        self->arguments[0]);
    if (shared->loads > 1)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s started QEMU more than once: profile each run by itself",
                        self->arguments[0]);
    if (shared->confused)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "this QEMU does not tell a plugin which core is running when cores take "
                        "turns: drop -icount and thread=single, run one core, or use QEMU 7.2");
    if (shared->full)
        return pmk_fail(problem, PMK_FAILED,
                        "the firmware ran more distinct code and stacks than the plugin can keep: "
                        "profile a shorter run");
    return 0;
}

static void add_notes(const launch *self, const count_summary *found)
{
    profile_facts *facts = &self->stacks->facts;
    if (!self->shared->finished)
        facts_note(facts, "QEMU did not end in good order: the counts go up to the end of the "
                          "block of instructions that it was in");
    if (self->shared->merged)
        facts_note(facts, "in deep recursion, a function's calls from several lines are shown as "
                          "from one; each function's and line's counts are still exact");
    if (self->shared->mistaken)
        facts_note(facts, "a handler that is not in the image's vector table first ran just after "
                          "an indirect call, and that run is shown under the caller");
    if (found->cut_short != 0)
        facts_note(facts, "%s instructions ran on stacks whose callers are not known%s",
                   figure_whole(found->cut_short).text,
                   self->shared->saturated ? ", as there were too many distinct stacks" : "");
}

static int check_image(const launch *self, const count_summary *found, pmk_problem *problem)
{
    if (found->all == 0)
        return pmk_fail(problem, PMK_FAILED,
                        "QEMU ran no instruction: check its command line, and that it has no -S "
                        "and no accelerator such as KVM");
    if (found->differing != 0)
        pmk_describe(problem, PMK_BAD_INPUT,
                     "%s does not match the code that QEMU ran at 0x%" PRIx64
                     ": give --elf the file that QEMU loads",
                     self->elf->path, found->first_differing);
    else if (found->in_functions == 0)
        pmk_describe(problem, PMK_BAD_INPUT,
                     "QEMU began at 0x%" PRIx64 " and ran no function of %s: give --elf the file "
                     "that QEMU loads, with --elf-offset if it runs elsewhere than it was linked",
                     found->first_address, self->elf->path);
    else
        return 0;
    /* Code that a boot loader or a patch replaced leaves the rest worth seeing. */
    if (found->differing < found->in_functions)
        facts_set(&self->stacks->facts.doubt,
                  "some code that ran is not that of the ELF file, and is shown as outside it");
    else
        stacks_clear(self->stacks);
    return -1;
}

static int finish(sampler *base, pmk_problem *problem)
{
    launch *self = (launch *)base;
    count_summary found;
    shared_file_end_holder(&self->file); /* it outlives a script that did not exec it */
    if (check_load(self, problem) != 0 ||
        exchange_read(self->shared, self->size, &self->functions, self->stacks, &found, problem))
        return -1;
    add_notes(self, &found);
    return check_image(self, &found, problem);
}

static void close_launch(sampler *base)
{
    launch *self = (launch *)base;
    if (self->shared != NULL)
        unmap_file(self->shared, self->size);
    file_close(&self->file);
    free(self->functions.items);
    free(self->arguments);
    free(self->option);
    free(self);
}

static int share_image(launch *self, pmk_problem *problem)
{
    exchange_header plan;
    if (exchange_plan(&plan, self->elf, &self->functions, problem) != 0)
        return -1;
    self->size = (size_t)exchange_size(&plan);
    if (shared_file_make(&self->file, self->size) != 0 ||
        (self->shared = map_file(&self->file, 0, self->size)) == NULL)
        return pmk_fail(problem, PMK_FAILED, "cannot set aside %zu MB to share with QEMU: %s",
                        self->size >> 20, strerror(errno));
    exchange_describe(self->shared, &plan, self->elf, &self->functions);
    return 0;
}

sampler *qemu_prepare(target *on, sample_request *request, pmk_problem *problem)
{
    launch *self = allocate(1, sizeof *self);
    *self = (launch){.base = {.collect = collect, .finish = finish, .close = close_launch},
                     .elf = on->elf,
                     .stacks = request->stacks,
                     .functions = function_table_of(on->elf),
                     .file = {.descriptor = -1},
                     .reminder_due = pmk_now_ns() + LOAD_PATIENCE_NS};
    char *plugin = find_plugin(problem);
    if (plugin != NULL && protect_input(plugin, problem) == 0 && share_image(self, problem) == 0) {
        self->option = plugin_option(plugin, &self->file);
        request->arguments = self->arguments = with_plugin(request->arguments, self->option);
    }
    free(plugin);
    if (self->arguments != NULL)
        return &self->base;
    close_launch(&self->base);
    return NULL;
}
