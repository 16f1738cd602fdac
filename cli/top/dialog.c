#include "cli/top/dialog.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "listing/listing.h"

enum {
    CONTROL_U = 21
};

choice *dialog_add(dialog *self, const char *label, const char *detail, int value)
{
    self->choices = room_for_next(self->choices, self->count, sizeof *self->choices);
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

/* As `pmukit list` reads a phrase, such as "instructions executed". */
static void search_by_meaning(dialog *self)
{
    listing all = {0};
    for (size_t index = 0; index < self->count; index++)
        listing_add(&all, ENTRY_EVENT, self->choices[index].label, self->choices[index].detail)
            ->order = index;
    listing_search(&all, (char *[]){self->typed, NULL});
    for (size_t index = 0; index < all.count; index++)
        self->matches[self->match_count++] = all.entries[index].order;
    listing_free(&all);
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
    if (self->match_count == 0 && self->kind->searches && strchr(self->typed, ' ') != NULL)
        search_by_meaning(self);
}

void dialog_open(dialog *self, const dialog_kind *kind, monitor *running, size_t row)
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

void dialog_ask_target(dialog *self, size_t first, size_t span)
{
    target *on = self->running->session.on;
    pmk_problem ignored; /* the next update meets it again */
    for (size_t index = first; index < first + span && index < self->match_count; index++) {
        choice *each = &self->choices[self->matches[index]];
        pmk_spec event;
        if (each->event != NULL && each->lack == NULL && !each->asked &&
            monitor_trouble(self->running) == NULL && event_parse(each->event, &event))
            each->lack = on->scheme->counters->lack(on, &event);
        each->asked = true;
    }
    (void)target_leave(on, &ignored);
}

const choice *dialog_choice(const dialog *self)
{
    return self->match_count > 0 ? &self->choices[self->matches[self->cursor]] : NULL;
}

static void accept(dialog *self, const choice *taken, pmk_problem *outcome)
{
    pmk_problem *refusal = &self->refusal;
    view wanted = self->running->setup;
    if (self->kind->accept == NULL) {
        dialog_close(self);
        return;
    }
    dialog_ask_target(self, self->cursor, 1);
    if (taken != NULL && taken->lack != NULL) {
        pmk_describe(refusal, PMK_BAD_INPUT, "%s", taken->lack);
        return;
    }
    if (self->kind->accept(self, taken, &wanted, refusal) != 0 ||
        monitor_apply(self->running, &wanted, refusal) != 0)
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

static void click(dialog *self, pmk_problem *outcome)
{
    int line = terminal_pointer_line(self->list);
    if (terminal_pointer_line(self->box) < 0) {
        dialog_close(self);
    } else if (line >= 0 && self->first + (size_t)line < self->match_count) {
        self->cursor = self->first + (size_t)line;
        accept(self, dialog_choice(self), outcome);
    }
}

void dialog_press(dialog *self, int key, pmk_problem *outcome)
{
    bool types = self->kind->prompt != NULL;
    size_t last = self->match_count > 0 ? self->match_count - 1 : 0;
    size_t step = key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN ? self->page
                  : key == PRESS_HOME || key == PRESS_END        ? last
                                                                 : 1;
    self->refusal.text[0] = '\0';
    key = key == PRESS_WHEEL_UP ? PRESS_UP : key == PRESS_WHEEL_DOWN ? PRESS_DOWN : key;
    if (key == PRESS_ESCAPE || key == PRESS_RIGHT_CLICK)
        dialog_close(self);
    else if (key == PRESS_CLICK)
        click(self, outcome);
    else if (key == PRESS_ENTER || (key == ' ' && !types))
        accept(self, dialog_choice(self), outcome);
    else if (key == '\t' && self->kind->searches)
        accept(self, NULL, outcome);
    else if (key == PRESS_UP || key == PRESS_PAGE_UP || key == PRESS_HOME || (key == 'k' && !types))
        self->cursor -= step < self->cursor ? step : self->cursor;
    else if (key == PRESS_DOWN || key == PRESS_PAGE_DOWN || key == PRESS_END ||
             (key == 'j' && !types))
        self->cursor += step < last - self->cursor ? step : last - self->cursor;
    else if (types)
        edit(self, key);
}
