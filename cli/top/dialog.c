#include "top/dialog.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "top/offer.h"

enum {
    CONTROL_U = 21,
    USUAL_WIDTH = 76,
    SEARCH_WIDTH = 120,
    FOOTNOTE_LINES = 3
};

choice *dialog_add(dialog *self, const char *label, const char *detail, int value)
{
    if ((self->count & (self->count - 1)) == 0)
        self->choices = reallocate(self->choices, 2 * self->count + 1, sizeof *self->choices);
    choice *added = &self->choices[self->count++];
    *added = (choice){copy_string(label), copy_string(detail ? detail : ""), .value = value};
    return added;
}

static void drop_choices(dialog *self)
{
    for (size_t index = 0; index < self->count; index++) {
        free(self->choices[index].label);
        free(self->choices[index].detail);
        free(self->choices[index].event);
        free(self->choices[index].lack);
    }
    free(self->choices);
    free(self->matches);
    self->choices = NULL;
    self->matches = NULL;
    self->count = self->match_count = 0;
}

static bool contains(const char *text, pmk_text word)
{
    for (pmk_text rest = pmk_text_of(text); rest.length >= word.length; rest.at++, rest.length--) {
        if (pmk_same_text((pmk_text){rest.at, word.length}, word))
            return true;
    }
    return false;
}

/* 0 for the very name, 1 for all words in the name, 2 with the description's help, else 3. */
static int rank(const choice *each, const char *words)
{
    int worst = *words != '\0' && pmk_same_name(pmk_text_of(words), each->label) ? 0 : 1;
    while (*(words += strspn(words, " ")) != '\0') {
        pmk_text word = {words, strcspn(words, " ")};
        if (!contains(each->label, word))
            worst = worst < 3 && contains(each->detail, word) ? 2 : 3;
        words += word.length;
    }
    return worst;
}

static void search(dialog *self)
{
    /* Typed text that is no search stands in place of the choices. */
    bool replaced = !self->kind->searches && self->typed[0] != '\0';
    self->matches = reallocate(self->matches, self->count + 1, sizeof *self->matches);
    self->match_count = 0;
    for (int wanted = 0; wanted < 3 && !replaced; wanted++) {
        for (size_t index = 0; index < self->count; index++) {
            if (rank(&self->choices[index], self->typed) == wanted)
                self->matches[self->match_count++] = index;
        }
    }
}

void dialog_open(dialog *self, const dialog_kind *kind, session *running, size_t row)
{
    *self = (dialog){.kind = kind, .running = running, .row = row, .page = 1};
    kind->fill(self);
    search(self);
    for (size_t index = 0; index < self->match_count && !kind->toggles; index++)
        self->cursor = self->choices[self->matches[index]].marked ? index : self->cursor;
}

void dialog_close(dialog *self)
{
    drop_choices(self);
    self->kind = NULL;
}

/* Asks the target about some matches, stopping its core at most once. */
static void ask_target(dialog *self, size_t first, size_t span)
{
    for (size_t index = first; index < first + span && index < self->match_count; index++) {
        choice *each = &self->choices[self->matches[index]];
        if (each->event != NULL && each->lack == NULL && !each->asked)
            each->lack = offer_lack(self->running, each->event);
        each->asked = true;
    }
    offer_done(self->running);
}

static void accept(dialog *self, pmk_problem *outcome)
{
    const choice *taken = self->match_count ? &self->choices[self->matches[self->cursor]] : NULL;
    pmk_problem *refusal = &self->refusal;
    view wanted = self->running->setup;
    if (self->kind->accept == NULL) {
        dialog_close(self);
        return;
    }
    ask_target(self, self->cursor, 1);
    if (taken != NULL && taken->lack != NULL) {
        pmk_describe(refusal, PMK_BAD_INPUT, "%s", taken->lack);
        return;
    }
    if (self->kind->accept(self, taken, &wanted, refusal) != 0 ||
        session_apply(self->running, &wanted, refusal) != 0)
        return;
    terminal_set_theme(wanted.theme);
    if (!self->kind->toggles) {
        *outcome = *refusal;
        dialog_close(self);
        return;
    }
    drop_choices(self);
    self->kind->fill(self);
    search(self);
}

static void edit(dialog *self, int key)
{
    size_t length = strlen(self->typed);
    mbstate_t state = {0};
    if (key == PRESS_BACKSPACE) {
        while (length > 0 && (self->typed[--length] & 0xC0) == 0x80)
            continue;
    } else if (key == CONTROL_U) {
        length = 0;
    } else if (key >= ' ' && key < PRESS_UP && length + MB_LEN_MAX < sizeof self->typed) {
        size_t added = wcrtomb(self->typed + length, (wchar_t)key, &state);
        length += added <= MB_LEN_MAX ? added : 0;
    } else {
        return;
    }
    self->typed[length] = '\0';
    self->cursor = self->first = 0;
    search(self);
}

void dialog_press(dialog *self, int key, pmk_problem *outcome)
{
    bool types = self->kind->prompt != NULL;
    size_t last = self->match_count > 0 ? self->match_count - 1 : 0;
    size_t step = key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN ? self->page
                  : key == PRESS_HOME || key == PRESS_END        ? last
                                                                 : 1;
    self->refusal.text[0] = '\0';
    if (key == PRESS_ESCAPE)
        dialog_close(self);
    else if (key == PRESS_ENTER || (key == ' ' && !types))
        accept(self, outcome);
    else if (key == PRESS_UP || key == PRESS_PAGE_UP || key == PRESS_HOME || (key == 'k' && !types))
        self->cursor -= step < self->cursor ? step : self->cursor;
    else if (key == PRESS_DOWN || key == PRESS_PAGE_DOWN || key == PRESS_END ||
             (key == 'j' && !types))
        self->cursor += step < last - self->cursor ? step : last - self->cursor;
    else if (types)
        edit(self, key);
}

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
    ask_target(self, self->first, self->page);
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
    const choice *at = self->match_count ? &self->choices[self->matches[self->cursor]] : NULL;
    if (self->refusal.text[0] != '\0')
        terminal_paragraph(lines, STYLE_BAD, self->refusal.text, true);
    else if (at != NULL && at->lack != NULL)
        terminal_paragraph(lines, STYLE_DOUBT, at->lack, true);
    else if (self->kind->searches)
        terminal_paragraph(lines, STYLE_FAINT,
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
    draw_choices(self, inside);
    draw_footnote(self, (area){inside.top + listed, inside.left, footnote_lines, inside.width});
}
