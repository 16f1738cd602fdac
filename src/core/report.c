#include "core/report.h"

#include "core/names.h"

const char *pmk_scope_of(const pmk_region *account)
{
    return pmk_nth_string("region\0task\0interrupt", account->kind);
}

void pmk_report_count(pmk_reporter *reporter, size_t event)
{
    pmk_frozen_count(reporter->set, reporter->account, event, &reporter->at.count);
}

void pmk_report_chip(pmk_writer *writer, const char *chip)
{
    if (chip == NULL)
        return;
    pmk_write_string(writer, ",\"chip\":\"");
    for (; *chip != '\0'; chip++)
        pmk_write_char(writer, pmk_name_letter(*chip));
    pmk_write_char(writer, '"');
}

void pmk_report_label(pmk_writer *writer, const pmk_set *set, size_t event)
{
#if PMK_LEAN
    const pmk_lean_event *own = &set->events[event];
    if (own->is_portable) {
        pmk_write_string(writer, pmk_portable_name(own->code));
    } else {
        pmk_write_string(writer, "r");
        pmk_write_digits(writer, own->code, 16);
    }
#else
    const pmk_slot *slot = &set->slots[event];
    pmk_text label = pmk_slot_label(slot);
    if (label.at != NULL)
        pmk_write_bytes(writer, label.at, label.length);
    else
        pmk_write_event_id(writer, slot);
#endif
}

int pmk_report_begin(pmk_reporter *reporter, pmk_set *set, pmk_write write, void *user)
{
    pmk_writer *writer = &reporter->writer;
    int error = pmk_set_check(set);
    if (write == NULL)
        return PMK_E_ARGUMENT;
    pmk_writer_start(writer, write, user);
    reporter->set = set;
    reporter->account = NULL;
    if (error == 0) {
        (void)pmk_fold(set);
        pmk_freeze(set, &reporter->at.count);
        return 0;
    }
    pmk_write_string(writer, "pmukit: ");
#if !PMK_LEAN
    if (set != NULL && set->culprit != NULL && set->culprit->label_length != 0) {
        pmk_write_bytes(writer, set->culprit->label, set->culprit->label_length);
        pmk_write_string(writer, ": ");
    }
#endif
    /* Too little memory is the one way in which opening leaves no handle. */
    pmk_write_string(writer, pmk_sentence_of(set != NULL ? error : PMK_E_STORAGE));
    pmk_write_string(writer, "\n");
    return error;
}
