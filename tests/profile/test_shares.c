/* From samples to rows. The expected values are arithmetic. */
#include <math.h>
#include <stdlib.h>

#include "profile/short_name.h"
#include "profile/write.h"
#include "support/check.h"

enum {
    MAIN = 0x100,
    WALK = 0x200,
    LEAF = 0x300,
    INLINED = 0x310, /* `twice`, inside `leaf` */
    UNNAMED = 0x400,
    NOWHERE = 0x9000
};

static size_t describe(code_image *self, uint64_t address, code_place places[MOST_INLINED],
                       profile_facts *notes)
{
    static const char *const names[] = {"main", "walk", "leaf", NULL};
    size_t depth = 0;
    (void)self, (void)notes;
    if (address == NOWHERE)
        return 0;
    if (address == INLINED)
        places[depth++] = (code_place){.function = "twice", .file = "/src/twice.h", .line = 3};
    places[depth++] = (code_place){.function = names[address / 0x100 - 1],
                                   .file = "/src/app.c",
                                   .line = (unsigned)address % 0x100 + 1};
    return depth;
}

static void release(code_image *self)
{
    (void)self;
}

static stack_table stacks;

#define ADD(count, ...)                                                                            \
    stacks_add(&stacks,                                                                            \
               &(stack_sample){.addresses = (uint64_t[]){__VA_ARGS__},                             \
                               .depth = sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t),      \
                               .samples = (count)})

static void begin(void)
{
    static code_image image = {.describe = describe, .release = release};
    stacks.facts.has_stacks = true;
    stacks_add_image(&stacks, &image);
}

static void end_with_rows(enum grouping by, const char *expected)
{
    profile resolved;
    share_table shares;
    buffer rows = {0};
    profile_resolve(&resolved, &stacks);
    shares_of(&shares, &resolved, by);
    for (const share_row *row = shares.rows; row != shares.rows + shares.count; row++)
        buffer_print(&rows, "%s%s%s %d/%d/%d ", row->name, row->caller != NULL ? "<" : "",
                     row->caller != NULL ? row->caller : "", (int)row->self.samples,
                     (int)row->total.samples, (int)row->calls);
    assert_string_equal(rows.text, expected);
    buffer_free(&rows);
    shares_free(&shares);
    profile_free(&resolved);
    stacks_free(&stacks);
}

TEST(a_recursive_call_counts_once_in_a_total)
{
    begin();
    ADD(6, LEAF, WALK, WALK + 1, WALK + 1, MAIN);
    ADD(3, WALK, WALK + 1, MAIN);
    ADD(1, MAIN);
    end_with_rows(BY_FUNCTION, "leaf 6/6/0 walk 3/9/0 main 1/10/0 ");
}

TEST(calls_go_to_the_function_that_holds_the_inlined_one)
{
    begin();
    stacks_add(&stacks,
               &(stack_sample){
                   .addresses = (uint64_t[]){INLINED, MAIN}, .depth = 2, .samples = 8, .calls = 4});
    end_with_rows(BY_CALLER, "twice<leaf 8/8/0 leaf<main 0/8/4 main 0/8/0 ");
}

TEST(rows_by_caller_are_hottest_first)
{
    begin();
    ADD(6, LEAF, WALK, MAIN);
    ADD(3, WALK, MAIN);
    ADD(1, LEAF, MAIN);
    end_with_rows(BY_CALLER, "leaf<walk 6/6/0 walk<main 3/9/0 leaf<main 1/1/0 main 0/10/0 ");
}

TEST(by_symbol_inlined_code_counts_in_the_function_that_holds_it)
{
    begin();
    ADD(5, INLINED, MAIN);
    ADD(2, WALK, INLINED, MAIN);
    ADD(1, LEAF, MAIN);
    end_with_rows(BY_SYMBOL, "leaf 6/8/0 walk 2/2/0 main 0/8/0 ");
}

TEST(where_no_task_is_named_the_outermost_function_is_one)
{
    begin();
    ADD(5, LEAF, WALK);
    ADD(2, LEAF, MAIN);
    stacks_add(&stacks,
               &(stack_sample){
                   .addresses = (uint64_t[]){LEAF}, .depth = 1, .cut_short = true, .samples = 1});
    end_with_rows(BY_TASK, "walk 5/5/0 main 2/2/0 [stack cut short] 1/1/0 ");
}

#define PAIR "std::pair<unsigned long const, std::vector<int, std::allocator<int> > >"

TEST(long_names_lose_their_template_arguments_and_then_their_parameters)
{
    static const char *const cases[][2] = {
        {"std::vector<int, std::allocator<int> >::size() const", NULL},
        {"std::list<" PAIR " >::at<int>(unsigned long, bool)",
         "std::list<...>::at<int>(unsigned long, bool)"},
        {"(anonymous namespace)::f(" PAIR ", unsigned long long const*, unsigned long long)",
         "(anonymous namespace)::f(...)"},
        {"a<" PAIR " >::operator<(b<" PAIR " >)", "a<...>::operator<(b<...>)"},
        {"a<&b::operator>, " PAIR " >::operator->()", "a<...>::operator->()"},
        {"<alloc::vec::Vec<fn(u32) -> core::option::Option<u8>> as core::ops::Drop>::drop",
         "<alloc::vec::Vec<...> as core::ops::Drop>::drop"},
        {"unclosed<" PAIR, NULL}};
    for (size_t index = 0; index < PMK_LENGTH(cases); index++) {
        char *shown = short_name(cases[index][0]);
        assert_string_equal(shown, cases[index][cases[index][1] != NULL]);
        free(shown);
    }
}

TEST(what_is_no_function_has_a_row_of_its_own)
{
    begin();
    stacks_add_row(&stacks, ROW_LOST, 6);
    stacks_add_row(&stacks, ROW_ASLEEP, 5);
    stacks_add_row(&stacks, ROW_HALTED, 4);
    ADD(3, NOWHERE);
    ADD(2, UNNAMED);
    stacks_add(&stacks,
               &(stack_sample){
                   .addresses = (uint64_t[]){LEAF}, .depth = 1, .cut_short = true, .samples = 1});
    end_with_rows(BY_FUNCTION, "[lost] 6/6/0 [asleep] 5/5/0 [halted] 4/4/0 [outside the image] "
                               "3/3/0 [no symbol] 2/2/0 leaf 1/1/0 [stack cut short] 0/1/0 ");
}

TEST(tasks_and_files_make_rows)
{
    for (enum grouping by = BY_FILE; by <= BY_TASK; by++) {
        begin();
        stacks_add(&stacks, &(stack_sample){.addresses = (uint64_t[]){INLINED, MAIN},
                                            .depth = 2,
                                            .task = "motor",
                                            .samples = 7});
        ADD(2, MAIN);
        stacks_add_row(&stacks, ROW_LOST, 1);
        end_with_rows(by, by == BY_TASK ? "motor 7/7/0 [no task] 2/2/0 [lost] 1/1/0 "
                                        : "/src/twice.h 7/7/0 /src/app.c 2/9/0 [lost] 1/1/0 ");
    }
}

TEST(folded_stacks_join_the_lines_of_a_function)
{
    profile resolved;
    buffer text = {0};
    begin();
    ADD(2, WALK, MAIN);
    ADD(3, WALK + 4, MAIN + 8);
    ADD(1, INLINED, MAIN);
    profile_resolve(&resolved, &stacks);
    write_profile_folded(&resolved, &(profile_view){0}, &text);
    assert_string_equal(text.text, "main;leaf;twice 1\nmain;walk 5\n");
    buffer_free(&text);
    profile_free(&resolved);
    stacks_free(&stacks);
}

TEST(memory_follows_the_distinct_stacks)
{
    begin();
    for (uint64_t round = 0; round < 100000; round++)
        ADD(1, LEAF + round % 10, WALK, MAIN);
    assert_int_equal(stacks.tree.count, 12);
    assert_int_equal(stacks.total.samples, 100000);
    stacks_free(&stacks);
}

/* The chance that the margin holds the true share, summed over the binomial distribution. */
static double coverage(double truth, unsigned samples)
{
    share_table shares = {.all = {samples, samples, samples}};
    double held = 0;
    for (unsigned seen = 0; seen <= samples; seen++) {
        portion part = {seen, seen, seen};
        if (fabs(share_of(&shares, &part) - truth) <= share_margin(&shares, &part))
            held += exp(lgamma(samples + 1) - lgamma(seen + 1) - lgamma(samples - seen + 1) +
                        seen * log(truth) + (samples - seen) * log1p(-truth));
    }
    return held;
}

TEST(margins_hold_the_truth_about_95_times_in_100)
{
    static const double truths[] = {0.002, 0.01, 0.1, 0.3, 0.5, 0.97};
    for (size_t index = 0; index < PMK_LENGTH(truths); index++) {
        for (unsigned samples = 10; samples <= 10000; samples *= 10)
            assert_true(coverage(truths[index], samples) >= 0.95);
        assert_true(coverage(truths[index], 10000) <= 0.99);
    }
}

TEST(one_heavy_sample_gives_a_wide_margin)
{
    /* A thousand samples of one event each, and one that stands for a thousand. */
    share_table shares = {.all = {1001, 2000, 1000 + 1e6}};
    assert_true(share_margin(&shares, &(portion){1, 1000, 1e6}) > 0.3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recursive_call_counts_once_in_a_total),
        cmocka_unit_test(calls_go_to_the_function_that_holds_the_inlined_one),
        cmocka_unit_test(rows_by_caller_are_hottest_first),
        cmocka_unit_test(by_symbol_inlined_code_counts_in_the_function_that_holds_it),
        cmocka_unit_test(where_no_task_is_named_the_outermost_function_is_one),
        cmocka_unit_test(long_names_lose_their_template_arguments_and_then_their_parameters),
        cmocka_unit_test(what_is_no_function_has_a_row_of_its_own),
        cmocka_unit_test(tasks_and_files_make_rows),
        cmocka_unit_test(folded_stacks_join_the_lines_of_a_function),
        cmocka_unit_test(memory_follows_the_distinct_stacks),
        cmocka_unit_test(margins_hold_the_truth_about_95_times_in_100),
        cmocka_unit_test(one_heavy_sample_gives_a_wide_margin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
