/* The firmware's side of the live area.
 *
 * It is meant for an idle task's stack. So its state lies in the area, and its steps are called one
 * after the other instead of from within each other. */
#include "core/figures.h"
#include "core/live_area.h"
#include "core/names.h"
#include "core/watch.h"
#include "pmukit/live.h"
#include "pmukit/load.h"

#define ANSWER_WORD (PMK_LIVE_HEADER_WORDS + PMK_LIVE_WORKING_WORDS)

/* While an answer is written, the area's ROOM and LENGTH are in the core's own byte order. */
typedef volatile uint32_t live_area;

typedef union working_space {
    pmk_set *set; /* during the fold, which takes the most stack */
    pmk_count count;
    struct {
        uint64_t value;
        unsigned position;
    } watch;
    pmk_load_stats load;
} working_space;

PMK_STATIC_ASSERT(space_fits, sizeof(working_space) + 4 <= (size_t)4 * PMK_LIVE_WORKING_WORDS);

PMK_INLINE working_space *space_in(live_area *to)
{
    return (working_space *)((uintptr_t)(to + PMK_LIVE_HEADER_WORDS + 1) & ~(uintptr_t)7);
}

/* To or from little-endian. */
PMK_INLINE uint32_t little(uint32_t word)
{
#if PMK_BIG_ENDIAN
    return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
#else
    return word;
#endif
}

/* Goes on counting past the end, so that the command can say how much room is needed. */
PMK_INLINE void put_byte(live_area *to, unsigned byte)
{
    uint32_t length = to[PMK_LIVE_LENGTH];
    to[PMK_LIVE_LENGTH] = length + 1;
    if (length < to[PMK_LIVE_ROOM])
        ((volatile uint8_t *)(to + ANSWER_WORD))[length] = (uint8_t)byte;
}

static PMK_NOINLINE void put_figure(live_area *to, uint64_t figure)
{
    for (; figure > 0x7F; figure >>= 7)
        put_byte(to, (unsigned)figure | 0x80);
    put_byte(to, (unsigned)figure);
}

static PMK_NOINLINE void put_number(live_area *to, uint32_t number)
{
    put_figure(to, number);
}

static PMK_NOINLINE void put_text(live_area *to, const char *text, size_t length)
{
    put_number(to, text != NULL ? (uint32_t)length + 1 : 0);
    for (; text != NULL && length > 0; length--)
        put_byte(to, (unsigned char)*text++);
}

static PMK_NOINLINE void put_string(live_area *to, const char *string)
{
    size_t length = 0;
    while (string != NULL && string[length] != '\0')
        length++;
    put_text(to, string, length);
}

static void put_zeros(live_area *to, unsigned count)
{
    while (count-- > 0)
        put_number(to, 0);
}

#if PMK_LEAN

static void put_culprit(live_area *to, const pmk_set *set)
{
    (void)set;
    put_zeros(to, 1);
}

static PMK_NOINLINE void put_set(live_area *to, const pmk_set *set)
{
    put_zeros(to, 3);
    put_number(to, pmk_bound_is_emulated(&set->bound));
    put_zeros(to, 2);
    put_number(to, (uint32_t)PMK_EVENTS(set));
    for (size_t index = 0; index < PMK_EVENTS(set); index++) {
        const pmk_lean_event *event = &set->events[index];
        put_zeros(to, 2);
        put_string(to, event->is_portable ? pmk_portable_name(event->code) : NULL);
        put_zeros(to, 1);
        put_number(to, event->code);
        put_zeros(to, 3);
    }
}

#else

static void put_culprit(live_area *to, const pmk_set *set)
{
    if (set != NULL && set->culprit != NULL)
        put_text(to, set->culprit->label, set->culprit->label_length);
    else
        put_zeros(to, 1);
}

static PMK_NOINLINE void put_qualifier(live_area *to, const pmk_slot *slot,
                                       const pmk_qualifier *row)
{
    put_string(to, row->name);
    put_figure(to, slot->request.qualifiers[row->word] >> row->shift & pmk_low_bits(row->width));
}

PMK_INLINE void put_event(live_area *to, const pmk_slot *slot)
{
    bool is_unknown = slot->label != NULL && slot->dead == PMK_WHY(NO_EVENT);
    put_text(to, slot->label, slot->label_length);
    put_string(to, slot->unit->name);
    if (is_unknown) {
        put_text(to, slot->label, slot->label_length);
        put_zeros(to, 5);
        return;
    }
    put_string(to, pmk_known_name(slot));
    put_number(to, slot->unit != slot->unit->context->units);
    put_number(to, slot->request.code);
    put_number(to, slot->request.modes);
    put_number(to, slot->request.counters);
    for (unsigned row = 0; slot->unit->kind != NULL && slot->request.given >> row != 0; row++) {
        if ((slot->request.given >> row & 1) != 0)
            put_qualifier(to, slot, &slot->unit->kind->qualifiers[row]);
    }
    put_zeros(to, 1);
}

static PMK_NOINLINE void put_set(live_area *to, const pmk_set *set)
{
    const pmk_context *context = set->context;
    put_string(to, context->chip);
    put_string(to, context->config.build);
    put_number(to, pmk_cpu_plus_one(context));
    put_number(to, context->config.emulated != 0);
    put_figure(to, context->config.cycles_hz);
    put_number(to, set->is_slower);
    put_number(to, (uint32_t)set->count);
    PMK_EACH_SLOT (slot, set)
        put_event(to, slot);
}

static PMK_NOINLINE void put_load(live_area *to, const pmk_set *set)
{
    const pmk_load_stats *load = &space_in(to)->load;
    put_number(to, PMK_LIVE_LOAD);
    put_figure(to, set->context->config.clock_hz);
    put_figure(to, load->elapsed_ticks);
    put_figure(to, load->busy_ticks);
    put_number(to, load->last);
    put_number(to, load->mean);
    put_number(to, load->min);
    put_number(to, load->max);
    put_number(to, (uint32_t)load->status);
    put_number(to, (uint32_t)-load->reason);
}

#endif

static PMK_NOINLINE void put_item(live_area *to, const pmk_region *account)
{
    put_number(to, account == NULL           ? PMK_LIVE_TOTALS
                   : pmk_is_watched(account) ? PMK_LIVE_WATCHED_REGION
                                             : PMK_LIVE_REGION + account->kind);
    put_string(to, account != NULL ? account->name : NULL);
}

/* Returns whether it is available. */
static PMK_NOINLINE bool put_count(live_area *to)
{
    const pmk_count *count = &space_in(to)->count;
    put_number(to, (uint32_t)count->status);
    put_number(to, (uint32_t)-count->reason);
    for (size_t at = 0; at <= offsetof(pmk_count, dropped); at += sizeof count->value)
        put_figure(to, *(const uint64_t *)(const void *)((const char *)count + at));
    space_in(to)->watch.position = 0;
    return count->status != PMK_UNAVAILABLE;
}

/* Returns whether more follow. */
static PMK_NOINLINE bool put_watch_figure(live_area *to, unsigned figure)
{
    put_number(to, figure);
    if (figure > PMK_FIGURE_END_OF_BUCKETS)
        put_figure(to, space_in(to)->watch.value);
    return figure > PMK_FIGURE_END_OF_BUCKETS;
}

/* Returns whether the set is open. */
static PMK_NOINLINE bool begin_answer(live_area *to, const pmk_set *set)
{
    int error = set != NULL ? pmk_set_check(set) : PMK_E_STORAGE;
    to[PMK_LIVE_CHECKSUM] = to[PMK_LIVE_REQUEST]; /* which may change before the end */
    to[PMK_LIVE_LENGTH] = 0;
    to[PMK_LIVE_FAILED] = (uint32_t)error;
    put_number(to, PMK_REASON_UNAVAILABLE_AFTER);
    put_number(to, PMK_REASON_SUSPECT_AFTER);
    put_number(to, (uint32_t)-error);
    if (error != 0)
        put_culprit(to, set);
    return error == 0;
}

static PMK_NOINLINE int end_answer(live_area *to)
{
    uint32_t request = to[PMK_LIVE_CHECKSUM];
    uint32_t checksum = little(request);
    int error = (int)to[PMK_LIVE_FAILED];
    put_number(to, PMK_LIVE_END);
    for (uint32_t at = 0; at < to[PMK_LIVE_LENGTH] && at < to[PMK_LIVE_ROOM]; at++)
        checksum = pmk_live_mix(checksum, ((volatile uint8_t *)(to + ANSWER_WORD))[at]);
    to[PMK_LIVE_VERSION_WORD] = little(PMK_LIVE_VERSION);
    to[PMK_LIVE_ROOM] = little(to[PMK_LIVE_ROOM]);
    to[PMK_LIVE_LENGTH] = little(to[PMK_LIVE_LENGTH]);
    to[PMK_LIVE_CHECKSUM] = little(checksum);
    PMK_DEVICE_BARRIER();
    to[PMK_LIVE_ANSWER] = request;
    return error;
}

static PMK_NOINLINE int put_loads(live_area *to, pmk_set *set)
{
#if PMK_LEAN
    (void)set;
#else
    for (pmk_follower *each = set->context->followers; each != NULL; each = each->next) {
        if (each->read_load != NULL && each->read_load((pmk_load *)each, &space_in(to)->load) == 0)
            put_load(to, set);
    }
#endif
    return end_answer(to);
}

static PMK_NOINLINE int put_accounts(live_area *to, pmk_set *set)
{
    pmk_region *account = NULL;
    do {
        put_item(to, account);
        for (size_t event = 0; event < PMK_EVENTS(set); event++) {
            pmk_frozen_count(set, account, event, &space_in(to)->count);
            bool more = put_count(to) && pmk_is_watched(account);
            while (more) {
                working_space *space = space_in(to);
                more = put_watch_figure(
                    to, account->has.watcher->next_figure(account, event, &space->watch.position,
                                                          &space->watch.value));
                PMK_BARRIER();
            }
        }
        account = account != NULL ? account->next : set->accounts;
    } while (account != NULL && pmk_is_reported(account));
    return put_loads(to, set);
}

static PMK_NOINLINE int put_figures(live_area *to)
{
    pmk_set *set = space_in(to)->set;
    pmk_freeze(set, &space_in(to)->count);
    put_set(to, set);
    return put_accounts(to, set);
}

static PMK_NOINLINE int answer(live_area *to)
{
    if (!begin_answer(to, space_in(to)->set))
        return end_answer(to);
    PMK_OPAQUE(to); /* so that it alone is kept */
    (void)pmk_fold(space_in(to)->set);
    return put_figures(to);
}

int pmk_publish(pmk_set *set, uint32_t *area, size_t bytes)
{
    live_area *to = area;
    if (area == NULL || bytes < ANSWER_WORD * sizeof *to)
        return PMK_E_ARGUMENT;
    if (to[PMK_LIVE_MAGIC_WORD] != little(PMK_LIVE_MAGIC)) {
        to[PMK_LIVE_VERSION_WORD] = little(PMK_LIVE_VERSION);
        to[PMK_LIVE_REQUEST] = 0;
        to[PMK_LIVE_ANSWER] = 0;
        PMK_DEVICE_BARRIER();
        to[PMK_LIVE_MAGIC_WORD] = little(PMK_LIVE_MAGIC);
    }
    if (to[PMK_LIVE_REQUEST] == to[PMK_LIVE_ANSWER])
        return 0;
    to[PMK_LIVE_ROOM] = (uint32_t)(bytes - ANSWER_WORD * sizeof *to);
    space_in(to)->set = set;
    return answer(to);
}
