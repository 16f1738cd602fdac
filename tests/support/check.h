/* cmocka with the headers that it needs first, and assertions on counts. */
#ifndef TESTS_UNIT_CHECK_H
#define TESTS_UNIT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/reason.h"

/* Defines a test that needs no fixture. */
#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_code(actual, expected)                                                              \
    assert_string_equal(pmk_strerror(actual), pmk_strerror(expected))

#define assert_ok(count, expected)                                                                 \
    do {                                                                                           \
        pmk_count seen_ = (count);                                                                 \
        assert_code(seen_.reason, 0);                                                              \
        assert_int_equal(seen_.status, PMK_OK);                                                    \
        assert_int_equal(seen_.value, (expected));                                                 \
    } while (0)

/* assert_not_ok(count, PMK_SUSPECT, STATE_LOST) */
#define assert_not_ok(count, expected, why)                                                        \
    do {                                                                                           \
        pmk_count seen_ = (count);                                                                 \
        assert_code(seen_.reason, PMK_WHY(why));                                                   \
        assert_int_equal(seen_.status, (expected));                                                \
    } while (0)

#endif
