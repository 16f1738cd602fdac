/* About 200 million instructions of ordinary firmware: a filter, a checksum, a sort through a
 * function pointer, a parser and a tree walk. With -DTIGHT, the shortest possible loop instead. */
#include <stdint.h>

#include "boards/board.h"

#define FUNCTION __attribute__((noipa))

enum {
    SAMPLES = 64,
    TAPS = 16,
    ROUNDS = 6000
};

static int16_t samples[SAMPLES + TAPS], taps[TAPS];
static int32_t filtered[SAMPLES];
static volatile uint32_t sink;

static FUNCTION uint32_t next_random(void)
{
    static uint32_t noise;
    return (noise = noise * 1664525 + 1013904223) >> 16;
}

static FUNCTION void filter(void)
{
    for (unsigned sample = 0; sample < SAMPLES; sample++) {
        int32_t sum = 0;
        for (unsigned tap = 0; tap < TAPS; tap++)
            sum += taps[tap] * samples[sample + tap];
        filtered[sample] = sum;
    }
}

static FUNCTION uint32_t crc_byte(uint32_t crc, uint8_t byte)
{
    crc ^= byte;
    for (unsigned bit = 0; bit < 8; bit++)
        crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
    return crc;
}

static FUNCTION int is_less(const int32_t *one, const int32_t *other)
{
    return *one < *other;
}

static FUNCTION void sort(int32_t *items, unsigned count,
                          int (*precedes)(const int32_t *, const int32_t *))
{
    unsigned low = 0;
    if (count < 2)
        return;
    for (unsigned index = 0; index < count; index++) {
        if (index == count - 1 || precedes(&items[index], &items[count - 1])) {
            int32_t moved = items[index];
            items[index] = items[low];
            items[low++] = moved;
        }
    }
    sort(items, low - 1, precedes);
    sort(items + low, count - low, precedes);
}

static FUNCTION uint32_t sum_fields(const char *text)
{
    uint32_t sum = 0;
    for (uint32_t field = 0; *text != '\0'; text++) {
        if (*text >= '0' && *text <= '9') {
            field = field * 10 + (uint32_t)(*text - '0');
        } else if (*text == ',') {
            sum += field;
            field = 0;
        }
    }
    return sum;
}

static FUNCTION int32_t sum_heap(unsigned node)
{
    return node < SAMPLES ? filtered[node] + sum_heap(2 * node) + sum_heap(2 * node + 1) : 0;
}

int main(void)
{
#ifdef TIGHT
    for (unsigned left = 100000000; left > 0; left--)
        __asm__ volatile("");
    return 0;
#endif
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint32_t crc = 0;
        taps[round % TAPS] = (int16_t)(next_random() >> 8);
        for (unsigned index = 0; index < SAMPLES + TAPS; index++)
            samples[index] = (int16_t)next_random();
        filter();
        for (unsigned index = 0; index < sizeof filtered; index++)
            crc = crc_byte(crc, ((const uint8_t *)filtered)[index]);
        sort(filtered, SAMPLES, is_less);
        sink = crc + (uint32_t)sum_heap(1) +
               sum_fields("$GPGGA,123519,4807.038,N,01131.000,E,1,08,0.9,545.4,M,46.9,M,,*47");
    }
    return 0;
}
