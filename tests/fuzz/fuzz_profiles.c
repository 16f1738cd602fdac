/* Whatever a saved profile holds, it is refused, or every format can show it harmlessly, it can be
 * compared, and its records read back the same. */
#include <stdlib.h>
#include <string.h>

#include "profile/growth.h"
#include "profile/write.h"
#include "results/reader.h"
#include "results/write_comparison.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int take(void *user, record *found, pmk_problem *problem)
{
    return record_is_of_profile(found) ? profile_set_take(user, found, problem) : 0;
}

static bool read_into(profile_set *set, const char *text, size_t length)
{
    pmk_problem problem;
    return read_record_text("saved", text, length, take, NULL, set, &problem) == 0 &&
           profile_set_end_file(set, &problem) == 0;
}

static void show(const profile *each, enum grouping by, profile_set *again)
{
    profile_view view = {.by = by};
    buffer text = {0};
    write_profile_records(each, &view, &text);
    if (!read_into(again, text.text, text.length) ||
        profile_check_value(&again->items[again->count - 1]) != profile_check_value(each))
        abort();
    write_profile_text(each, &view, &text);
    write_profile_markdown(each, &view, &text);
    write_profile_csv(each, &view, &text);
    write_profile_folded(each, &view, &text);
    write_profile_section(each, &view, &text);
    if (strlen(text.text) != text.length || strchr(text.text, 0x1B) != NULL)
        abort();
    write_profile_pprof(each, &view, &text);
    buffer_free(&text);
}

static void compare(const profile_set *older, const profile_set *newer)
{
    const char *limits[] = {"2%", "instructions@fir=100", "self@*=+5"};
    comparison changes = {0};
    growth grown = {0};
    gate judge = {0};
    buffer text = {0};
    pmk_problem problem;
    gate_add_limits(&judge, &(string_list){limits, PMK_LENGTH(limits)}, false, &problem);
    if (growth_compare(&grown, &changes, older, newer, &judge, &problem) == 0) {
        gate_judge(&judge, &changes);
        write_comparison(&changes, &judge, "json", &text);
        growth_trim(&grown, &changes, &judge);
        write_comparison(&changes, &judge, "html", &text);
    }
    buffer_free(&text);
    comparison_free(&changes);
    growth_free(&grown);
    gate_free(&judge);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    profile_set found = {0};
    profile_set again = {0};
    if (read_into(&found, (const char *)data, size) && found.count > 0) {
        compare(&(profile_set){.items = found.items, .count = 1},
                &(profile_set){.items = found.items + 1, .count = found.count - 1});
        profile_set_pool(&found);
        for (size_t index = 0; index < found.count; index++)
            show(&found.items[index], (enum grouping)(size % BY_NAME), &again);
    }
    profile_set_free(&found);
    profile_set_free(&again);
    return 0;
}
