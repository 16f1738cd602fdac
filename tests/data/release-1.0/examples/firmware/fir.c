/* Firmware that knows nothing of pmukit: it filters one block of samples after another, for ever.
 *
 *   pmukit stat --target gdb:127.0.0.1:1234 --elf fir.elf --function fir --calls 20 -e instructions
 */
#include <stdint.h>

enum {
    TAPS = 16,
    BLOCK = 32,
    LIMIT = 12000
};

static const int16_t coefficients[TAPS] = {-120, -210, 0,    910,  2540, 4620, 6480, 7560,
                                           7560, 6480, 4620, 2540, 910,  0,    -210, -120};

int16_t input[BLOCK + TAPS];
int16_t output[BLOCK];
unsigned clipped;

void fir(void);

/* Inlined, it would have no entry to stop at. */
__attribute__((noinline)) void fir(void)
{
    for (unsigned sample = 0; sample < BLOCK; sample++) {
        int32_t sum = 0;
        for (unsigned tap = 0; tap < TAPS; tap++)
            sum += coefficients[tap] * input[sample + tap];
        sum /= 32768;
        /* Loud blocks take longer, which the lowest and highest counts show. */
        if (sum > LIMIT || sum < -LIMIT) {
            sum = sum > 0 ? LIMIT : -LIMIT;
            clipped++;
        }
        output[sample] = (int16_t)sum;
    }
}

int main(void)
{
    for (uint32_t noise = 1;;) {
        for (unsigned sample = 0; sample < BLOCK + TAPS; sample++) {
            noise = noise * 1664525 + 1013904223;
            input[sample] = (int16_t)((int32_t)(noise >> 16) - 32768);
        }
        fir();
    }
}
