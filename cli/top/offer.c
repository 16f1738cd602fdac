#include "cli/top/offer.h"

#include <stdlib.h>
#include <string.h>

#include "events/describe.h"
#include "targets/event_set.h"

#ifdef PMK_WITH_LINUX
#include "targets/linux/lib/survey.h"

typedef struct relay {
    offer_visitor visit;
    void *user;
} relay;

static void pass_on(void *user, const pmk_linux_listing *event)
{
    const relay *to = user;
    if (pmk_portable_index(pmk_text_of(event->name)) < 0)
        to->visit(to->user, event->name, event->help != NULL ? event->help : event->pmu, true);
}
#endif

static const char *portable_help(const target *on, unsigned index)
{
    for (const pmk_unit *unit = on ? on->context->units : NULL; unit != NULL; unit = unit->next) {
        pmk_request request = {0};
        const pmk_event_name *row = pmk_request_portable(unit->type, index, &request) == 0
                                        ? pmk_event_of(unit->kind, &request)
                                        : NULL;
        if (row != NULL)
            return row->help;
    }
    return NULL;
}

void offer_events(const session *of, offer_visitor visit, void *user)
{
    const target *on = of->counting.on;
    bool on_linux = target_is_linux(&of->settings->target);
    for (unsigned index = 0; index < PMK_PORTABLE_COUNT; index++)
        visit(user, pmk_portable_name(index), portable_help(on, index), false);
    for (const pmk_unit *unit = on ? on->context->units : NULL; unit != NULL; unit = unit->next) {
        bool alone = !on_linux && unit == on->context->units;
        size_t position = 0;
        for (const pmk_event_name *row; (row = pmk_next_event(unit->kind, &position)) != NULL;) {
            char *event =
                alone ? copy_string(row->name) : format_string("%s/%s/", unit->name, row->name);
            visit(user, event, row->help, false);
            free(event);
        }
    }
#ifdef PMK_WITH_LINUX
    if (on_linux)
        pmk_linux_list_events(PMK_LINUX_LIST_ALL, pass_on, &(relay){visit, user});
#endif
}

static bool names_a_unit(const target *on, const char *event)
{
    pmk_text prefix = {event, strcspn(event, "/")};
    for (const pmk_unit *unit = on ? on->context->units : NULL; unit != NULL; unit = unit->next) {
        if (pmk_same_name(prefix, unit->name))
            return true;
    }
    return false;
}

/* The target is reached only for a unit that nothing has probed yet, since on some cores each
 * access is a halt. */
static int plan_event(target *on, const char *event, pmk_slot *slot)
{
    pmk_spec_reader reader;
    pmk_spec spec;
    pmk_problem ignored;
    event_set planned;
    pmk_spec_reader_start(&reader, event);
    int reason = pmk_next_spec(&reader, &spec) == 1 ? pmk_resolve_slot(slot, &spec) : PMK_E_EVENT;
    if (reason != 0 || slot->dead != 0)
        return reason != 0 ? reason : slot->dead;
    if (slot->unit->counters != 0)
        return plan_alone(slot->unit, &slot->request, NULL);
    if (target_enter(on, &ignored) != 0)
        return 0;
    reason = event_set_plan(&planned, on, event, &ignored) != 0 ? planned.set->failure
                                                                : planned.set->slots->dead;
    (void)event_set_close(&planned, &ignored);
    return reason;
}

static char *lack_on_target(target *on, const char *event)
{
    pmk_set set = {.context = on->context};
    pmk_slot slot = {.set = &set};
    int reason = plan_event(on, event, &slot);
    /* Whether a counter is free shows only when top has given its own back; and an event of
     * several like units is counted on all. */
    if (reason == 0 || reason == PMK_E_BUSY || reason == PMK_WHY(AMBIGUOUS))
        return NULL;
    const char *lack =
        reason_sentence(event_set_reason(&(event_set){.on = on, .set = &set}, &slot, reason));
    /* The remedy for these is to drop a qualifier, which suits only an event that was typed. */
    bool cause_only = reason == PMK_WHY(NO_FILTER) || reason == PMK_WHY(NO_FEATURE);
    return copy_text(lack, cause_only ? strcspn(lack, ":") : strlen(lack));
}

char *offer_lack(session *of, const char *event)
{
    target *on = of->counting.on;
    if (!target_is_linux(&of->settings->target) || names_a_unit(on, event))
        return session_is_failing(of) ? NULL : lack_on_target(on, event);
#ifdef PMK_WITH_LINUX
    pmk_problem why;
    if (pmk_linux_try_event(event, of->settings->scope.pids == NULL, &why) > PMK_LINUX_USER_ONLY)
        return copy_string(why.text);
#endif
    return NULL;
}

void offer_done(session *of)
{
    pmk_problem ignored; /* the next update meets it again */
    if (of->counting.on != NULL)
        (void)target_leave(of->counting.on, &ignored);
}
