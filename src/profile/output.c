/* The table of a profile's formats. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "profile/write.h"

typedef struct format {
    const char *name;
    void (*write)(const profile *shown, const profile_view *view, buffer *to);
    bool has_remarks;
} format;

static const format formats[] = {
    {"text", write_profile_text, true},
    {"markdown", write_profile_markdown, true},
    {"csv", write_profile_csv, false},
    {"folded", write_profile_folded, false},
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
