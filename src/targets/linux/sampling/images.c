#include "targets/linux/sampling/images.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "os/file.h"
#include "os/lib/clock.h"
#include "targets/linux/lib/files.h"
#include "targets/linux/sampling/symbol_list.h"

enum {
    LONGEST_PADDING = 64
};

/* An image whose names come from a list of symbols. */
typedef struct listed_image {
    code_image base;
    char *name;
    symbol_list symbols;
    char *shortfall;

    /* The kernel's. */
    FILE *unread;
    uint64_t read_to; /* the address of the last symbol that was listed */
    uint64_t padding; /* where the latest padding starts */
} listed_image;

static size_t describe_listed(code_image *base, uint64_t address, code_place places[MOST_INLINED],
                              profile_facts *notes)
{
    listed_image *self = (listed_image *)base;
    if (self->shortfall != NULL && (!base->is_minor || self->symbols.count == 0))
        facts_note(notes, "%s", self->shortfall);
    places[0] = (code_place){.function = symbol_list_find(&self->symbols, address)};
    return 1;
}

static void release_listed(code_image *base)
{
    listed_image *self = (listed_image *)base;
    if (self->unread != NULL)
        fclose(self->unread);
    symbol_list_free(&self->symbols);
    free(self->shortfall);
    free(self->name);
    free(self);
}

static listed_image *listed(const char *name)
{
    listed_image *self = allocate(1, sizeof *self);
    self->name = copy_string(name);
    self->base =
        (code_image){.name = self->name, .describe = describe_listed, .release = release_listed};
    return self;
}

code_image *image_without_symbols(const char *name)
{
    return &listed(name)->base;
}

code_image *image_of_vdso(uint64_t size)
{
    listed_image *self = listed("vdso");
    const uint8_t *own = (const uint8_t *)getauxval(AT_SYSINFO_EHDR);
    if (own != NULL)
        symbol_list_add_elf(&self->symbols, own, (size_t)size);
    return &self->base;
}

/* "ffffffff81000000 T _stext", perhaps with a module after a tab. False if it is hidden. */
static bool add_kernel_symbol(listed_image *self, char *line)
{
    char *at = line;
    uint64_t address = strtoull(line, &at, 16);
    if (address == 0 || strlen(at) < 4)
        return false;
    char *name = at + 3;
    /* Without the suffix of a compiler's copy, such as ".isra.0". */
    name[1 + strcspn(name + 1, ".\t\n")] = '\0';
    /* The padding before a function has a symbol too. It counts as that function, whose first
     * address less one lies there when it is interrupted. */
    if (strncmp(name, "__pfx_", 6) == 0 || strncmp(name, "__cfi_", 6) == 0) {
        self->padding = address;
        return true;
    }
    uint64_t start =
        self->padding != 0 && address - self->padding <= LONGEST_PADDING ? self->padding : address;
    symbol_list_add(&self->symbols, start, 0, strchr("tTwW", at[1]) != NULL ? name : NULL);
    self->read_to = start;
    return true;
}

/* Listing its symbols costs the kernel more than all else that pmukit does. Its own code comes
 * first and in order, so the rest is read only for an address in a module. */
static void read_kernel_symbols(listed_image *self, uint64_t address)
{
    enum {
        MOST_HIDDEN = 4096 /* a few at the start may truly be at 0 */
    };
    char line[1024];
    for (unsigned hidden = 0; self->unread != NULL;) {
        if (self->symbols.count > 0 && self->symbols.sorted && address < self->read_to &&
            symbol_list_find(&self->symbols, address) != NULL)
            return;
        if (fgets(line, sizeof line, self->unread) == NULL || hidden == MOST_HIDDEN) {
            fclose(self->unread);
            self->unread = NULL;
            break;
        }
        hidden += !add_kernel_symbol(self, line);
    }
    if (self->symbols.count == 0 && self->shortfall == NULL)
        self->shortfall = copy_string("the kernel hides its symbols: run as root, and with sysctl "
                                      "kernel.kptr_restrict below 2");
}

static size_t describe_kernel(code_image *base, uint64_t address, code_place places[MOST_INLINED],
                              profile_facts *notes)
{
    read_kernel_symbols((listed_image *)base, address);
    return describe_listed(base, address, places, notes);
}

code_image *image_of_kernel(void)
{
    listed_image *self = listed("kernel");
    self->base.describe = describe_kernel;
    self->unread = pmk_open_file("/proc/kallsyms");
    return &self->base;
}

static const char *listed_symbol_at(code_image *image, uint64_t address, uint64_t *number)
{
    symbol_list *symbols = &((listed_image *)image)->symbols;
    const char *name = symbol_list_find(symbols, address);
    *number = name != NULL ? (uint64_t)(name - symbols->names.text) + 1 : 0;
    return name;
}

static const char *name_in(const char *path)
{
    return strrchr(path, '/') + 1;
}

static code_image *unreadable(const char *path, const char *why)
{
    listed_image *self = listed(name_in(path));
    self->shortfall = format_string("the functions of %s have no names: %s", path, why);
    return &self->base;
}

#ifdef PMK_WITH_ELF

/* An image whose names and lines come from the symbolizer. */
typedef struct file_image {
    code_image base;
    char *path;
    symbolizer *names;
    frame_table *rules; /* null until it is first needed, or if there is none */
    bool has_sought_rules;
    struct stat about; /* when it was opened */
    uint64_t check_due;
    bool was_overwritten;
} file_image;

/* The file is mapped, so it outlasts being deleted or replaced, but not being written over. */
static bool is_intact(file_image *self)
{
    struct stat now;
    if (self->was_overwritten || pmk_now_ns() < self->check_due)
        return !self->was_overwritten;
    if (stat(self->path, &now) == 0 && now.st_ino == self->about.st_ino)
        self->was_overwritten = now.st_size != self->about.st_size ||
                                memcmp(&now.st_mtim, &self->about.st_mtim, sizeof now.st_mtim) != 0;
    self->check_due = pmk_now_ns() + PMK_NS_PER_MS;
    return !self->was_overwritten;
}

static bool is_in_stubs(const elf_file *elf, uint64_t offset)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got"};
    for (size_t index = 0; index < PMK_LENGTH(sections); index++) {
        elf_bytes stubs = elf_section(elf, sections[index]);
        if (stubs.size > 0 && offset - (uint64_t)(stubs.at - elf->contents.at) < stubs.size)
            return true;
    }
    return false;
}

static size_t describe_file(code_image *base, uint64_t offset, code_place places[MOST_INLINED],
                            profile_facts *notes)
{
    file_image *self = (file_image *)base;
    uint64_t address;
    places[0] = (code_place){0};
    if (!is_intact(self))
        facts_note(notes, "the functions of %s have no names: it was written over", self->path);
    else if (is_in_stubs(symbolizer_elf(self->names), offset))
        places[0].function = "[PLT]";
    else if (symbolizer_address_at_offset(self->names, offset, &address))
        return describe_with(self->names, base->is_minor, address, places, notes);
    return 1;
}

static void release_file(code_image *base)
{
    file_image *self = (file_image *)base;
    frame_table_close(self->rules);
    symbolizer_close(self->names);
    free(self->path);
    free(self);
}

static code_image *read_file(const char *path, const char *readable)
{
    pmk_problem why;
    symbolizer *names = symbolizer_open(readable, NULL, &why);
    if (names == NULL)
        return unreadable(path, why.text);
    symbolizer_rename(names, path);
    file_image *self = allocate(1, sizeof *self);
    self->path = copy_string(path);
    self->names = names;
    self->base = (code_image){.name = name_in(self->path),
                              .path = self->path,
                              .describe = describe_file,
                              .release = release_file};
    (void)stat(readable, &self->about);
    return &self->base;
}

const char *image_symbol(code_image *image, uint64_t address, uint64_t *number)
{
    if (image->describe != describe_file)
        return listed_symbol_at(image, address, number);
    file_image *self = (file_image *)image;
    const function_range *found = NULL;
    if (is_intact(self) && symbolizer_address_at_offset(self->names, address, &address))
        found = function_at(symbolizer_functions(self->names), address);
    *number = found != NULL ? found->symbol->address + 1 : 0;
    return found != NULL ? found->symbol->name : NULL;
}

bool image_has_stub_at(code_image *image, uint64_t address)
{
    file_image *self = (file_image *)image;
    return image->describe == describe_file && is_intact(self) &&
           is_in_stubs(symbolizer_elf(self->names), address);
}

bool image_frame_rule(code_image *image, uint64_t address, frame_rule *rule)
{
    file_image *self = (file_image *)image;
    pmk_problem ignored;
    if (image->describe != describe_file || !is_intact(self))
        return false;
    if (!self->has_sought_rules)
        self->rules = frame_table_open(symbolizer_elf(self->names), &ignored);
    self->has_sought_rules = true;
    return symbolizer_address_at_offset(self->names, address, &address) &&
           frame_table_rule(self->rules, address, rule);
}

#else

const char *image_symbol(code_image *image, uint64_t address, uint64_t *number)
{
    return listed_symbol_at(image, address, number);
}

bool image_frame_rule(code_image *image, uint64_t address, frame_rule *rule)
{
    (void)image, (void)address, (void)rule;
    return false;
}

bool image_has_stub_at(code_image *image, uint64_t address)
{
    (void)image, (void)address;
    return false;
}

static code_image *read_file(const char *path, const char *readable)
{
    open_file file;
    if (file_open(&file, readable, FILE_READ) != 0)
        return unreadable(path, strerror(errno));
    void *bytes = mmap(NULL, (size_t)file.size, PROT_READ, MAP_PRIVATE, file.descriptor, 0);
    int error = errno;
    file_close(&file);
    if (bytes == MAP_FAILED)
        return unreadable(path, strerror(error));
    listed_image *self = listed(name_in(path));
    symbol_list_add_elf(&self->symbols, bytes, (size_t)file.size);
    munmap(bytes, (size_t)file.size);
    self->shortfall =
        self->symbols.count > 0
            ? copy_string("this pmukit was built without libelf, so it gives no lines, inlined "
                          "functions or demangled names")
            : format_string("%s is stripped of its symbols, or is for another word size", path);
    return &self->base;
}

#endif

code_image *image_of_file(const char *path, const char *readable)
{
    return readable != NULL ? read_file(path, readable)
                            : unreadable(path, "it was deleted or replaced, or is out of reach");
}
