/* A linker that drops a function keeps its debug information, and gives it the address 0. Where
 * firmware has code there, the two overlap, and libdw's own lookups may answer with the dropped
 * function. They also need .debug_aranges, which Clang leaves out. So this keeps its own index. */
#include "image/debug_info.h"

#include <stdlib.h>
#include <string.h>

#include "image/libdw.h"

static bool can_read(const elf_file *elf, pmk_problem *problem)
{
    if (!elf_has_section(elf, ".debug_info") && !elf_has_section(elf, ".zdebug_info"))
        pmk_describe(problem, PMK_BAD_INPUT,
                     "%s has no debug information, so it gives no lines or inlined functions: "
                     "build it with -g",
                     elf->path);
    else if (libdw_load() != NULL)
        pmk_describe(problem, PMK_BAD_INPUT, "the lines and inlined functions of %s need libdw: %s",
                     elf->path, libdw_load());
    else
        return true;
    return false;
}

#ifdef PMK_WITH_DW

#include "image/lines.h"

enum {
    DEEPEST_ENTRY = 1024
};

typedef struct compilation_unit {
    Dwarf_Die die;
    Dwarf_Die contents; /* the same, unless -gsplit-dwarf put them in a file of their own */
    bool has_functions, has_lines;
    range_list function_ranges; /* each value is an index in `functions` */
    Dwarf_Die *functions;
    size_t function_count;
    bool has_dropped_functions;
    code_at_zero at_zero;
    line_table lines;
    Dwarf_Files *files;
    char **paths; /* made as they are needed */
    size_t file_count;
} compilation_unit;

struct debug_info {
    const elf_file *elf;
    Dwarf *dwarf;
    compilation_unit *units;
    size_t unit_count;
    range_list unit_ranges; /* each value is an index in `units` */
    range_list zero_ranges; /* likewise; these start at 0, and at most one of them is live */
    const elf_symbol *zero_symbols, *zero_symbols_end;
    bool zero_is_settled;
    compilation_unit *zero_unit;
    pmk_problem damage;
};

/* `what` is null for libdw's reason. */
static void note_damage(debug_info *self, const char *what)
{
    if (self->damage.text[0] == '\0')
        pmk_describe(&self->damage, PMK_BAD_INPUT,
                     "the debug information in %s is damaged (%s), so lines and inlined functions "
                     "may be missing: link or copy it again",
                     self->elf->path, what != NULL ? what : libdw.dwarf_errmsg(-1));
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return libdw.dwarf_formstring(libdw.dwarf_attr_integrate(die, name, &attribute));
}

static uint64_t number_attribute(Dwarf_Die *die, unsigned name, uint64_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return libdw.dwarf_formudata(libdw.dwarf_attr_integrate(die, name, &attribute), &value) == 0
               ? value
               : otherwise;
}

static const char *function_name(Dwarf_Die *die)
{
    const char *name = text_attribute(die, DW_AT_linkage_name);
    name = name != NULL ? name : text_attribute(die, DW_AT_MIPS_linkage_name);
    return name != NULL ? name : text_attribute(die, DW_AT_name);
}

/* Adds the entry's ranges to one list, or to the other if they start at 0. */
static void add_ranges(debug_info *self, Dwarf_Die *die, size_t value, range_list *usual,
                       range_list *at_zero)
{
    /* Some assemblers leave the Thumb bit in. */
    uint64_t mask = self->elf->machine == ELF_ARM ? ~UINT64_C(1) : UINT64_MAX;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    ptrdiff_t next = 0;
    while ((next = libdw.dwarf_ranges(die, next, &base, &start, &end)) > 0)
        ranges_add((start & mask) != 0 ? usual : at_zero, start & mask, end & mask, value);
    if (next < 0)
        note_damage(self, NULL);
}

/* GCC gives a static C++ function no linkage name, so there the plain one is looked for inside. */
static bool is_symbol_for(const char *symbol, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(symbol, name, length) == 0 && (symbol[length] == '\0' || symbol[length] == '.'))
        return true;
    char *part = format_string("%zu%s", length, name);
    bool found = strncmp(symbol, "_Z", 2) == 0 && strstr(symbol, part) != NULL;
    free(part);
    return found;
}

static bool is_live_at_zero(const debug_info *self, Dwarf_Die *function, uint64_t length)
{
    const char *name = function_name(function);
    for (const elf_symbol *each = self->zero_symbols; each != self->zero_symbols_end; each++) {
        if (name != NULL && each->is_code && (each->size == 0 || each->size == length) &&
            is_symbol_for(each->name, name))
            return true;
    }
    return false;
}

static void add_function(debug_info *self, compilation_unit *unit, Dwarf_Die *die)
{
    range_list at_zero = {0};
    size_t before = unit->function_ranges.count;
    add_ranges(self, die, unit->function_count, &unit->function_ranges, &at_zero);
    for (size_t index = 0; index < at_zero.count; index++) {
        uint64_t length = at_zero.items[index].end;
        if (is_live_at_zero(self, die, length)) {
            ranges_add(&unit->function_ranges, 0, length, unit->function_count);
            unit->at_zero =
                (code_at_zero){length, (uint32_t)number_attribute(die, DW_AT_decl_line, 0)};
        } else {
            unit->has_dropped_functions = true;
        }
    }
    free(at_zero.items);
    if (unit->function_ranges.count == before)
        return;
    unit->functions = room_for_next(unit->functions, unit->function_count, sizeof *die);
    unit->functions[unit->function_count++] = *die;
}

/* Whether a step to a child or a sibling found one. */
static bool moved(debug_info *self, int result)
{
    if (result < 0)
        note_damage(self, NULL);
    return result == 0 && debug_info_damage(self) == NULL;
}

/* Functions may lie in namespaces, in types and in other functions. */
static void find_functions(debug_info *self, compilation_unit *unit, Dwarf_Die *parent,
                           unsigned depth)
{
    Dwarf_Die die;
    for (bool more = depth < DEEPEST_ENTRY && moved(self, libdw.dwarf_child(parent, &die)); more;
         more = moved(self, libdw.dwarf_siblingof(&die, &die))) {
        int tag = libdw.dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            add_function(self, unit, &die);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type)
            find_functions(self, unit, &die, depth + 1);
    }
}

static void read_functions(debug_info *self, compilation_unit *unit)
{
    if (unit->has_functions)
        return;
    unit->has_functions = true;
    find_functions(self, unit, &unit->contents, 0);
    ranges_sort(&unit->function_ranges);
}

static void read_lines(debug_info *self, compilation_unit *unit)
{
    if (unit->has_lines)
        return;
    unit->has_lines = true;
    uint64_t offset = number_attribute(&unit->die, DW_AT_stmt_list, UINT64_MAX);
    if (offset == UINT64_MAX)
        return;
    /* libdw has uncompressed the section by now. */
    elf_bytes section = elf_section(self->elf, ".debug_line");
    section = section.size > 0 ? section : elf_section(self->elf, ".zdebug_line");
    code_at_zero live = unit == self->zero_unit ? unit->at_zero : (code_at_zero){0};
    if (!line_table_read(&unit->lines, section, offset, self->elf->big_endian, live))
        note_damage(self, "a line table makes no sense");
    else if (libdw.dwarf_getsrcfiles(&unit->die, &unit->files, &unit->file_count) != 0)
        note_damage(self, NULL);
    unit->paths = allocate(unit->file_count, sizeof *unit->paths);
}

static const char *path_of(compilation_unit *unit, uint64_t number)
{
    if (number >= unit->file_count || unit->paths[number] != NULL)
        return number < unit->file_count ? unit->paths[number] : NULL;
    const char *path = libdw.dwarf_filesrc(unit->files, (size_t)number, NULL, NULL);
    const char *folder = text_attribute(&unit->die, DW_AT_comp_dir);
    bool is_whole = path == NULL || path[0] == '/' || folder == NULL ||
                    (path[0] != '\0' && path[1] == ':') ||
                    strncmp(path, folder, strlen(folder)) == 0;
    return unit->paths[number] =
               is_whole ? copy_string(path) : format_string("%s/%s", folder, path);
}

/* The section at 0 holds its first function, and any others that no other range accounts for. */
static uint64_t length_at_zero(const debug_info *self, const compilation_unit *unit)
{
    uint64_t least = unit->at_zero.length;
    uint64_t best = 0;
    for (size_t index = 0; index < unit->function_ranges.count; index++) {
        const address_range *each = &unit->function_ranges.items[index];
        if (each->end > least && ranges_find(&self->unit_ranges, each->start) == NULL)
            least = each->end;
    }
    for (size_t index = 0; index < self->zero_ranges.count; index++) {
        const address_range *each = &self->zero_ranges.items[index];
        if (&self->units[each->value] == unit && each->end >= least &&
            (best == 0 || each->end < best))
            best = each->end;
    }
    return best;
}

static bool is_assembly(compilation_unit *unit)
{
    return libdw.dwarf_srclang(&unit->die) == DW_LANG_Mips_Assembler; /* on every processor */
}

/* Finds the unit whose function has the name of the symbol at 0. Assembly may describe no
 * functions, and then it counts if no other unit could be the one. */
static void settle_zero(debug_info *self)
{
    compilation_unit *assembly = NULL;
    bool several = false;
    self->zero_is_settled = true;
    for (size_t index = 0; index < self->zero_ranges.count && self->zero_unit == NULL; index++) {
        compilation_unit *unit = &self->units[self->zero_ranges.items[index].value];
        read_functions(self, unit);
        if (unit->at_zero.length > 0) {
            self->zero_unit = unit;
        } else if (!unit->has_dropped_functions && is_assembly(unit)) {
            several |= assembly != NULL;
            assembly = unit;
        }
    }
    if (self->zero_unit == NULL && !several)
        self->zero_unit = assembly;
    if (self->zero_unit != NULL)
        self->zero_unit->at_zero.length = length_at_zero(self, self->zero_unit);
}

/* Assembly may begin at 0 with data, such as a Cortex-M's vectors. Its lines then begin higher up,
 * which those of dropped code never do. */
static compilation_unit *assembly_at(debug_info *self, uint64_t address)
{
    for (size_t index = 0; index < self->zero_ranges.count; index++) {
        const address_range *each = &self->zero_ranges.items[index];
        compilation_unit *unit = &self->units[each->value];
        if (address >= each->end || !is_assembly(unit))
            continue;
        read_lines(self, unit);
        if (line_table_find(&unit->lines, address) != NULL)
            return unit;
    }
    return NULL;
}

static compilation_unit *unit_at(debug_info *self, uint64_t address)
{
    const address_range *range = ranges_find(&self->unit_ranges, address);
    if (!self->zero_is_settled)
        settle_zero(self);
    if (range != NULL)
        return &self->units[range->value];
    if (self->zero_unit != NULL && address < self->zero_unit->at_zero.length)
        return self->zero_unit;
    return assembly_at(self, address);
}

/* The call that was inlined straight into `parent` and holds the address. */
static bool find_inlined(debug_info *self, Dwarf_Die *parent, uint64_t address, Dwarf_Die *found,
                         unsigned depth)
{
    Dwarf_Die die;
    for (bool more = depth < DEEPEST_ENTRY && moved(self, libdw.dwarf_child(parent, &die)); more;
         more = moved(self, libdw.dwarf_siblingof(&die, &die))) {
        int tag = libdw.dwarf_tag(&die);
        int holds = tag == DW_TAG_inlined_subroutine ? libdw.dwarf_haspc(&die, address) : 0;
        if (holds < 0)
            note_damage(self, NULL);
        if (holds > 0)
            *found = die;
        if (holds > 0 ||
            (tag == DW_TAG_lexical_block && find_inlined(self, &die, address, found, depth + 1)))
            return true;
    }
    return false;
}

/* With -flto, a function is described in another unit than its code. */
static compilation_unit *unit_holding(debug_info *self, const Dwarf_Attribute *attribute,
                                      compilation_unit *likely)
{
    if (attribute->cu == likely->contents.cu)
        return likely;
    for (size_t index = 0; index < self->unit_count; index++) {
        if (attribute->cu == self->units[index].contents.cu)
            return &self->units[index];
    }
    return NULL;
}

static const char *home_of(debug_info *self, compilation_unit *unit, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (libdw.dwarf_attr_integrate(function, DW_AT_external, &attribute) != NULL)
        return GLOBAL_HOME;
    if (libdw.dwarf_formudata(libdw.dwarf_attr_integrate(function, DW_AT_decl_file, &attribute),
                              &number) != 0 ||
        (unit = unit_holding(self, &attribute, unit)) == NULL)
        return NULL;
    read_lines(self, unit);
    const char *path = path_of(unit, number);
    for (const char *at = path; at != NULL && (at = strpbrk(at, "/\\")) != NULL;)
        path = ++at;
    return path;
}

size_t debug_info_frames(debug_info *self, uint64_t address, source_frame *frames)
{
    compilation_unit *unit = unit_at(self, address);
    Dwarf_Die chain[MOST_SOURCE_FRAMES];
    size_t count = 0;
    frames[0] = (source_frame){0};
    if (unit == NULL)
        return 1;
    read_functions(self, unit);
    read_lines(self, unit);
    const line_row *row = line_table_find(&unit->lines, address);
    const address_range *function = ranges_find(&unit->function_ranges, address);
    if (function != NULL)
        chain[count++] = unit->functions[function->value];
    while (count > 0 && count < MOST_SOURCE_FRAMES &&
           find_inlined(self, &chain[count - 1], address, &chain[count], 0))
        count++;
    /* With part of the chain missing, the line would be put in the wrong function. */
    if (self->damage.text[0] != '\0')
        return 1;
    if (row != NULL)
        frames[0] = (source_frame){.file = path_of(unit, row->file), .line = row->line};
    for (size_t index = 0; index < count; index++) {
        Dwarf_Die *die = &chain[count - 1 - index];
        frames[index].function = function_name(die);
        frames[index].home = home_of(self, unit, die);
        if (index + 1 < count) {
            frames[index + 1].file =
                path_of(unit, number_attribute(die, DW_AT_call_file, UINT64_MAX));
            frames[index + 1].line = (unsigned)number_attribute(die, DW_AT_call_line, 0);
        }
    }
    return count > 0 ? count : 1;
}

static void find_zero_symbols(debug_info *self)
{
    const elf_file *elf = self->elf;
    const elf_symbol *end = PMK_END(elf->symbols, elf->symbol_count);
    const elf_symbol *each = elf->symbols;
    uint64_t zero = elf_running_address(elf, 0);
    bool has_code = false;
    while (each != end && each->address < zero)
        each++;
    for (self->zero_symbols = each; each != end && each->address == zero; each++)
        has_code |= each->is_code;
    self->zero_symbols_end = each;
    self->zero_is_settled = !has_code;
}

static void find_units(debug_info *self)
{
    Dwarf_CU *next = NULL;
    Dwarf_Die die;
    Dwarf_Die split;
    uint8_t type;
    int result;
    while ((result = libdw.dwarf_get_units(self->dwarf, next, &next, NULL, &type, &die, &split)) ==
           0) {
        if (die.addr == NULL || libdw.dwarf_tag(&die) == DW_TAG_invalid) {
            note_damage(self, "a unit is of an unknown kind");
        } else if (type == DW_UT_compile || type == DW_UT_skeleton) {
            add_ranges(self, &die, self->unit_count, &self->unit_ranges, &self->zero_ranges);
            self->units = room_for_next(self->units, self->unit_count, sizeof *self->units);
            self->units[self->unit_count++] =
                (compilation_unit){.die = die, .contents = split.addr != NULL ? split : die};
        }
    }
    if (result < 0)
        note_damage(self, NULL);
    ranges_sort(&self->unit_ranges);
}

debug_info *debug_info_open(const elf_file *elf, pmk_problem *problem)
{
    if (!can_read(elf, problem))
        return NULL;
    debug_info *self = allocate(1, sizeof *self);
    self->elf = elf;
    self->dwarf = libdw_begin(elf->handle);
    if (self->dwarf == NULL) {
        note_damage(self, NULL);
    } else {
        find_zero_symbols(self);
        find_units(self);
    }
    return self;
}

void debug_info_close(debug_info *self)
{
    if (self == NULL)
        return;
    for (compilation_unit *unit = self->units; unit != PMK_END(self->units, self->unit_count);
         unit++) {
        for (size_t index = 0; index < unit->file_count; index++)
            free(unit->paths[index]);
        free(unit->paths);
        free(unit->functions);
        free(unit->function_ranges.items);
        line_table_free(&unit->lines);
    }
    libdw.dwarf_end(self->dwarf);
    free(self->units);
    free(self->unit_ranges.items);
    free(self->zero_ranges.items);
    free(self);
}

const pmk_problem *debug_info_damage(const debug_info *self)
{
    return self->damage.text[0] != '\0' ? &self->damage : NULL;
}

#else

debug_info *debug_info_open(const elf_file *elf, pmk_problem *problem)
{
    (void)can_read(elf, problem);
    return NULL;
}

void debug_info_close(debug_info *self)
{
    (void)self;
}

size_t debug_info_frames(debug_info *self, uint64_t address, source_frame *frames)
{
    (void)self, (void)address;
    frames[0] = (source_frame){0};
    return 1;
}

const pmk_problem *debug_info_damage(const debug_info *self)
{
    (void)self;
    return NULL;
}

#endif
