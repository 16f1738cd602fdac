/* Searching by plain words. Words are cut to their stems, and kindred words match each other. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "events/describe.h"
#include "events/list.h"
#include "listing/listing.h"

enum {
    LONGEST_WORD = 63,
    SHORTEST_PREFIX = 3,
    /* A word's score. */
    KINDRED = 2,
    BEGINS = 3,
    SAME = 6,
    EXACT = 20,
    /* Added to a phrase's. */
    PORTABLE = 3,
    LEADS = 4
};

typedef struct word {
    char text[LONGEST_WORD + 1];
} word;

/* As stems, each with a space on either side. */
static const char *const kindred[] = {
    " miss reload refill linefill ",
    " execut retir complet cmplt ",
    " instruction inst insn instr ",
    " mispredict misprediction mispred ",
    " cycl clock tick ",
    " load read ",
    " stor writ ",
    " interrupt irq fiq ",
    " memory ddr dram ram ",
    " access referenc ",
    " error err fault ",
    " float fp vfp fpu ",
    " vector simd neon mve ",
    " divid division div ",
    " stall wait ",
    " bandwidth traffic throughput ",
};

static const char fillers[] =
    " a an the of for on in to is are was were how many number count counts event "
    "events code codes ";

/* What people write as one word, and descriptions as several. */
static const struct {
    const char *word, *words;
} compounds[] = {
    {"icache", "instruction cache"}, {"i-cache", "instruction cache"},
    {"dcache", "data cache"},        {"d-cache", "data cache"},
    {"l1i", "l1 instruction"},       {"l1d", "l1 data"},
    {"itlb", "instruction tlb"},     {"dtlb", "data tlb"},
    {"writeback", "writ back"},      {"writebacks", "writ back"},
    {"llc", "last level"},
};

static bool lists(const char *list, const char *text)
{
    size_t length = strlen(text);
    for (const char *at = list; length > 0 && (at = strstr(at + 1, text)) != NULL;) {
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    }
    return false;
}

static void drop_ending(word *of, const char *ending)
{
    size_t length = strlen(of->text);
    size_t dropped = strlen(ending);
    if (length >= dropped + SHORTEST_PREFIX && strcmp(of->text + length - dropped, ending) == 0 &&
        !(*ending == 's' && strchr("su", of->text[length - 2]) != NULL))
        of->text[length - dropped] = '\0';
}

/* Takes the next run of letters and digits off *text, as its stem. */
static bool next_stem(const char **text, word *stem)
{
    static const char *const endings[] = {"s", "ed", "ing", "e", "ten"};
    size_t length = 0;
    while (**text != '\0' && !isalnum((unsigned char)**text))
        ++*text;
    for (; isalnum((unsigned char)**text); ++*text) {
        if (length < LONGEST_WORD)
            stem->text[length++] = (char)tolower((unsigned char)**text);
    }
    stem->text[length] = '\0';
    for (size_t index = 0; index < PMK_LENGTH(endings); index++)
        drop_ending(stem, endings[index]);
    return length > 0;
}

static unsigned score_stem(const char *text, const word *wanted)
{
    size_t length = strlen(wanted->text);
    const char *kin = NULL;
    unsigned best = 0;
    for (size_t index = 0; index < PMK_LENGTH(kindred); index++)
        kin = lists(kindred[index], wanted->text) ? kindred[index] : kin;
    for (word found; text != NULL && next_stem(&text, &found);) {
        if (strcmp(found.text, wanted->text) == 0)
            return SAME;
        if (length >= SHORTEST_PREFIX && strncmp(found.text, wanted->text, length) == 0)
            best = BEGINS;
        else if (best == 0 && kin != NULL && lists(kin, found.text))
            best = KINDRED;
    }
    return best;
}

static unsigned larger(unsigned one, unsigned other)
{
    return one > other ? one : other;
}

/* The mean over the text's words; 0 unless each is found. */
static unsigned score_text(const entry *each, const char *text)
{
    unsigned sum = 0;
    unsigned count = 0;
    for (word stem; next_stem(&text, &stem); count++) {
        unsigned score = larger(score_stem(each->name, &stem), score_stem(each->also, &stem));
        score = larger(score, score_stem(each->help, &stem));
        if (score == 0)
            return 0;
        sum += score;
    }
    return count > 0 ? sum / count : 0;
}

static enum pmk_fit resolve_word(const listed_unit *on, const char *text, pmk_request *request)
{
    pmk_spec spec;
    int error = 0;
    if (!event_parse(text, &spec))
        return PMK_FIT_NONE;
    enum pmk_fit fit = pmk_resolve(&on->unit, &spec, request, &error);
    return error == 0 ? fit : PMK_FIT_NONE;
}

/* Whether the word is this very event: a name of it, its code, or the manual's notation. */
static bool spells(const entry *each, const char *text)
{
    pmk_request request = {0};
    pmk_text typed = pmk_text_of(text);
    uint64_t code;
    if (pmk_same_name(typed, each->name) || (each->detail && pmk_same_name(typed, each->detail)))
        return true;
    if (each->unit == NULL)
        return false;
    if (pmk_parse_unsigned(typed, 10, &code) || pmk_parse_unsigned(typed, 0, &code))
        return code == each->request.code;
    return resolve_word(each->unit, text, &request) != PMK_FIT_NONE &&
           request.code == each->request.code &&
           (request.counters == 0 || (request.counters & each->counters) != 0);
}

/* By the unit's name in the chip, or by its kind's with or without a version: e500 for e500v2. */
static bool names_unit(const char *text, const pmk_unit *unit)
{
    pmk_text kind = pmk_text_of(unit->kind->name);
    return pmk_same_name(pmk_text_of(text), unit->name) ||
           (pmk_skip_prefix(&kind, text) && (kind.length == 0 || *kind.at == 'v'));
}

static bool is_on_unit(const entry *each, const char *text)
{
    if (each->unit != NULL)
        return names_unit(text, &each->unit->unit);
    return each->place != NULL && pmk_same_name(pmk_text_of(text), each->place);
}

static unsigned score_word(const entry *each, const char *text)
{
    if (spells(each, text))
        return EXACT;
    unsigned score = is_on_unit(each, text) ? SAME : score_text(each, text);
    for (size_t index = 0; index < PMK_LENGTH(compounds); index++) {
        if (pmk_same_name(pmk_text_of(text), compounds[index].word))
            score = larger(score, score_text(each, compounds[index].words));
    }
    return score;
}

static unsigned score_phrase(const entry *each, const word *words, size_t count)
{
    const char *help = each->help != NULL ? each->help : "";
    unsigned sum = 0;
    bool leads = true;
    for (size_t index = 0; index < count; index++) {
        const char *text = words[index].text;
        unsigned score = score_word(each, text);
        word stem;
        if (score == 0)
            return 0;
        sum += count > 1 && score > SAME ? SAME : score;
        leads = leads && next_stem(&text, &stem);
        word first;
        leads = leads && next_stem(&help, &first) && strcmp(first.text, stem.text) == 0;
    }
    return count == 0
               ? 0
               : 2 * sum / (unsigned)count + (each->portable ? PORTABLE : 0) + (leads ? LEADS : 0);
}

/* A code with no name is still an answer: it says which unit and counter take it. */
static void add_unnamed(listing *to, const char *text)
{
    for (const listed_unit *on = to->units; on != PMK_END(to->units, to->unit_count); on++) {
        pmk_request request = {0};
        uint32_t counters = 0;
        if (resolve_word(on, text, &request) != PMK_FIT_NUMBER ||
            pmk_event_of(on->unit.kind, &request) != NULL ||
            plan_alone(&on->unit, &request, &counters) != 0)
            continue;
        /* "read" and "race" are words before they are hexadecimal codes. */
        if (strpbrk(text, "0123456789") == NULL)
            continue;
        char *name =
            strchr(text, '/') ? copy_string(text) : format_string("%s/%s/", on->unit.name, text);
        entry *added =
            listing_add(to, ENTRY_EVENT, name, "Unnamed: the chip's manual says what it counts");
        free(name);
        added->place = copy_string(on->unit.name);
        added->unit = on;
        added->request = request;
        added->counters = counters;
    }
}

/* Whether the words hold each word of the title, "or" and the like aside. */
static bool quotes(const word *words, size_t count, const char *title)
{
    for (word stem; next_stem(&title, &stem);) {
        bool found = lists(" or that ", stem.text) || lists(fillers, stem.text);
        for (size_t index = 0; index < count; index++)
            found |= score_stem(words[index].text, &stem) == SAME;
        if (!found)
            return false;
    }
    return true;
}

static bool quotes_a_title(const word *words, size_t count, const uncoded_events *of)
{
    for (const char *const *title = of->titles; *title != NULL; title++) {
        if (quotes(words, count, *title))
            return true;
    }
    return false;
}

/* Earlier phrases come first. */
static void search_phrase(listing *in, const word *words, size_t count, unsigned rank,
                          const char *only_unit)
{
    const uncoded_events *uncoded = uncoded_events_of(in->chip);
    for (size_t index = 0; uncoded != NULL && index < count; index++) {
        const char *text = words[index].text;
        for (word stem; next_stem(&text, &stem);) {
            if (lists(uncoded->topics, stem.text)) {
                in->uncoded = uncoded;
                only_unit = uncoded->unit;
            }
        }
    }
    if (count == 1)
        add_unnamed(in, words[0].text);
    for (entry *each = in->entries; each != PMK_END(in->entries, in->count); each++) {
        /* Kindred words would bring in the other unit's events, which are unrelated. */
        if (only_unit != NULL && !is_on_unit(each, only_unit) &&
            score_word(each, words[0].text) < SAME)
            continue;
        unsigned score = each->score == 0 ? score_phrase(each, words, count) : 0;
        if (score != 0)
            each->score = rank * 100 + score;
    }
}

static int by_score(const void *one, const void *other)
{
    const entry *first = one;
    const entry *second = other;
    if (first->score != second->score)
        return first->score > second->score ? -1 : 1;
    return first->order < second->order ? -1 : 1;
}

static word *split_words(char **arguments, size_t *count)
{
    word *words = allocate(1, sizeof *words);
    for (*count = 0; *arguments != NULL; arguments++) {
        for (const char *at = *arguments; *(at += strspn(at, " \t\n\"'?")) != '\0';) {
            size_t length = strcspn(at, " \t\n\"'?");
            words = reallocate(words, *count + 1, sizeof *words);
            word *added = &words[(*count)++];
            snprintf(added->text, sizeof added->text, "%.*s", (int)length, at);
            for (char *letter = added->text; *letter != '\0' && !strpbrk(added->text, ":/");
                 letter++)
                *letter = (char)tolower((unsigned char)*letter);
            at += length;
        }
    }
    return words;
}

void listing_search(listing *in, char **arguments)
{
    size_t count;
    size_t length = 0;
    word *words = split_words(arguments, &count);
    const uncoded_events *uncoded = uncoded_events_of(in->chip);
    /* A title is looked for before the words are split at "or", which it may hold. */
    in->uncoded = uncoded != NULL && quotes_a_title(words, count, uncoded) ? uncoded : NULL;
    const char *only_unit = in->uncoded != NULL ? uncoded->unit : NULL;
    for (size_t index = 0; index <= count; index++) {
        if (index == count || lists(" and or ", words[index].text)) {
            search_phrase(in, words, length, (unsigned)(count - index), only_unit);
            length = 0;
        } else if (count == 1 || !lists(fillers, words[index].text)) {
            memmove(&words[length++], &words[index], sizeof *words);
        }
    }
    free(words);
    if (in->count > 0)
        qsort(in->entries, in->count, sizeof *in->entries, by_score);
    while (in->count > 0 && in->entries[in->count - 1].score == 0)
        entry_free(&in->entries[--in->count]);
}
