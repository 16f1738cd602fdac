/* Making accounts. */
#include "core/account.h"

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
     WORDS(5 * ((lanes) + 1) * sizeof(pmk_word) + (events) + 1))
#define FITS(events, lanes, context_words)                                                         \
    (SET_WORDS(events, lanes) + (context_words) <= PMK_SET_WORDS(events, 0) &&                     \
     ACCOUNT_FITS(events, lanes))
PMK_STATIC_ASSERT(one_event_fits, FITS((size_t)1, (size_t)1, PMK_CONTEXT_WORDS(0)));
PMK_STATIC_ASSERT(many_events_fit, FITS((size_t)1000, (size_t)1000, PMK_CONTEXT_WORDS(0)));
#if PMK_BOUND
/* A chip with a binding has one unit. */
PMK_STATIC_ASSERT(bound_lanes_fit,
                  FITS(2, PMK_BOUND_LANES, WORDS(sizeof(pmk_context) + sizeof(pmk_unit))));
PMK_STATIC_ASSERT(one_bound_event_fits, ACCOUNT_FITS(1, 2));
PMK_STATIC_ASSERT(its_set_fits, SET_WORDS(1, PMK_BOUND_LANES) -
                                        WORDS(PMK_REGION_SIZE(PMK_BOUND_LANES)) +
                                        WORDS(PMK_REGION_SIZE(2)) +
                                        WORDS(sizeof(pmk_context) + sizeof(pmk_unit)) <=
                                    PMK_SET_WORDS(1, 0));
#endif
#endif

pmk_region *pmk_account_start(void *memory, pmk_set *set, pmk_shape shape)
{
    unsigned kind = shape % 8;
    pmk_region *account = (pmk_region *)(void *)((char *)memory + shape - kind);
    account->set = set;
    account->kind = (uint8_t)kind;
    account->detour = true;
    account->passes = kind & PMK_ACCOUNT_TASK;
    if (kind != PMK_ACCOUNT_REGION)
        account->has.innermost = account;
#if PMK_HAS_UPPER_TALLIES
    account->upper = &(set->lane_count > 2 ? account : set->other)->tallies[2];
#endif
    for (size_t lane = 0; lane < PMK_LANES(set); lane++)
        pmk_forget_lowest(&account->tallies[lane]);
    return account;
}

void pmk_accounts_start(pmk_set *set)
{
    pmk_region *other = pmk_account_start(PMK_OTHER(set), set, PMK_ACCOUNT_TASK);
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

/* The list only grows, in front of its last account, so it is searched with interrupts as they are.
 * Two accounts of one name would replace each other's records. */
int pmk_account_add(pmk_region **account, pmk_set *set, const char *name, pmk_shape shape)
{
    if (account == NULL)
        return PMK_E_ARGUMENT;
    *account = NULL;
    int error = name == NULL ? PMK_E_ARGUMENT : pmk_set_check(set);
    if (error != 0)
        return error;
    pmk_region *made = NULL;
    pmk_region *each;
    for (pmk_region **link = &set->accounts;
         (each = *link)->kind != shape % 8 || !is_called(each, name);) {
        if (each->next != NULL) {
            link = &each->next;
            continue;
        }
        if (made == NULL) {
            made = pmk_take(&set->spare, shape / 8 * 8 + PMK_ACCOUNT_SIZE(PMK_LANES(set)));
            if (made == NULL)
                return PMK_E_STORAGE;
            made = pmk_account_start(made, set, shape);
            made->name = name;
            made->next = each;
        }
        uintptr_t lock = pmk_lock();
        if (*link == each)
            *link = made;
        pmk_unlock(lock);
    }
    *account = each;
    return 0;
}
