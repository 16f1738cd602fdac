/* Contexts, and the caller's memory that everything is made in. */
#include "core/context.h"

enum {
    MOST_UNITS_OF_A_CHIP = 3
};

PMK_STATIC_ASSERT(context_fits, sizeof(pmk_context) + MOST_UNITS_OF_A_CHIP * sizeof(pmk_unit) <=
                                    8 * PMK_CONTEXT_WORDS(0));
PMK_STATIC_ASSERT(unit_fits, sizeof(pmk_unit) <= 8 * (PMK_CONTEXT_WORDS(1) - PMK_CONTEXT_WORDS(0)));

void pmk_zero(void *block, size_t bytes)
{
    /* Volatile keeps the compiler from calling memset, and the barriers let words alias anything.
     */
    PMK_BARRIER();
    for (size_t words = bytes / 4; words > 0;)
        ((volatile uint32_t *)block)[--words] = 0;
    PMK_BARRIER();
}

void *pmk_take(pmk_arena *arena, size_t bytes)
{
    size_t words = (bytes + 7) / 8;
    uintptr_t lock = pmk_lock();
    uint64_t *block = words <= arena->words ? arena->next : NULL;
    if (block != NULL) {
        arena->next += words;
        arena->words -= words;
    }
    pmk_unlock(lock);
    if (block != NULL)
        pmk_zero(block, 8 * words);
    return block;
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

#if !PMK_LEAN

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

int pmk_context_seize(pmk_context *context)
{
    uintptr_t lock = pmk_lock();
    bool seized = context->seized;
    context->seized = true;
    pmk_unlock(lock);
    /* A host has no interrupts, but may close its sets as it exits from within a route. */
    return seized && !PMK_HOSTED ? PMK_E_BUSY : 0;
}

#endif
