#include "results/shares.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "results/merge.h"

enum {
    MOST_TOTALS = 4096
};

/* On Linux, a name from any thread but the main one ends in this way. */
static const char *thread_suffix(const record *of)
{
    const char *suffix = of->name != NULL ? strstr(of->name, " (thread") : NULL;
    return suffix != NULL ? suffix : "";
}

bool record_is_total(const record *of)
{
    return strcmp(of->scope, "duration") == 0 && of->name != NULL &&
           strncmp(of->name, "total", 5) == 0 && strcmp(of->name + 5, thread_suffix(of)) == 0;
}

bool record_has_share(const record *of)
{
    return record_is_code(of) && strcmp(of->scope, "function") != 0;
}

const char *total_key(const record *account, buffer *key)
{
    char scope[] = "duration";
    record total = *account;
    total.scope = scope;
    total.name = format_string("total%s", thread_suffix(account));
    record_key(&total, true, key);
    free(total.name);
    return key->text;
}

void record_take_wholes(record *account, const record *total)
{
    for (size_t index = 0; index < account->count_count; index++) {
        count *part = &account->counts[index];
        const count *whole = part->whole == 0 ? record_match_count(total, part, index, NULL) : NULL;
        if (whole != NULL && count_has_value(whole) && total->sequence == account->sequence) {
            part->whole = whole->numbers.value;
            part->whole_status = whole->numbers.status;
        }
    }
}

double count_share(const count *of)
{
    return of->numbers.status != PMK_UNAVAILABLE && of->whole != 0
               ? (double)of->numbers.value / (double)of->whole
               : NAN;
}

int count_share_status(const count *of)
{
    return of->numbers.status > of->whole_status ? of->numbers.status : of->whole_status;
}

static void remember(latest_totals *seen, const record *total)
{
    if (seen->index.count == MOST_TOTALS)
        latest_totals_free(seen);
    size_t known = seen->index.count;
    size_t index = names_index_add(&seen->index, record_key(total, true, &seen->key));
    if (index == known)
        seen->totals = reallocate(seen->totals, known + 1, sizeof *seen->totals);
    else
        record_free(&seen->totals[index]);
    seen->totals[index] = (record){.sequence = total->sequence};
    record_merge(&seen->totals[index], total);
}

void shares_follow(latest_totals *seen, record *next)
{
    if (record_is_total(next)) {
        remember(seen, next);
    } else if (seen->index.count > 0 && record_has_share(next)) {
        size_t index = names_index_find(&seen->index, total_key(next, &seen->key));
        if (index < seen->index.count)
            record_take_wholes(next, &seen->totals[index]);
    }
}

void latest_totals_free(latest_totals *gone)
{
    for (size_t index = 0; index < gone->index.count; index++)
        record_free(&gone->totals[index]);
    free(gone->totals);
    names_index_free(&gone->index);
    buffer_free(&gone->key);
    gone->totals = NULL;
}
