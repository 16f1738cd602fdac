#include "core/number.h"

#define TOP_BIT ((uint64_t)1 << 63)

static void normalise(pmk_number *number, uint64_t mantissa, int exponent)
{
    for (; mantissa != 0 && mantissa < TOP_BIT; mantissa <<= 1)
        exponent--;
    number->mantissa = mantissa;
    number->exponent = mantissa != 0 ? exponent : 0;
}

void pmk_number_set(pmk_number *number, uint64_t value, int exponent)
{
    normalise(number, value, exponent);
    number->negative = false;
}

void pmk_number_add(pmk_number *sum, const pmk_number *term)
{
    bool term_is_larger =
        sum->mantissa == 0 ||
        (term->mantissa != 0 && (term->exponent != sum->exponent ? term->exponent > sum->exponent
                                                                 : term->mantissa > sum->mantissa));
    const pmk_number *large = term_is_larger ? term : sum;
    const pmk_number *small = term_is_larger ? sum : term;
    int exponent = large->exponent;
    int gap = exponent - small->exponent;
    uint64_t aligned = small->mantissa != 0 && gap < 64 ? small->mantissa >> gap : 0;
    uint64_t mantissa = large->mantissa;
    if (large->negative != small->negative) {
        mantissa -= aligned;
    } else if ((mantissa += aligned) < aligned) {
        mantissa = mantissa >> 1 | TOP_BIT;
        exponent++;
    }
    sum->negative = large->negative;
    normalise(sum, mantissa, exponent);
}

void pmk_number_multiply(pmk_number *product, const pmk_number *factor)
{
    uint64_t left_high = product->mantissa >> 32;
    uint64_t left_low = (uint32_t)product->mantissa;
    uint64_t right_high = factor->mantissa >> 32;
    uint64_t right_low = (uint32_t)factor->mantissa;
    uint64_t middle = left_high * right_low + (left_low * right_low >> 32);
    uint64_t other_middle = left_low * right_high + (uint32_t)middle;
    uint64_t top = left_high * right_high + (middle >> 32) + (other_middle >> 32);
    int exponent = product->exponent + factor->exponent + 64;
    if (top < TOP_BIT) {
        top = top << 1 | (other_middle >> 31 & 1);
        exponent--;
    }
    product->negative = product->negative != factor->negative;
    normalise(product, top, exponent);
}

void pmk_number_divide(pmk_number *quotient, const pmk_number *divisor)
{
    uint64_t rest = quotient->mantissa;
    uint64_t bits = 0;
    int exponent = quotient->exponent - divisor->exponent + 1;
    bool carry = false;
    for (; quotient->mantissa != 0 && bits < TOP_BIT; exponent--) {
        bits <<= 1;
        if (carry || rest >= divisor->mantissa) {
            rest -= divisor->mantissa;
            bits |= 1;
        }
        carry = rest >= TOP_BIT;
        rest <<= 1;
    }
    quotient->negative = quotient->negative != divisor->negative;
    normalise(quotient, bits, exponent);
}

void pmk_number_scale(pmk_number *number, int power_of_ten)
{
    pmk_number ten;
    pmk_number_set(&ten, 10, 0);
    for (; power_of_ten > 0; power_of_ten--)
        pmk_number_multiply(number, &ten);
    for (; power_of_ten < 0; power_of_ten++)
        pmk_number_divide(number, &ten);
}

bool pmk_number_round(const pmk_number *number, int64_t *value)
{
    uint64_t size = 0;
    if (number->mantissa != 0 && number->exponent >= 0)
        return false;
    if (number->mantissa != 0 && number->exponent >= -64) {
        uint64_t halves = number->mantissa >> (-number->exponent - 1);
        size = (halves >> 1) + (halves & 1);
    }
    if (size >= TOP_BIT)
        return false;
    *value = number->negative ? -(int64_t)size : (int64_t)size;
    return true;
}
