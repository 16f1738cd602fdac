#include "results/output.h"

#include <stdlib.h>
#include <string.h>

#include "os/destination.h"
#include "results/write_csv.h"
#include "results/write_json.h"
#include "results/write_text.h"

enum {
    BATCH_BYTES = 65536
};

struct output {
    destination to;
    char *format;
    buffer pending;
    text_state text;
    bool has_header, batched;
    bool failed;
    pmk_problem failure;
};

/* Returns its spelling in the list, which is empty if it is not there. */
static pmk_text find_format(const char *wanted, const char *formats)
{
    for (const char *at = formats; *at != '\0';) {
        pmk_text offered = {at, strcspn(at, ",")};
        if (pmk_same_name(offered, wanted))
            return offered;
        at += offered.length + (at[offered.length] == ',');
    }
    return pmk_text_of("");
}

static char *choose_format(const char *wanted, const char *formats, pmk_problem *problem)
{
    pmk_text found = find_format(wanted, formats);
    if (found.length > 0)
        return copy_text(found.at, found.length);
    pmk_describe(problem, PMK_BAD_INPUT, "no format '%s' here; --format takes ", wanted);
    for (const char *at = formats; *at != '\0'; at++)
        pmk_problem_append(problem, "%c%s", *at, *at == ',' ? " " : "");
    return NULL;
}

/* A file's name never chooses the format, since scripts rely on getting text. */
static void note_misleading_name(const char *path, const char *formats)
{
    static const struct {
        const char *ending, *format;
    } names[] = {{".html", "html"},        {".htm", "html"}, {".json", "json"},
                 {".jsonl", "json"},       {".csv", "csv"},  {".md", "markdown"},
                 {".markdown", "markdown"}};
    const char *ending = strrchr(path, '.');
    for (size_t row = 0; ending != NULL && row < PMK_LENGTH(names); row++) {
        if (pmk_same_name(pmk_text_of(ending), names[row].ending))
            note("%s gets plain text, whatever its name: %s --format %s", path,
                 find_format(names[row].format, formats).length > 0 ? "you may want"
                                                                    : "this command has no",
                 names[row].format);
    }
}

output *output_open(const output_options *options, const char *formats, FILE *fallback,
                    pmk_problem *problem)
{
    output *out = allocate(1, sizeof *out);
    out->format = choose_format(options->format ? options->format : "text", formats, problem);
    if (out->format != NULL && (options->append ? destination_append : destination_open)(
                                   &out->to, options->path, fallback, problem) == 0) {
        out->has_header = out->to.continued;
        if (options->format == NULL && options->path != NULL)
            note_misleading_name(options->path, formats);
        return out;
    }
    free(out->format);
    free(out);
    return NULL;
}

void output_batch(output *out)
{
    out->batched = true;
}

/* Nothing is written after a failure, so that the results have no hole in them. */
static void send_pending(output *out)
{
    if (!out->failed && out->pending.length > 0)
        out->failed =
            destination_write(&out->to, out->pending.text, out->pending.length, &out->failure) != 0;
    buffer_cut(&out->pending, 0);
}

static int result_so_far(const output *out, pmk_problem *problem)
{
    if (out->failed)
        *problem = out->failure;
    return out->failed ? -1 : 0;
}

static void start_csv(output *out)
{
    if (!out->has_header)
        write_csv_header(&out->pending);
    out->has_header = true;
}

int output_record(output *out, const record *shown, pmk_problem *problem)
{
    if (strcmp(out->format, "json") == 0) {
        write_json_record(shown, &out->pending);
    } else if (strcmp(out->format, "csv") == 0) {
        start_csv(out);
        write_csv_record(shown, &out->pending);
    } else {
        write_text_record(&out->text, shown, &out->pending);
    }
    if (!out->batched || out->pending.length >= BATCH_BYTES)
        send_pending(out);
    if (!out->batched && !out->failed && record_is_series(shown))
        out->failed = destination_commit(&out->to, &out->failure) != 0;
    return result_so_far(out, problem);
}

void output_warnings(output *out, const warnings *all, const char *hiding)
{
    if (hiding != NULL && strcmp(out->format, "json") == 0) {
        char *text = format_string("results may have been lost at %s", hiding);
        write_json_warning(text, true, &out->pending);
        free(text);
    }
    for (size_t index = 0; index < all->count; index++) {
        if (strcmp(out->format, "json") == 0) {
            write_json_warning(all->texts[index], false, &out->pending);
        } else if (strcmp(out->format, "csv") == 0) {
            start_csv(out);
            write_csv_warning(all->texts[index], &out->pending);
        }
    }
    if (strcmp(out->format, "text") == 0)
        write_text_warnings(all, &out->pending);
}

int output_together(output *out, const record_list *shown, pmk_problem *problem)
{
    if (strcmp(out->format, "text") == 0) {
        write_text_together(&out->text, shown, &out->pending);
        send_pending(out);
    } else {
        for (size_t index = 0; index < shown->count; index++)
            (void)output_record(out, &shown->items[index], problem);
    }
    return result_so_far(out, problem);
}

int output_records(output *out, const record_list *shown, pmk_problem *problem)
{
    bool is_text = strcmp(out->format, "text") == 0;
    record_list accounts = {allocate(shown->count, sizeof(record)), 0}; /* borrowed from `shown` */
    for (size_t index = 0; index < shown->count && !out->failed; index++) {
        if (is_text && record_is_task_or_interrupt(&shown->items[index]))
            accounts.items[accounts.count++] = shown->items[index];
        else
            (void)output_record(out, &shown->items[index], problem);
    }
    write_text_accounts(&out->text, &accounts, &out->pending);
    send_pending(out);
    free(accounts.items);
    return result_so_far(out, problem);
}

void output_text(output *out, const char *bytes, size_t length)
{
    send_pending(out);
    if (!out->failed)
        out->failed = destination_write(&out->to, bytes, length, &out->failure) != 0;
}

FILE *output_stream(output *out)
{
    send_pending(out);
    return out->to.stream;
}

int output_commit(output *out, pmk_problem *problem)
{
    return destination_commit(&out->to, problem);
}

const char *output_format(const output *out)
{
    return out->format;
}

int output_close(output *out, bool keep, pmk_problem *problem)
{
    if (out == NULL)
        return 0;
    send_pending(out);
    int result = destination_close(&out->to, keep && !out->failed, problem);
    if (keep && out->failed) {
        *problem = out->failure;
        result = -1;
    }
    text_state_free(&out->text);
    buffer_free(&out->pending);
    free(out->format);
    free(out);
    return result;
}
