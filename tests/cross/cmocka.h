/* The part of cmocka that the core's tests use, for targets that it is not packaged for. */
#ifndef TESTS_CROSS_CMOCKA_H
#define TESTS_CROSS_CMOCKA_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
};

static inline void require(int holds, const char *file, int line)
{
    if (!holds) {
        printf("failed at %s:%d\n", file, line);
        exit(1);
    }
}

static inline int run_all(const struct CMUnitTest *tests, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        tests[index].run(NULL);
        printf("passed %s\n", tests[index].name);
    }
    return 0;
}

static inline int is_within(uint64_t value, uint64_t lowest, uint64_t highest)
{
    return value >= lowest && value <= highest;
}

#define cmocka_unit_test(function) ((struct CMUnitTest){#function, function})
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
    run_all(tests, sizeof(tests) / sizeof *(tests))
#define assert_true(condition) require(!!(condition), __FILE__, __LINE__)
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_ptr_equal(one, other) assert_true((one) == (other))
#define assert_int_equal(one, other) assert_true((uint64_t)(one) == (uint64_t)(other))
#define assert_string_equal(one, other) assert_true(strcmp(one, other) == 0)
#define assert_in_range(value, lowest, highest) assert_true(is_within(value, lowest, highest))

#endif
