#include "util/bytes.h"

uint64_t number_from_bytes(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t value = 0;
    for (size_t index = 0; index < size; index++)
        value = value << 8 | bytes[big_endian ? index : size - 1 - index];
    return value;
}

void number_to_bytes(uint8_t *bytes, size_t size, bool big_endian, uint64_t value)
{
    for (size_t index = 0; index < size; index++, value >>= 8)
        bytes[big_endian ? size - 1 - index : index] = (uint8_t)value;
}
