/* The table of a profile's formats. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "os/streams.h"
#include "profile/write.h"

typedef struct format {
    const char *name;
    void (*write)(const profile *shown, const profile_view *view, buffer *to);
    bool has_remarks; /* where people see them */
    bool needs_file;
} format;

static void write_page(const profile *shown, const profile_view *view, buffer *to)
{
    html_begin(to, "pmukit profile", profile_style);
    write_profile_section(shown, view, to);
    html_end(to, profile_script);
}

static const format formats[] = {
    {"text", write_profile_text, .has_remarks = true},
    {"markdown", write_profile_markdown, .has_remarks = true},
    {"html", write_page, .has_remarks = true, .needs_file = true},
    {"json", write_profile_records, .has_remarks = false},
    {"csv", write_profile_csv, .has_remarks = false},
    {"folded", write_profile_folded, .has_remarks = false},
    {"pprof", write_profile_pprof, .needs_file = true},
};

static const format *format_of(const output *out)
{
    size_t index = 0;
    while (strcmp(formats[index].name, output_format(out)) != 0) {
        index++;
        assert(index < PMK_LENGTH(formats));
    }
    return &formats[index];
}

int output_check_for_profile(output *out, pmk_problem *problem)
{
    if (format_of(out)->needs_file && stream_is_terminal(output_stream(out)))
        return pmk_fail(problem, PMK_BAD_INPUT, "--format %s is not for a terminal: add -o FILE",
                        output_format(out));
    return 0;
}

static void tell_as_note(void *user, const char *sentence)
{
    (void)user;
    note("%s", sentence);
}

void output_profile(output *out, const profile *shown, const profile_view *view)
{
    const format *chosen = format_of(out);
    buffer text = {0};
    chosen->write(shown, view, &text);
    output_text(out, text.text, text.length);
    buffer_free(&text);
    if (chosen->has_remarks)
        return;
    char *summary = profile_summary(shown);
    note("%s", summary);
    free(summary);
    profile_remarks(shown, tell_as_note, NULL);
}
