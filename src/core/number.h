/* Real numbers made of integers, for metrics in images that have no floating point. */
#ifndef PMK_CORE_NUMBER_H
#define PMK_CORE_NUMBER_H

#include "port/port.h"

/* mantissa * 2^exponent. The mantissa's top bit is set, unless the number is 0. */
typedef struct pmk_number {
    uint64_t mantissa;
    int exponent;
    bool negative;
} pmk_number;

void pmk_number_set(pmk_number *number, uint64_t value, int exponent);

/* Each leaves the result in its first argument. The divisor must not be 0. */
void pmk_number_add(pmk_number *sum, const pmk_number *term);
void pmk_number_multiply(pmk_number *product, const pmk_number *factor);
void pmk_number_divide(pmk_number *quotient, const pmk_number *divisor);
void pmk_number_scale(pmk_number *number, int power_of_ten);

/* Rounds to the nearest integer; false if that does not fit. */
bool pmk_number_round(const pmk_number *number, int64_t *value);

#endif
