/* Between a number and its bytes, in a file or in a target's memory or registers. */
#ifndef PMK_UTIL_BYTES_H
#define PMK_UTIL_BYTES_H

#include "util/util.h"

uint64_t number_from_bytes(const uint8_t *bytes, size_t size, bool big_endian);
void number_to_bytes(uint8_t *bytes, size_t size, bool big_endian, uint64_t value);

#endif
