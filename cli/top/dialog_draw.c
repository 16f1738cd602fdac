#include <stdlib.h>

#include "cli/top/dialog.h"

enum {
    USUAL_WIDTH = 76,
    SEARCH_WIDTH = 120,
    FOOTNOTE_LINES = 3
};

static void draw_caption(int line, area box, enum style look, const char *text)
{
    char *padded = format_string(" %s ", text);
    terminal_text(line, box.left + 2, box.width - 4, look, padded);
    free(padded);
}

static void draw_frame(const dialog *self, area box)
{
    static const char *const pieces[][2] = {{"╭", "+"}, {"─", "-"}, {"╮", "+"},
                                            {"│", "|"}, {" ", " "}, {"│", "|"},
                                            {"╰", "+"}, {"─", "-"}, {"╯", "+"}};
    for (int line = 0; line < box.height; line++) {
        size_t piece = line == 0 ? 0 : line + 1 < box.height ? 3 : 6;
        const int lefts[] = {0, 1, box.width - 1, box.width};
        terminal_fill(box.top + line, box.left - 2, box.width + 4, STYLE_PLAIN, " ");
        for (size_t part = 0; part < 3; part++)
            terminal_fill(box.top + line, box.left + lefts[part], lefts[part + 1] - lefts[part],
                          STYLE_ACCENT,
                          terminal_symbol(pieces[piece + part][0], pieces[piece + part][1]));
    }
    draw_caption(box.top, box, STYLE_STRONG, self->kind->title);
    draw_caption(box.top + box.height - 1, box, STYLE_FAINT, self->kind->hint);
    if (self->match_count > self->page) {
        char position[48];
        int length = snprintf(position, sizeof position, " %zu of %zu ", self->cursor + 1,
                              self->match_count);
        terminal_text(box.top, box.left + box.width - 2 - length, length, STYLE_FAINT, position);
    }
}

static void draw_prompt(const dialog *self, area line)
{
    const char *tail = self->typed;
    int used = 1 + terminal_text(line.top, line.left, line.width, STYLE_ACCENT, self->kind->prompt);
    while (*tail != '\0' && terminal_text_width(tail) >= line.width - used)
        tail++;
    used += terminal_text(line.top, line.left + used, line.width - used, STYLE_STRONG, tail);
    terminal_fill(line.top, line.left + used, 1, STYLE_SELECTED, " ");
}

static void draw_choices(dialog *self, area list)
{
    int label_width = 0;
    if (self->first > self->cursor)
        self->first = self->cursor;
    if (self->first + self->page <= self->cursor)
        self->first = self->cursor + 1 - self->page;
    dialog_ask_target(self, self->first, self->page);
    size_t end = self->first + self->page;
    end = end < self->match_count ? end : self->match_count;
    for (size_t index = self->first; index < end; index++) {
        int width = terminal_text_width(self->choices[self->matches[index]].label);
        label_width = width > label_width ? width : label_width;
    }
    label_width = label_width < list.width * 2 / 3 ? label_width : list.width * 2 / 3;
    for (size_t index = self->first; index < end; index++) {
        const choice *each = &self->choices[self->matches[index]];
        const char *box = each->lack != NULL && !each->marked ? "[-] " : "[ ] ";
        const char *mark =
            self->kind->toggles ? (each->marked ? "[x] " : box) : (each->marked ? "* " : "  ");
        bool selected = index == self->cursor && self->kind->accept != NULL;
        enum style look = each->lack != NULL ? STYLE_FAINT : STYLE_PLAIN;
        enum style label_look = selected             ? STYLE_SELECTED
                                : self->kind->accept ? look
                                                     : STYLE_ACCENT;
        int line = list.top + (int)(index - self->first);
        int left = list.left + terminal_text(line, list.left, list.width, label_look, mark);
        terminal_fill(line, left, label_width + 1, label_look, " ");
        terminal_text(line, left, label_width, label_look, each->label);
        left += label_width + 2;
        terminal_text(line, left, list.left + list.width - left, look,
                      each->lack != NULL ? each->lack : each->detail);
    }
}

static void draw_footnote(const dialog *self, area lines)
{
    const choice *at = dialog_choice(self);
    if (self->refusal.text[0] != '\0')
        terminal_paragraph(lines, STYLE_BAD, self->refusal.text, true);
    else if (at != NULL && at->lack != NULL)
        terminal_paragraph(lines, STYLE_DOUBT, at->lack, true);
    else if (self->kind->searches)
        terminal_paragraph((area){lines.top + 1, lines.left, lines.height - 1, lines.width},
                           STYLE_FAINT,
                           at != NULL ? at->detail
                                      : "Nothing matches. Enter takes the text as an event, such "
                                        "as r3c or unit/event=1/.",
                           true);
}

void dialog_draw(dialog *self, area all)
{
    int prompt_lines = self->kind->prompt != NULL;
    int footnote_lines = self->kind->accept != NULL && all.height >= 12 ? FOOTNOTE_LINES : 0;
    int trimmings = 2 + prompt_lines + footnote_lines;
    int room = all.height - 2 - trimmings;
    int listed = room < 1 ? 1 : self->count < (size_t)room ? (int)self->count : room;
    int width = self->kind->searches ? SEARCH_WIDTH : USUAL_WIDTH;
    width = width < all.width - 4 ? width : all.width - 4;
    area box = {(all.height - listed - trimmings + 1) / 2, (all.width - width) / 2,
                listed + trimmings, width};
    area inside = {box.top + 1, box.left + 2, 1, box.width - 4};
    self->page = listed > 0 ? (size_t)listed : 1;
    draw_frame(self, box);
    if (prompt_lines > 0)
        draw_prompt(self, inside);
    inside.top += prompt_lines;
    self->box = box;
    self->list = (area){inside.top, inside.left, listed, inside.width};
    draw_choices(self, inside);
    draw_footnote(self, (area){inside.top + listed, inside.left, footnote_lines, inside.width});
}
