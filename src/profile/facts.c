#include "profile/facts.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NOTES = 32
};

void facts_note(profile_facts *to, const char *format, ...)
{
    string_list *notes = &to->notes;
    pmk_problem sentence;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence.text, sizeof sentence.text, format, arguments);
    va_end(arguments);
    for (size_t index = 0; index < notes->count; index++) {
        if (strcmp(notes->items[index], sentence.text) == 0)
            return;
    }
    if (notes->count > MOST_NOTES)
        return;
    notes->items = reallocate(notes->items, notes->count + 1, sizeof *notes->items);
    notes->items[notes->count] =
        copy_string(notes->count < MOST_NOTES ? sentence.text : "further notes are left out");
    notes->count++;
}

void facts_set(char **field, const char *text)
{
    char *copy = copy_string(text);
    free(*field);
    *field = copy;
}

void facts_doubt(profile_facts *to, const char *text)
{
    if (to->doubt != NULL)
        facts_note(to, "%s", to->doubt);
    facts_set(&to->doubt, text);
}

const char *facts_event(const profile_facts *of)
{
    return of->event != NULL ? of->event : "time";
}

#define TEXTS_OF(facts)                                                                            \
    {                                                                                              \
        &(facts)->event, &(facts)->unit, &(facts)->doubt, &(facts)->name, &(facts)->way,           \
            &(facts)->way_title, &(facts)->chip, &(facts)->build                                   \
    }

void facts_copy(profile_facts *to, const profile_facts *from)
{
    char **texts[] = TEXTS_OF(to);
    *to = *from;
    to->notes = (string_list){0};
    for (size_t index = 0; index < PMK_LENGTH(texts); index++)
        *texts[index] = copy_string(*texts[index]);
    for (size_t index = 0; index < from->notes.count; index++)
        facts_note(to, "%s", from->notes.items[index]);
}

void facts_free(profile_facts *gone)
{
    char **texts[] = TEXTS_OF(gone);
    for (size_t index = 0; index < PMK_LENGTH(texts); index++)
        free(*texts[index]);
    for (size_t index = 0; index < gone->notes.count; index++)
        free((char *)gone->notes.items[index]);
    free(gone->notes.items);
    *gone = (profile_facts){0};
}
