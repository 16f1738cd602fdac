/* A recipe as C89 that needs no header. Assembly is in GNU syntax, which GCC and Clang take. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/arm_pmu.h"
#include "drivers/coresight.h"
#include "offline/recipe.h"

/* clang-format off */
#define WRITE(arguments, text) "#define " arguments ", value) \\\n    __asm__ __volatile__(" text " : : \"r\"(value) : \"memory\")\n"
#define READ(arguments, text) "#define " arguments ", value) \\\n    __asm__ __volatile__(" text " : \"=r\"(value) : : \"memory\")\n"

static const char aarch64_macros[] =
    WRITE("PMUKIT_MSR(name", "\"msr \" #name \", %0\\n\\tisb\"")
    READ("PMUKIT_MRS(name", "\"mrs %0, \" #name");

static const char *const macros[] = {
    [PMK_SPACE_ARM] =
        WRITE("PMUKIT_MCR(n, m, op2", "\"mcr p15, 0, %0, \" #n \", \" #m \", \" #op2 \"\\n\\tisb\"")
        READ("PMUKIT_MRC(n, m, op2", "\"mrc p15, 0, %0, \" #n \", \" #m \", \" #op2"),
    [PMK_SPACE_CP14] =
        WRITE("PMUKIT_MCR(n, m, op2", "\"mcr p14, 0, %0, \" #n \", \" #m \", \" #op2")
        READ("PMUKIT_MRC(n, m, op2", "\"mrc p14, 0, %0, \" #n \", \" #m \", \" #op2"),
    [PMK_SPACE_SPR] =
        WRITE("PMUKIT_MTSPR(number", "\"mtspr \" #number \", %0\\n\\tisync\"")
        READ("PMUKIT_MFSPR(number", "\"mfspr %0, \" #number"),
    [PMK_SPACE_PMR] =
        "/* mtpmr and mfpmr as words, since assemblers know them only with -me500. */\n"
        "#define PMUKIT_PMR(n) \" | (%0 << 21) | ((\" #n \" & 31) << 16) | ((\" #n \" >> 5) << 11)\"\n"
        WRITE("PMUKIT_MTPMR(n", "\".long 0x7C00039C\" PMUKIT_PMR(n) \"\\n\\tisync\"")
        READ("PMUKIT_MFPMR(n", "\".long 0x7C00029C\" PMUKIT_PMR(n)"),
    [PMK_SPACE_CSR] =
        WRITE("PMUKIT_CSRW(number", "\"csrw \" #number \", %0\"")
        WRITE("PMUKIT_CSRC(number", "\"csrc \" #number \", %0\"")
        READ("PMUKIT_CSRR(number", "\"csrr %0, \" #number"),
};
/* clang-format on */

static unsigned space_of(const register_map *map)
{
    return PMK_REG_SPACE(map->rows[0].reg);
}

static bool needs_base(const register_map *map)
{
    return map->unit->type->span != 0 && map->unit->base == 0;
}

/* Names come from users, and must not end the comment or make a trigraph. */
static void comment_text(buffer *to, const char *text)
{
    for (; *text != '\0'; text++) {
        bool is_plain = *text >= ' ' && *text <= '~' && strchr("*?\\", *text) == NULL;
        buffer_add(to, is_plain ? text : "_", 1);
    }
}

static void identifier(buffer *to, const char *text)
{
    size_t start = to->length;
    for (; *text != '\0'; text++) {
        char letter = pmk_name_letter(*text);
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9'))
            buffer_add(to, &letter, 1);
        else if (to->length > start && to->text[to->length - 1] != '_' && text[1] != '\0')
            buffer_put(to, "_");
    }
}

static void base_name(buffer *to, const register_map *map)
{
    identifier(to, map->unit->name);
    buffer_put(to, "_base");
}

static void mapped_word(buffer *to, const register_map *map, pmk_reg reg)
{
    buffer_put(to, "PMUKIT_WORD(");
    if (needs_base(map)) {
        buffer_put(to, "(volatile char *)");
        base_name(to, map);
        buffer_print(to, " + 0x%03X)", (unsigned)PMK_REG_NUMBER(reg));
    } else {
        buffer_print(to, "0x%08" PRIX64 "UL)", map->unit->base + PMK_REG_NUMBER(reg));
    }
}

static const char *order_macro(const register_map *map)
{
    return space_of(map) == PMK_SPACE_BE32 ? "PMUKIT_BIG" : "PMUKIT_LITTLE";
}

/* Opens a system register's macro, up to its last argument. */
static void system_call(buffer *to, const step *of, bool write)
{
    unsigned number = PMK_REG_NUMBER(of->row->reg);
    switch (space_of(of->map)) {
    case PMK_SPACE_SPR:
    case PMK_SPACE_PMR:
        buffer_print(to, "PMUKIT_M%c%s(%u, ", write ? 'T' : 'F',
                     space_of(of->map) == PMK_SPACE_SPR ? "SPR" : "PMR", number);
        break;
    case PMK_SPACE_CSR:
        buffer_print(to, "PMUKIT_CSR%c(0x%03X, ",
                     !write                          ? 'R'
                     : of->action == STEP_CLEAR_BITS ? 'C'
                                                     : 'W',
                     number);
        break;
    default:
        if (of->map->unit->wide)
            buffer_print(to, "PMUKIT_%s(%s, ", write ? "MSR" : "MRS", of->row->name);
        else
            buffer_print(to, "PMUKIT_%s(c%u, c%u, %u, ", write ? "MCR" : "MRC", number >> 7,
                         number >> 3 & 15, number & 7);
    }
}

static void write_step(buffer *to, const step *each)
{
    buffer purpose = {0};
    write_step_purpose(&purpose, each);
    buffer_print(to, "    /* %s%s", each->row->name, purpose.length > 0 ? ": " : "");
    comment_text(to, purpose.length > 0 ? purpose.text : "");
    buffer_put(to, " */\n    ");
    buffer_free(&purpose);
    if (each->map->unit->type->span == 0) {
        system_call(to, each, true);
    } else {
        if (each->action == STEP_UNLOCK) {
            buffer_print(to, "if ((%s(", order_macro(each->map));
            mapped_word(to, each->map, CORESIGHT_LSR);
            buffer_put(to, ") & 3) == 3)\n        ");
        }
        mapped_word(to, each->map, each->row->reg);
        buffer_print(to, " %s%s(",
                     each->action == STEP_SET_BITS     ? "|= "
                     : each->action == STEP_CLEAR_BITS ? "&= ~"
                                                       : "= ",
                     order_macro(each->map));
    }
    write_hex(to, each->value);
    buffer_put(to, each->map->unit->type->span == 0 ? "UL);\n" : "U);\n");
}

static void write_read(buffer *to, const step *source, const char *indent, const char *variable)
{
    if (source->row->is_windowed) {
        buffer_put(to, indent);
        system_call(to, &(step){.map = source->map, .row = register_at(source->map, ARM_PMSELR)},
                    true);
        buffer_print(to, "%uUL);\n", source->selected);
    }
    buffer_put(to, indent);
    if (source->map->unit->type->span == 0) {
        system_call(to, source, false);
        buffer_put(to, variable);
    } else {
        buffer_print(to, "%s = %s(", variable, order_macro(source->map));
        mapped_word(to, source->map, source->row->reg);
    }
    buffer_print(to, "); /* %s */\n", source->row->name);
}

/* The part of a function's name that follows pmukit_read_, with a number if it is not the first. */
static char *function_name(const recipe *in, size_t index)
{
    buffer name = {0};
    size_t earlier = 0;
    identifier(&name, in->readings[index].event);
    buffer_repeat(&name, ' ', 0);
    for (size_t other = 0; other < index; other++) {
        buffer seen = {0};
        buffer_repeat(&seen, ' ', 0);
        identifier(&seen, in->readings[other].event);
        earlier += strcmp(seen.text, name.text) == 0;
        buffer_free(&seen);
    }
    if (earlier > 0)
        buffer_print(&name, "_again%zu", earlier);
    return buffer_take(&name);
}

/* Writes a prototype and the definition's opening from the one declaration, and frees that. */
static void open_function(buffer *to, buffer *declaration)
{
    buffer_print(to, "%s);\n%s)\n{\n", declaration->text, declaration->text);
    buffer_free(declaration);
}

static void write_reader(buffer *to, const reading *each, const char *name, bool both_halves)
{
    buffer declaration = {0};
    bool joins = each->high.row != NULL && each->bits <= 32;
    unsigned bits = joins || both_halves ? each->bits : each->low_bits;
    buffer_put(to, "\n/* ");
    comment_text(to, each->event);
    buffer_print(to, ": %s%u bits", bits < each->bits ? "the low " : "", bits);
    if (each->shift != 0)
        buffer_print(to, ", in steps of %u", 1U << each->shift);
    buffer_put(to, both_halves ? "; returns the low half */\n" : " */\n");
    buffer_print(&declaration, "unsigned long pmukit_read_%s%s(", name,
                 both_halves ? "_halves" : "");
    if (needs_base(each->map)) {
        buffer_put(&declaration, "volatile void *");
        base_name(&declaration, each->map);
        buffer_put(&declaration, both_halves ? ", " : "");
    }
    buffer_put(&declaration, both_halves             ? "unsigned long *high"
                             : needs_base(each->map) ? ""
                                                     : "void");
    open_function(to, &declaration);
    if (!joins && !both_halves) {
        buffer_put(to, "    unsigned long value;\n");
        write_read(to, &each->low, "    ", "value");
        if (bits < 32 || (bits == 32 && each->map->unit->wide))
            buffer_print(to, "    return value & 0x%" PRIX64 "UL;\n}\n", pmk_low_bits(bits));
        else
            buffer_put(to, "    return value;\n}\n");
        return;
    }
    buffer_put(to, "    unsigned long before, low, after;\n    do {\n");
    write_read(to, &each->high, "        ", "before");
    write_read(to, &each->low, "        ", "low");
    write_read(to, &each->high, "        ", "after");
    buffer_put(to, "    } while (before != after);\n");
    buffer_put(to, joins ? "    return (after & 0xFFFF) << 16 | (low & 0xFFFF);\n}\n"
                         : "    *high = after;\n    return low;\n}\n");
}

static void write_macros(const recipe *shown, buffer *to)
{
    unsigned written = 0;
    for (size_t index = 0; index < shown->chip.map_count; index++) {
        const register_map *map = &shown->chip.maps[index];
        unsigned space = space_of(map);
        if (!recipe_uses(shown, map) || (written >> space & 1) != 0)
            continue;
        if (map->unit->type->span == 0) {
            buffer_put(to,
                       map->unit->wide && space == PMK_SPACE_ARM ? aarch64_macros : macros[space]);
        } else {
            if (written >> PMK_SPACE_LE32 == 0)
                buffer_put(to,
                           "#define PMUKIT_WORD(address) (*(volatile unsigned int *)(address))\n");
            buffer_print(to,
                         "#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_%s_ENDIAN__\n"
                         "#define %s(word) __builtin_bswap32(word)\n#else\n"
                         "#define %s(word) (word)\n#endif\n",
                         space == PMK_SPACE_BE32 ? "LITTLE" : "BIG", order_macro(map),
                         order_macro(map));
        }
        written |= 1U << space;
    }
}

void write_snippet_heading(const recipe *shown, buffer *to)
{
    buffer_put(to, "/* Written by pmukit encode.\n *\n");
    for (size_t index = 0; index < shown->chip.map_count; index++) {
        const register_map *map = &shown->chip.maps[index];
        if (!recipe_uses(shown, map))
            continue;
        buffer_put(to, " * Unit ");
        comment_text(to, map->unit->name);
        buffer_put(to, " (");
        comment_text(to, map->unit->kind->title);
        buffer_put(to, ")\n");
        if (needs_base(map)) {
            buffer_print(to, " *   %s\n *   Pass their address as ", map->remark);
            base_name(to, map);
            buffer_put(to, ".\n");
        }
    }
    buffer_put(to,
               " *\n * From privileged code, call pmukit_start() once. Then read before and after "
               "the work, and\n * subtract modulo 2^bits. Read again before a counter can wrap. "
               "*/\n\n");
}

void write_snippet(const recipe *shown, buffer *to)
{
    buffer declaration = {0};
    write_macros(shown, to);
    buffer_put(&declaration, "void pmukit_start(");
    size_t opening = declaration.length;
    for (size_t index = 0; index < shown->chip.map_count; index++) {
        const register_map *map = &shown->chip.maps[index];
        if (recipe_uses(shown, map) && needs_base(map)) {
            buffer_print(&declaration, "%svolatile void *",
                         declaration.length > opening ? ", " : "");
            base_name(&declaration, map);
        }
    }
    buffer_put(&declaration, declaration.length > opening ? "" : "void");
    buffer_put(to, "\n");
    open_function(to, &declaration);
    for (size_t index = 0; index < shown->step_count; index++)
        write_step(to, &shown->steps[index]);
    buffer_put(to, "}\n");
    for (size_t index = 0; index < shown->reading_count; index++) {
        const reading *each = &shown->readings[index];
        char *name = function_name(shown, index);
        write_reader(to, each, name, false);
        if (each->high.row != NULL && each->bits > 32)
            write_reader(to, each, name, true);
        free(name);
    }
}
