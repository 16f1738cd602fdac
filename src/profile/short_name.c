#include "profile/short_name.h"

#include <stdlib.h>
#include <string.h>

#include "util/buffer.h"

enum {
    LONGEST_KEPT_NAME = 64,
    LONGEST_KEPT_LIST = 16 /* with its brackets */
};

/* Steps over one character, or over an operator, whose angles are not brackets. */
static const char *after_token(const char *at)
{
    size_t word = strlen("operator");
    if (strncmp(at, "operator", word) == 0)
        return at + word + strspn(at + word, "<>=-");
    return at + (strncmp(at, "->", 2) == 0 ? 2 : 1);
}

/* What follows the bracket that closes the one at `at`, or null if none does. */
static const char *after_list(const char *at, const char *brackets)
{
    for (size_t depth = 0; *at != '\0'; at = after_token(at)) {
        if (*at == brackets[0])
            depth++;
        else if (*at == brackets[1] && --depth == 0)
            return at + 1;
    }
    return NULL;
}

/* Only a list that follows a name: "<T as Trait>::run" and "(anonymous namespace)" are names. */
static char *without_lists(const char *name, const char *brackets)
{
    buffer kept = {0};
    for (const char *at = name, *next; *at != '\0'; at = next) {
        bool opens = *at == brackets[0] && at != name && strchr(" :<(&", at[-1]) == NULL;
        next = opens ? after_list(at, brackets) : after_token(at);
        if (next != NULL && opens && next - at > LONGEST_KEPT_LIST) {
            buffer_print(&kept, "%c...%c", brackets[0], brackets[1]);
            continue;
        }
        next = next != NULL ? next : at + strlen(at);
        buffer_add(&kept, at, (size_t)(next - at));
    }
    return buffer_take(&kept);
}

char *short_name(const char *name)
{
    static const char *const lists[] = {"<>", "()"};
    char *shown = copy_string(name);
    for (size_t index = 0; index < PMK_LENGTH(lists) && strlen(shown) > LONGEST_KEPT_NAME;
         index++) {
        char *shorter = without_lists(shown, lists[index]);
        free(shown);
        shown = shorter;
    }
    return shown;
}
