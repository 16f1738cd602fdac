#include "results/reason.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "core/names.h"
#include "util/util.h"

static const char *const own_sentences[REASON_END] = {
#define REASON(name, sentence) [WHY(name)] = (sentence),
#include "results/reasons.def"
#undef REASON
};

/* Sentences for the library's codes that say more where the unit is known. The first match wins. */
static const struct {
    int code;
    bool not_for_cores;
    const char *sentence;
} unit_sentences[] = {
    {PMK_WHY(NO_EVENT), true, "the %s has no such event: it is not a core's own unit"},
    {PMK_WHY(NO_EVENT), false, "the %s has no such event"},
    {PMK_WHY(STUCK), true, "the counter never moved: check the %s's address and clock"},
    {PMK_WHY(NO_FILTER), false, "the %s cannot filter by that mode: drop :u, :k or :h"},
    {PMK_WHY(NO_FEATURE), false, "the %s lacks that feature: drop the qualifier"},
};

static const char *template_of(status_reason reason)
{
    assert(reason.code != REASON_TEXT_ONLY && reason.code < REASON_END);
    if (reason.code >= 0)
        return own_sentences[reason.code];
    for (size_t row = 0; reason.kind != NULL && row < PMK_LENGTH(unit_sentences); row++) {
        bool is_core = reason.kind->type->portable != NULL;
        if (unit_sentences[row].code == reason.code &&
            !(is_core && unit_sentences[row].not_for_cores))
            return unit_sentences[row].sentence;
    }
    return pmk_strerror(reason.code);
}

const char *reason_format(status_reason reason, char room[SENTENCE_SIZE])
{
    if (reason.text != NULL || reason.code == REASON_NONE)
        return reason.text;
    const char *sentence = template_of(reason);
    const char *slot = strstr(sentence, "%s");
    if (slot == NULL)
        return sentence;
    assert(reason.kind != NULL);
    snprintf(room, SENTENCE_SIZE, "%.*s%.160s%s", (int)(slot - sentence), sentence,
             reason.kind->title, slot + 2);
    return room;
}

status_reason reason_parse(const char *sentence)
{
    status_reason reason = reason_text(sentence);
    for (int code = -1; sentence != NULL && code > -PMK_REASON_END; code--) {
        if (strcmp(sentence, pmk_strerror(code)) == 0)
            return reason_code(code);
    }
    return reason;
}

void reason_keep(status_reason *kept, status_reason from)
{
    from.text = copy_string(from.text);
    free((void *)kept->text);
    *kept = from;
}
