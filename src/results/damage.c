#include "results/damage.h"

#include <stdlib.h>
#include <string.h>

#include "results/shares.h"

enum {
    MOST_KEPT = 1000 /* the last place then stands for all the later ones */
};

typedef struct kept_damage {
    char *place, *label;
    const char *file;
    uint64_t report, last_report; /* that it was in, and the last of its file */
    bool ends_a_boot;
} kept_damage;

char *damage_sentence(const damage *of)
{
    return format_string("%s:%llu: %s", of->file, (unsigned long long)of->line, of->what);
}

const char *damage_label(const record *of, buffer *label)
{
    buffer_cut(label, 0);
    buffer_put(label, of->scope);
    buffer_put(label, "\n");
    buffer_put(label, of->name != NULL ? of->name : "");
    return label->text;
}

static size_t kept_count(const damage_log *log)
{
    return log->count < MOST_KEPT ? log->count : MOST_KEPT;
}

/* Where the damage after the first `seen` starts among those that are kept. */
static size_t first_after(const damage_log *log, size_t seen)
{
    return seen == log->count ? kept_count(log) : seen < MOST_KEPT ? seen : MOST_KEPT - 1;
}

static bool is_labelled(const char *label, const char *wanted)
{
    return label != NULL && wanted != NULL && strcmp(label, wanted) == 0;
}

static void leave_file(damage_log *log)
{
    for (size_t index = 0; index < kept_count(log); index++) {
        if (log->kept[index].file == log->file)
            log->kept[index].last_report = log->report;
    }
}

static void enter_file(damage_log *log, const char *file)
{
    if (file != log->file)
        leave_file(log);
    log->file = file;
}

static void keep(damage_log *to, const damage *found)
{
    if (to->kept == NULL)
        to->kept = allocate(MOST_KEPT, sizeof *to->kept);
    to->count++;
    kept_damage *kept = &to->kept[kept_count(to) - 1];
    free(kept->place);
    free(kept->label);
    kept->place = format_string("%s:%llu", found->file, (unsigned long long)found->line);
    kept->label = to->count <= MOST_KEPT ? copy_string(found->label) : NULL;
    kept->file = found->file;
    kept->report = to->report;
}

void damage_add(damage_log *to, const damage *found)
{
    enter_file(to, found->file);
    to->report += is_labelled(found->label, to->opener);
    keep(to, found);
}

/* A report begins with a set's total. In a log without one, it begins where a name comes again. */
static void follow_reports(damage_log *log, const damage_mark *mark, const record *next)
{
    const char *label = damage_label(next, &log->label);
    bool is_first_total = !log->opens_with_total && record_is_total(next);
    log->report += is_first_total || is_labelled(label, log->opener) ||
                   (mark->started && mark->report == log->report);
    if (is_first_total || log->opener == NULL) {
        free(log->opener);
        log->opener = copy_string(label);
        log->opens_with_total = is_first_total;
    }
}

static void blame(damage_log *log, damage_mark *mark, size_t index, bool is_certain)
{
    if (mark->hidden_by == 0 || (is_certain && !mark->is_certain)) {
        mark->hidden_by = index + 1;
        mark->is_certain = is_certain;
    }
    log->any.hidden_by = index + 1;
}

void damage_add_loss(damage_log *to, const damage *found, damage_mark *mark)
{
    keep(to, found);
    blame(to, mark, kept_count(to) - 1, true);
}

void damage_note_record(damage_log *log, damage_mark *mark, const record *next, bool restarted)
{
    if (!next->cumulative)
        return;
    enter_file(log, next->file);
    follow_reports(log, mark, next);
    /* What a boot's last report held never comes again. */
    bool is_first = !mark->started && next->sequence == 1;
    for (size_t index = first_after(log, mark->seen);
         (restarted || is_first) && index < kept_count(log); index++) {
        kept_damage *each = &log->kept[index];
        bool is_its_own = is_labelled(each->label, log->label.text);
        if (each->report == log->report ? !is_its_own : is_first && each->label == NULL)
            continue;
        each->ends_a_boot = true;
        blame(log, mark, index, is_its_own || (restarted && mark->report + 1 < log->report));
    }
    mark->started = true;
    mark->seen = log->count;
    mark->report = log->report;
}

void damage_trust_labels(damage_log *log, const names_index *known)
{
    leave_file(log);
    for (kept_damage *each = log->kept; each != PMK_END(log->kept, kept_count(log)); each++) {
        if (each->report == each->last_report)
            log->any.hidden_by = (size_t)(each - log->kept) + 1;
        if (each->label != NULL && names_index_find(known, each->label) == known->count) {
            free(each->label);
            each->label = NULL;
        }
        if (each->label == NULL && known->count == 1 && log->report > 0)
            each->label = copy_string(known->keys[0]);
    }
}

void damage_judge_record(damage_log *log, damage_mark *mark, record *latest)
{
    const char *label = damage_label(latest, &log->label);
    for (size_t index = first_after(log, latest->cumulative ? mark->seen : 0);
         index < kept_count(log) && !mark->is_certain; index++) {
        const kept_damage *each = &log->kept[index];
        bool is_stale = latest->cumulative && mark->report < each->last_report;
        /* Another file may well be of another build. */
        bool is_certain =
            each->file == latest->file && (is_stale || is_labelled(each->label, label));
        if (is_certain || each->label == NULL || each->file != latest->file)
            blame(log, mark, index, is_certain);
    }
    if (!mark->is_certain || !latest->cumulative)
        return;
    char *why = format_string("later counts were lost with the damaged record at %s",
                              damage_place(log, mark));
    for (size_t index = 0; index < latest->count_count; index++)
        count_degrade(&latest->counts[index], PMK_SUSPECT, reason_text(why));
    free(why);
}

const char *damage_place(const damage_log *log, const damage_mark *mark)
{
    return mark->hidden_by != 0 ? log->kept[mark->hidden_by - 1].place : NULL;
}

const char *damage_hiding_name(const damage_log *log, const record *of)
{
    buffer label = {0};
    const char *place = NULL;
    if (of != NULL && log->count > 0)
        damage_label(of, &label);
    for (size_t index = 0; index < kept_count(log); index++) {
        const kept_damage *each = &log->kept[index];
        bool is_final = each->report == log->report || each->ends_a_boot;
        if (is_labelled(each->label, label.text) ||
            (place == NULL && is_final && (of != NULL || each->label == NULL)))
            place = each->place;
    }
    buffer_free(&label);
    return place;
}

const char *damage_hiding_any(const damage_log *log, bool unnoted)
{
    return unnoted && log->count > 0 ? log->kept[0].place : damage_place(log, &log->any);
}

void damage_log_free(damage_log *gone)
{
    for (size_t index = 0; index < kept_count(gone); index++) {
        free(gone->kept[index].place);
        free(gone->kept[index].label);
    }
    free(gone->kept);
    free(gone->opener);
    buffer_free(&gone->label);
}
