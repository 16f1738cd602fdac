/* Walking the firmware's list of accounts, by the offsets that its ring gives. */
#include "ring/accounts.h"

#include <stdlib.h>
#include <string.h>

#include "util/bytes.h"

enum {
    PLACES = PMK_TAG_ACCOUNT / 8 + 1,
    NO_LIST = RING_ABSENT + 1, /* the memory holds something else */
    LONGEST_NAME = 255,
    LARGEST_PART = 256 + 8 /* the highest offset, and the field there */
};

struct account_place {
    size_t index; /* plus one; 0 if no account is known there */
    uint64_t address;
    bool is_sought; /* the list has been read since a tag named it */
};

static struct account_place *place_of(const ring_accounts *self, uint64_t tag)
{
    return &self->places[(tag & PMK_TAG_ACCOUNT) / 8];
}

size_t ring_accounts_find(const ring_accounts *self, uint32_t tag)
{
    return self->places != NULL && place_of(self, tag)->index != 0 ? place_of(self, tag)->index - 1
                                                                   : NO_ACCOUNT;
}

typedef struct field {
    size_t offset, size;
    uint64_t *value;
} field;

/* Reads fields of one structure in one go. Returns as ring_memory.read does. */
static int read_fields(const ring_view *ring, uint64_t address, const field *fields, size_t count,
                       pmk_problem *problem)
{
    uint8_t bytes[LARGEST_PART];
    size_t size = 0;
    for (const field *each = fields; each != fields + count; each++)
        size = each->offset + each->size > size ? each->offset + each->size : size;
    int result = ring->memory.read(ring->memory.user, address, bytes, size, problem);
    for (const field *each = fields; result == 0 && each != fields + count; each++)
        *each->value = number_from_bytes(bytes + each->offset, each->size, ring->big_endian);
    return result;
}

static int read_watch(const ring_view *ring, uint64_t address, trace_account *into,
                      pmk_problem *problem)
{
    uint32_t layout = ring->header.watch_layout;
    uint64_t event = 0;
    field fields[] = {{PMK_RING_UNPACK(layout, 1), 8, &into->budget},
                      {PMK_RING_UNPACK(layout, 2), PMK_RING_UNPACK(layout, 3), &event}};
    int result = read_fields(ring, address, fields, PMK_LENGTH(fields), problem);
    into->is_watched = result == 0 && event < ring->header.event_count;
    into->watched_event = into->is_watched ? (size_t)event : 0;
    into->budget = into->is_watched ? into->budget : 0;
    return result < 0 ? -1 : 0;
}

/* Leaves the name null if a log lacks it. Returns as ring_memory.read does, or NO_LIST. */
static int read_account(const ring_view *ring, uint64_t address, trace_account *into,
                        uint64_t *next, pmk_problem *problem)
{
    uint32_t layout = ring->header.account_layout;
    size_t pointer = PMK_RING_UNPACK(ring->header.watch_layout, 3);
    size_t own_work_at = PMK_RING_UNPACK(ring->header.watch_layout, 0);
    uint64_t name = 0, kind = 0, watch = 0, own_work = 0;
    field fields[] = {{PMK_RING_UNPACK(layout, 0), pointer, next},
                      {PMK_RING_UNPACK(layout, 1), pointer, &name},
                      {PMK_RING_UNPACK(layout, 2), 1, &kind},
                      {PMK_RING_UNPACK(layout, 3), pointer, &watch},
                      {own_work_at, 1, &own_work}};
    int result = read_fields(ring, address, fields, PMK_LENGTH(fields), problem);
    if (result != 0)
        return result;
    if (kind > TRACE_INTERRUPT || name == 0 || address % 8 != 0)
        return NO_LIST;
    *into = (trace_account){.kind = (enum trace_account_kind)kind,
                            .own_work = own_work_at != 0 && own_work != 0};
    if (kind == TRACE_REGION && watch != 0 && ring->header.kind == PMK_RING_OF_TRACE &&
        read_watch(ring, watch, into, problem) != 0)
        return -1;
    return ring_read_text(ring, name, LONGEST_NAME, &into->name, problem);
}

typedef struct found_account {
    trace_account account;
    uint64_t address;
} found_account;

static int read_list(const ring_view *ring, found_account **found, size_t *count,
                     pmk_problem *problem)
{
    uint64_t address = 0;
    field first = {0, PMK_RING_UNPACK(ring->header.watch_layout, 3), &address};
    int result = read_fields(ring, ring_number(ring->header.accounts), &first, 1, problem);
    while (result == 0 && address != 0) {
        if (*count == PLACES)
            return NO_LIST;
        *found = room_for_next(*found, *count, sizeof **found);
        found_account *next = &(*found)[(*count)++];
        *next = (found_account){.address = address};
        result = read_account(ring, address, &next->account, &address, problem);
    }
    if (result >= 0 && ring->memory.confirm != NULL &&
        ring->memory.confirm(ring->memory.user, problem) != 0)
        return -1;
    return result == RING_ABSENT ? 0 : result;
}

static int keep(ring_accounts *self, found_account *found, pmk_problem *problem)
{
    struct account_place *place = place_of(self, found->address);
    if (place->index != 0 && place->address != found->address)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the firmware's ring cannot tell two of its regions or tasks apart: keep "
                        "the set's array under 64 KiB");
    char *key = format_string("%d%s", (int)found->account.kind, found->account.name);
    size_t index = names_index_add(&self->keys, key);
    free(key);
    if (index == self->count) {
        self->items = room_for_next(self->items, self->count++, sizeof *self->items);
    } else {
        /* Whoever has seen the name may still point at it. */
        free(found->account.name);
        found->account.name = self->items[index].name;
    }
    self->items[index] = found->account;
    found->account.name = NULL;
    place->index = index + 1;
    place->address = found->address;
    return 0;
}

/* Whether a tag names an account for the first time. With `marks`, it then no longer does. A watch
 * is set before the first pass, so what is read after that stays true. */
static bool names_new_account(ring_accounts *self, const ring_view *ring, const ring_run *run,
                              bool marks)
{
    unsigned bits = ring->header.kind == PMK_RING_OF_TRACE ? 32 : 16;
    bool any = false;
    for (size_t entry = 0; entry < run->count; entry++) {
        uint32_t tag = run->words[entry * run->stride];
        for (unsigned shift = (tag & PMK_TAG_KIND) == PMK_ENTRY_NOTE ? 16 : 0; shift < bits;
             shift += 16) {
            struct account_place *place = place_of(self, tag >> shift);
            any |= !place->is_sought;
            place->is_sought |= marks;
        }
    }
    return any;
}

int ring_accounts_update(ring_accounts *self, const ring_view *ring, const ring_run *run,
                         pmk_problem *problem)
{
    found_account *found = NULL;
    size_t count = 0;
    if (self->places == NULL)
        self->places = allocate(PLACES, sizeof *self->places);
    if (run->gap.is_open && run->gap.cause == GAP_RESTART)
        memset(self->places, 0, PLACES * sizeof *self->places);
    if (ring_number(ring->header.accounts) == 0 || !names_new_account(self, ring, run, false))
        return 0;
    int result = read_list(ring, &found, &count, problem);
    bool is_whole = true;
    for (size_t index = 0; index < count; index++) {
        is_whole &= found[index].account.name != NULL;
        if (result == 0 && found[index].account.name != NULL)
            result = keep(self, &found[index], problem);
        free(found[index].account.name);
    }
    free(found);
    if (result == 0 && is_whole && count > 0)
        (void)names_new_account(self, ring, run, true);
    /* Start-up code may be clearing the set, and have yet to reach the ring. */
    if (result == NO_LIST && self->count == 0)
        return pmk_fail(problem, PMK_FAILED,
                        "the names of the firmware's regions and tasks cannot be read: keep the "
                        "set open, and put its array where no data cache covers it");
    return result < 0 ? -1 : 0;
}

void ring_accounts_free(ring_accounts *gone)
{
    for (size_t index = 0; index < gone->count; index++)
        free(gone->items[index].name);
    free(gone->items);
    free(gone->places);
    names_index_free(&gone->keys);
    *gone = (ring_accounts){0};
}
