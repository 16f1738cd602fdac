/* The table of a profile's formats. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "os/streams.h"
#include "profile/frames.h"
#include "profile/write.h"

enum {
    LARGEST_STACKS = 1 << 30,
    PPROF_FRAME_BYTES = 3
};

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

/* A frame is written as one of the `names`, or without those as a number. */
static bool stacks_are_too_large(const call_tree *tree, const names_index *names)
{
    uint64_t *sizes = allocate(tree->count, sizeof *sizes);
    uint64_t total = 0;
    for (uint32_t index = 0; index < tree->count && total <= LARGEST_STACKS; index++) {
        const tree_node *node = &tree->nodes[index];
        sizes[index] = node->parent != TREE_TOP ? sizes[node->parent] : 0;
        sizes[index] += names != NULL ? strlen(names->keys[node->value]) + 1 : PPROF_FRAME_BYTES;
        total += node->own.samples != 0 || node->own.calls != 0 ? sizes[index] : 0;
    }
    free(sizes);
    return total > LARGEST_STACKS;
}

int output_check_profile_size(const output *out, const profile *shown, const profile_view *view,
                              pmk_problem *problem)
{
    bool is_too_large =
        format_of(out)->write == write_profile_pprof && stacks_are_too_large(&shown->tree, NULL);
    if (format_of(out)->write == write_profile_folded) {
        frame_tree frames;
        frames_of(&frames, shown, view->by);
        is_too_large = stacks_are_too_large(&frames.tree, &frames.names);
        frames_free(&frames);
    }
    if (!is_too_large)
        return 0;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "with --format %s, the stacks of this profile come to over 1 GiB: use "
                    "--format html or text",
                    output_format(out));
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
