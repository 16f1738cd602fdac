/* Contexts, and the caller's memory that everything is made in. */
#include "core/context.h"

enum {
    MOST_UNITS_OF_A_CHIP = 3
};

PMK_STATIC_ASSERT(context_fits, sizeof(pmk_context) + MOST_UNITS_OF_A_CHIP * sizeof(pmk_unit) <=
                                    8 * PMK_CONTEXT_WORDS(0));
PMK_STATIC_ASSERT(unit_fits, sizeof(pmk_unit) <= 8 * (PMK_CONTEXT_WORDS(1) - PMK_CONTEXT_WORDS(0)));

void *pmk_take(pmk_arena *arena, size_t bytes)
{
    size_t words = (bytes + 7) / 8;
    /* Volatile bytes keep the compiler from calling memset, and may alias any type. */
    volatile unsigned char *block = (volatile unsigned char *)arena->next;
    void *start = arena->next;
    if (start == NULL || words > arena->words)
        return NULL;
    arena->next += words;
    arena->words -= words;
    while (bytes > 0)
        block[--bytes] = 0;
    return start;
}

int pmk_copy_options(void *to, size_t size, const void *from)
{
    size_t given = *(const size_t *)from;
    if (given < sizeof given)
        return PMK_E_ARGUMENT;
    for (size_t at = 0; at < given; at++) {
        unsigned char byte = ((const unsigned char *)from)[at];
        if (at < size)
            ((volatile unsigned char *)to)[at] = byte;
        else if (byte != 0)
            return PMK_E_ARGUMENT; /* an option from a later release */
    }
    return 0;
}

int pmk_context_make(pmk_context **context, const pmk_config *config, pmk_arena arena)
{
    pmk_context *made = pmk_take(&arena, sizeof *made);
    *context = NULL;
    if (made == NULL)
        return PMK_E_STORAGE;
    made->spare = arena;
    made->timing = &pmk_clock_timing;
    if (config != NULL && (pmk_copy_options(&made->config, sizeof made->config, config) != 0 ||
                           (made->config.clock != NULL && made->config.clock_hz == 0) ||
                           made->config.clock_bits > 64))
        return PMK_E_ARGUMENT;
    if (made->config.cpu != NULL)
        made->cpu = made->config.cpu(made->config.user);
    *context = made;
    return 0;
}

int pmk_init(pmk_context **context, const pmk_config *config, uint64_t *memory, size_t bytes)
{
    pmk_arena arena = {memory, bytes / 8};
    if (context == NULL)
        return PMK_E_ARGUMENT;
    int error = pmk_context_make(context, config, arena);
    if (error == 0)
        error = pmk_platform_add_units(*context);
    if (error != 0)
        *context = NULL;
    return error;
}

int pmk_context_default(pmk_context **context, pmk_arena arena)
{
#if PMK_HOSTED
    return pmk_init(context, NULL, arena.next, 8 * arena.words); /* the platform has a clock */
#else
    *context = pmk_take(&arena, sizeof **context);
    if (*context == NULL)
        return PMK_E_STORAGE;
    (*context)->spare = arena;
    return pmk_platform_add_units(*context);
#endif
}

pmk_unit *pmk_context_append(pmk_context *context, const pmk_unit_type *type)
{
    pmk_unit *unit = pmk_take(&context->spare, sizeof *unit);
    pmk_unit **end = &context->units;
    unsigned interrupts = context->config.interrupt_units;
    if (unit == NULL)
        return NULL;
    for (; *end != NULL; end = &(*end)->next)
        interrupts >>= 1;
    unit->type = type;
    unit->context = context;
    unit->interrupts = (interrupts & 1) != 0;
    *end = unit;
    return unit;
}
