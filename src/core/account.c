/* Making accounts. */
#include "core/account.h"

#include "core/text.h"

#define WORDS(bytes) (((bytes) + 7) / 8)
#define ACCOUNT_WORDS(events) (PMK_SET_WORDS(events, 1) - PMK_SET_WORDS(events, 0))
#define NAME_BYTES 32
#define ACCOUNT_FITS(events, lanes)                                                                \
    (WORDS(PMK_ACCOUNT_SIZE(lanes) + NAME_BYTES) <= ACCOUNT_WORDS(events) &&                       \
     WORDS(PMK_REGION_SIZE(lanes)) <= ACCOUNT_WORDS(events))

#if PMK_LEAN
PMK_STATIC_ASSERT(set_fits, PMK_LEAN_SET_SIZE + PMK_ACCOUNT_SIZE(PMK_BOUND_LANES) +
                                    PMUKIT_LEAN * sizeof(pmk_count) <=
                                8 * PMK_SET_WORDS(PMUKIT_LEAN, 0));
PMK_STATIC_ASSERT(account_fits, ACCOUNT_FITS(PMUKIT_LEAN, PMK_BOUND_LANES));
#else
/* What pmk_set_make(), pmk_set_lay_out() and calibration take. */
#define SET_WORDS(events, lanes)                                                                   \
    (WORDS(sizeof(pmk_set)) + WORDS(PMK_ACCOUNT_SIZE(lanes)) + WORDS(PMK_REGION_SIZE(lanes)) +     \
     (lanes)*WORDS(sizeof(pmk_lane)) + (events)*WORDS(sizeof(pmk_slot) + sizeof(pmk_count)) +      \
     WORDS(2 * ((lanes) + 1) * sizeof(pmk_word) + (events) + 1))
#define FITS(events, lanes, context_words)                                                         \
    (SET_WORDS(events, lanes) + (context_words) <= PMK_SET_WORDS(events, 0) &&                     \
     ACCOUNT_FITS(events, lanes))
PMK_STATIC_ASSERT(one_event_fits, FITS((size_t)1, (size_t)1, PMK_CONTEXT_WORDS(0)));
PMK_STATIC_ASSERT(many_events_fit, FITS((size_t)1000, (size_t)1000, PMK_CONTEXT_WORDS(0)));
#if PMK_BOUND
/* A chip with a binding has one unit. */
PMK_STATIC_ASSERT(bound_lanes_fit,
                  FITS(2, PMK_BOUND_LANES, WORDS(sizeof(pmk_context) + sizeof(pmk_unit))));
#endif
#endif

void pmk_account_start(pmk_region *account, pmk_set *set, unsigned kind)
{
    account->set = set;
    account->kind = (uint8_t)kind;
    if (kind != PMK_ACCOUNT_REGION)
        account->has.innermost = account;
    for (size_t lane = 0; lane < PMK_LANES(set); lane++)
        account->tallies[lane].live.low = PMK_HIGHEST_STEP;
}

void pmk_accounts_start(pmk_set *set)
{
    pmk_region *other = PMK_OTHER(set);
    other->set = set;
    other->kind = PMK_ACCOUNT_TASK;
    other->name = "(other)";
    set->accounts = set->charged = set->innermost = other;
    set->epoch = 1; /* unlike a new region's */
}

static bool is_called(const pmk_region *account, const char *name)
{
    for (const char *own = account->name; *own == *name; own++, name++) {
        if (*own == '\0')
            return true;
    }
    return false;
}

/* A task's name is copied, as an RTOS frees it with the task. */
static pmk_region *make(pmk_set *set, const char *name, unsigned kind)
{
    size_t room =
        kind == PMK_ACCOUNT_REGION ? PMK_LANES(set) * sizeof(pmk_step) : pmk_length_of(name) + 1;
    pmk_region *account = pmk_take(&set->spare, PMK_ACCOUNT_SIZE(PMK_LANES(set)) + room);
    if (account == NULL)
        return NULL;
    pmk_account_start(account, set, kind);
    account->name = name;
    if (kind != PMK_ACCOUNT_REGION) {
        char *copy = (char *)&account->tallies[PMK_LANES(set)];
        account->name = copy;
        while (room-- > 0)
            ((volatile char *)copy)[room] = name[room];
    }
    return account;
}

/* The list only grows, in front of its last account, so it is searched with interrupts as they are.
 * Two accounts of one name would replace each other's records. */
int pmk_account_add(pmk_region **account, pmk_set *set, const char *name, unsigned kind)
{
    pmk_region *made = NULL;
    if (account == NULL)
        return PMK_E_ARGUMENT;
    *account = NULL;
    int error = name == NULL ? PMK_E_ARGUMENT : pmk_set_check(set);
    if (error != 0)
        return error;
    for (pmk_region **link = &set->accounts;;) {
        pmk_region *each = *link;
        if (each->kind == kind && is_called(each, name)) {
            *account = each;
            return 0;
        }
        if (each->next != NULL) {
            link = &each->next;
            continue;
        }
        if (made == NULL && (made = make(set, name, kind)) == NULL)
            return PMK_E_STORAGE;
        uintptr_t lock = pmk_lock();
        made->next = each;
        if (*link == each)
            *link = made;
        pmk_unlock(lock);
    }
}
