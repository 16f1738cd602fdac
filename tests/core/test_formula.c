/* Formulas and their integer arithmetic, held against the compiler's floating point. */
#include <math.h>
#include <string.h>

#include "core/formula.h"
#include "support/check.h"

static int input(void *user, pmk_text name, pmk_number *value)
{
    const uint64_t *operands = user;
    if (name.length == 1 && name.at[0] >= 'a' && name.at[0] <= 'c') {
        pmk_number_set(value, operands[name.at[0] - 'a'], 0);
        return PMK_OK;
    }
    pmk_number_set(value, 8, 0);
    if (pmk_same_name(name, "gone"))
        return PMK_UNAVAILABLE;
    if (pmk_same_name(name, "a-b") || pmk_same_name(name, "u/x=1,y=2/"))
        return PMK_SUSPECT;
    return PMK_WHY(NO_INPUT);
}

static uint64_t operands[3] = {20, 5, 0};

static int evaluate(const char *formula, double *value)
{
    pmk_number result = {0};
    int status = pmk_formula_evaluate(formula, input, operands, &result);
    *value = ldexp((double)result.mantissa, result.exponent) * (result.negative ? -1 : 1);
    return status;
}

static void assert_gives(const char *formula, double expected, int status)
{
    double value;
    assert_int_equal(evaluate(formula, &value), status);
    assert_true(fabs(value - expected) <= 1e-14 * fabs(expected));
}

TEST(operators_bind_as_in_arithmetic)
{
    assert_gives("a - b - 1", 14, PMK_OK);
    assert_gives("a/b/2", 2, PMK_OK);
    assert_gives("1 + a * b", 101, PMK_OK);
    assert_gives("-(b - a) * -2", -30, PMK_OK);
    assert_gives("a - a", 0, PMK_OK);
    assert_gives("c - 0.25 + c * a", -0.25, PMK_OK);
    assert_gives("1.5e3 + .5 + 25E-2", 1500.75, PMK_OK);
}

TEST(a_hyphen_is_part_of_a_name_and_the_worst_status_wins)
{
    assert_gives("a-b", 8, PMK_SUSPECT);
    assert_gives("a / [u/x=1,y=2/]", 2.5, PMK_SUSPECT);
    double value;
    assert_int_equal(evaluate("gone / c", &value), PMK_UNAVAILABLE);
}

TEST(each_fault_has_its_code)
{
    static const char *const broken[] = {"",   "a +", "(a",  "a)", "a b",   "[a",
                                         "[]", "1e",  "a^2", ".",  "1e100", "2a"};
    char deep[2 * PMK_FORMULA_MAX_LENGTH] = {0};
    double value;
    for (size_t index = 0; index < PMK_LENGTH(broken); index++)
        assert_code(evaluate(broken[index], &value), PMK_WHY(FORMULA));
    assert_code(evaluate("a / c", &value), PMK_WHY(DIVISION));
    assert_code(evaluate("a / nosuch", &value), PMK_WHY(NO_INPUT));
    memset(deep, '-', PMK_FORMULA_MAX_DEPTH);
    deep[PMK_FORMULA_MAX_DEPTH] = '1';
    assert_code(evaluate(deep, &value), PMK_WHY(FORMULA));
    assert_int_equal(evaluate(deep + 1, &value), PMK_OK);
    memset(deep, '1', sizeof deep - 1);
    assert_code(evaluate(deep, &value), PMK_WHY(FORMULA));
}

TEST(counts_of_any_size_keep_their_precision)
{
    uint64_t random = 1;
    for (int trial = 0; trial < 5000; trial++) {
        for (int index = 0; index < 3; index++) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            operands[index] = (random >> (random >> 20) % 64) | 1;
        }
        double a = (double)operands[0];
        double b = (double)operands[1];
        assert_gives("a * b / c + a", a * b / (double)operands[2] + a, PMK_OK);
        assert_gives("a - b",
                     operands[0] >= operands[1] ? (double)(operands[0] - operands[1])
                                                : -(double)(operands[1] - operands[0]),
                     PMK_OK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_bind_as_in_arithmetic),
        cmocka_unit_test(a_hyphen_is_part_of_a_name_and_the_worst_status_wins),
        cmocka_unit_test(each_fault_has_its_code),
        cmocka_unit_test(counts_of_any_size_keep_their_precision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
