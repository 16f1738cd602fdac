/* Cortex-M firmware whose delay routine zeroes the cycle counter. Each call of read_sensor() takes
 * over 12,000 cycles, and ends with the counter about 3,000 higher than it began. */
#include <stdint.h>

#include "firmware/known_loop.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define DEMCR REGISTER(0xE000EDFCU)
#define DWT_CTRL REGISTER(0xE0001000U)
#define CYCCNT REGISTER(0xE0001004U)

void read_sensor(void);

__attribute__((noinline)) void read_sensor(void)
{
    CYCCNT = 0;
    KNOWN_LOOP(6000);
}

int main(void)
{
    DEMCR |= 1U << 24;
    DWT_CTRL |= 1;
    for (;;) {
        CYCCNT = 0;
        KNOWN_LOOP(4500);
        read_sensor();
    }
}
