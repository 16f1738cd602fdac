#include "core/formula.h"

enum {
    LARGEST_POWER_OF_TEN = 99
};

typedef struct parser {
    const char *at;
    pmk_formula_input input;
    void *user;
    int error;
    int status;
    unsigned depth;
    bool divided_by_zero;
} parser;

static void read_sum(parser *state, pmk_number *sum);

static char peek(parser *state)
{
    while (*state->at == ' ')
        state->at++;
    return (char)(state->error == 0 ? *state->at : '\0');
}

static void reject(parser *state)
{
    if (state->error == 0)
        state->error = PMK_WHY(FORMULA);
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool is_letter(char letter)
{
    return (pmk_name_letter(letter) >= 'a' && pmk_name_letter(letter) <= 'z') || letter == '_';
}

static int read_exponent(parser *state)
{
    bool negative = *++state->at == '-';
    int power = 0;
    state->at += negative || *state->at == '+';
    if (!is_digit(*state->at))
        reject(state);
    for (; is_digit(*state->at) && power <= LARGEST_POWER_OF_TEN; state->at++)
        power = power * 10 + (*state->at - '0');
    if (power > LARGEST_POWER_OF_TEN)
        reject(state);
    return negative ? -power : power;
}

static void read_number(parser *state, pmk_number *value)
{
    bool fraction = false;
    bool digits = false;
    int power = 0;
    for (; is_digit(*state->at) || (*state->at == '.' && !fraction); state->at++) {
        pmk_number digit;
        if (*state->at == '.') {
            fraction = true;
            continue;
        }
        digits = true;
        power -= fraction;
        pmk_number_set(&digit, (uint64_t)(*state->at - '0'), 0);
        pmk_number_scale(value, 1);
        pmk_number_add(value, &digit);
    }
    if (!digits)
        reject(state);
    if (pmk_name_letter(*state->at) == 'e')
        power += read_exponent(state);
    pmk_number_scale(value, power);
}

static void read_event(parser *state, pmk_number *value)
{
    bool bracketed = *state->at == '[';
    pmk_text name = {state->at + bracketed, 0};
    for (char letter; (letter = name.at[name.length]) != '\0'; name.length++) {
        if (bracketed ? letter == ']'
                      : !is_letter(letter) && !is_digit(letter) && pmk_name_letter(letter) != '-')
            break;
    }
    state->at = name.at + name.length;
    if (name.length == 0 || (bracketed && *state->at != ']')) {
        reject(state);
        return;
    }
    state->at += bracketed;
    int status = state->input(state->user, name, value);
    if (status < 0)
        state->error = status;
    else if (status > state->status)
        state->status = status;
}

static void read_operand(parser *state, pmk_number *value)
{
    char first = peek(state);
    pmk_number_set(value, 0, 0);
    if (++state->depth > PMK_FORMULA_MAX_DEPTH)
        first = '\0';
    if (first == '-') {
        state->at++;
        read_operand(state, value);
        value->negative = !value->negative;
    } else if (first == '(') {
        state->at++;
        read_sum(state, value);
        if (peek(state) == ')')
            state->at++;
        else
            reject(state);
    } else if (is_digit(first) || first == '.') {
        read_number(state, value);
    } else if (is_letter(first) || first == '[') {
        read_event(state, value);
    } else {
        reject(state);
    }
    state->depth--;
}

static void read_product(parser *state, pmk_number *product)
{
    read_operand(state, product);
    for (char sign; (sign = peek(state)) == '*' || sign == '/';) {
        pmk_number operand;
        state->at++;
        read_operand(state, &operand);
        if (sign == '*')
            pmk_number_multiply(product, &operand);
        else if (operand.mantissa != 0)
            pmk_number_divide(product, &operand);
        else
            state->divided_by_zero = true;
    }
}

static void read_sum(parser *state, pmk_number *sum)
{
    read_product(state, sum);
    for (char sign; (sign = peek(state)) == '+' || sign == '-';) {
        pmk_number term;
        state->at++;
        read_product(state, &term);
        term.negative = term.negative != (sign == '-');
        pmk_number_add(sum, &term);
    }
}

int pmk_formula_evaluate(const char *formula, pmk_formula_input input, void *user,
                         pmk_number *result)
{
    parser state = {formula, input, user, 0, PMK_OK, 0, false};
    if (pmk_text_of(formula).length > PMK_FORMULA_MAX_LENGTH)
        return PMK_WHY(FORMULA);
    read_sum(&state, result);
    if (peek(&state) != '\0')
        reject(&state);
    if (state.error != 0)
        return state.error;
    return state.divided_by_zero && state.status != PMK_UNAVAILABLE ? PMK_WHY(DIVISION)
                                                                    : state.status;
}
