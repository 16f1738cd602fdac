#include "core/report.h"

void pmk_report_count(pmk_set *set, pmk_region *account, size_t event, pmk_count *count)
{
    uintptr_t lock = pmk_lock();
    if (account != NULL)
        pmk_account_count(account, event, count);
    else
        pmk_slot_count(&set->slots[event], count);
    pmk_unlock(lock);
}

pmk_text pmk_report_label(const pmk_slot *slot, char id[PMK_REPORT_ID_SIZE])
{
    pmk_buffer buffer;
    pmk_text label = {slot->label, slot->label_length};
    pmk_write_event_id(pmk_buffer_start(&buffer, id, PMK_REPORT_ID_SIZE), slot);
    if (label.at == NULL)
        return pmk_text_of(id);
    /* Half an id could match another event's. */
    if (buffer.writer.failed)
        id[0] = '\0';
    return label;
}

static void write_failure(pmk_writer *writer, const pmk_set *set, int error)
{
    pmk_write_string(writer, "pmukit: ");
    if (set != NULL && set->culprit != NULL && set->culprit->label_length != 0) {
        pmk_write_bytes(writer, set->culprit->label, set->culprit->label_length);
        pmk_write_string(writer, ": ");
    }
    /* Too little memory is the one way in which opening leaves no handle. */
    pmk_write_string(writer, pmk_strerror(set != NULL ? error : PMK_E_STORAGE));
    pmk_write_char(writer, '\n');
}

int pmk_report_parts(pmk_set *set, pmk_write write, void *user, pmk_report_part part, bool records)
{
    static const char *const scopes[] = {"region", "task", "interrupt"};
    pmk_writer writer;
    int error = pmk_set_check(set);
    if (write == NULL)
        return PMK_E_ARGUMENT;
    pmk_writer_start(&writer, write, user);
    if (error != 0) {
        write_failure(&writer, set, error);
        return error;
    }
    uintptr_t lock = pmk_lock();
    (void)pmk_fold(set);
    pmk_unlock(lock);

    bool has_tasks = false;
    part(&writer, set, NULL, "duration", "total");
    for (pmk_region *account = set->accounts; account != NULL; account = account->next) {
        if (account->name != NULL) {
            part(&writer, set, account, scopes[account->kind], account->name);
            has_tasks |= account->kind != PMK_ACCOUNT_REGION;
        }
    }
    if (has_tasks)
        part(&writer, set, set->accounts, "task", "(other)");
    for (pmk_follower *each = set->context->followers; each != NULL; each = each->next) {
        if (each->report != NULL)
            each->report(each, &writer, records);
    }
    return writer.failed ? PMK_E_WRITE : 0;
}
