#include <stdio.h>
#include <string.h>

#include "core/syntax.h"
#include "support/check.h"

/* Each event as unit|name|terms|modes|group, followed by a space. */
static const char *split(const char *list)
{
    static char text[512];
    pmk_spec_reader reader;
    pmk_spec spec;
    size_t used = 0;
    int result;
    pmk_spec_reader_start(&reader, list);
    while ((result = pmk_next_spec(&reader, &spec)) == 1)
        used += (size_t)snprintf(text + used, sizeof text - used, "%.*s|%.*s|%.*s|%u|%u ",
                                 (int)spec.unit.length, spec.unit.at, (int)spec.name.length,
                                 spec.name.at, (int)spec.terms.length, spec.terms.at, spec.modes,
                                 spec.group);
    return result == 0 ? text : "refused";
}

TEST(modes_are_told_from_notation)
{
    assert_string_equal(split("instructions:u, Com:60,Ref:2:kh,sched:sched_switch"),
                        "|instructions||1|0 |Com:60||0|0 |Ref:2||6|0 |sched:sched_switch||0|0 ");
}

TEST(a_qualifier_belongs_to_the_event_before_it)
{
    assert_string_equal(split("rdwr,mask=0xff,match=0x10,inv,cycles,a/b=1/"),
                        "|rdwr|mask=0xff,match=0x10,inv|0|0 |cycles||0|0 a||b=1|0|0 ");
}

TEST(the_unit_form_takes_a_name_or_terms)
{
    assert_string_equal(split("device/event=123,counter=2/,core/Com:60,threshold=4/u,cpu/x/:k"),
                        "device||event=123,counter=2|0|0 core|Com:60|threshold=4|1|0 cpu|x||2|0 ");
}

TEST(a_group_lends_its_modes)
{
    assert_string_equal(split("{a,b:k}:u,c,{d}"), "|a||1|1 |b||2|1 |c||0|0 |d||0|2 ");
}

TEST(broken_lists_are_refused)
{
    static const char *const lists[] = {"",      "a,",      ",a",  "a,,b",    "a b", "cpu/x",
                                        "cpu//", "{a",      "a}",  "{a,{b}}", "{}",  "x=1",
                                        "{a}:z", "cpu/x/z", "/x/", "{a}b"};
    for (size_t index = 0; index < PMK_LENGTH(lists); index++)
        assert_string_equal(split(lists[index]), "refused");
}

TEST(numbers_are_c_integers_of_64_bits)
{
    uint64_t value = 0;
    assert_true(pmk_parse_unsigned(pmk_text_of("18446744073709551615"), 0, &value));
    assert_int_equal(value, UINT64_MAX);
    assert_true(pmk_parse_unsigned(pmk_text_of("0X1f"), 0, &value));
    assert_int_equal(value, 31);
    assert_true(pmk_parse_unsigned(pmk_text_of("017"), 0, &value));
    assert_int_equal(value, 15);
    static const char *const wrong[] = {"18446744073709551616", "", "0x", "08", "1x", "-1", "0x:"};
    for (size_t index = 0; index < PMK_LENGTH(wrong); index++)
        assert_false(pmk_parse_unsigned(pmk_text_of(wrong[index]), 0, &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modes_are_told_from_notation),
        cmocka_unit_test(a_qualifier_belongs_to_the_event_before_it),
        cmocka_unit_test(the_unit_form_takes_a_name_or_terms),
        cmocka_unit_test(a_group_lends_its_modes),
        cmocka_unit_test(broken_lists_are_refused),
        cmocka_unit_test(numbers_are_c_integers_of_64_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
