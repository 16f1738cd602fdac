/* Copies an application to address 0 and enters it. The test sets the variables as main() begins;
 * with `hangs` set, it never gets that far. */
#include <stdint.h>

volatile uintptr_t hangs, stored, size, linked, entry;

int main(void)
{
    while (hangs)
        continue;
    for (uintptr_t at = 0; at < size; at++)
        *(volatile uint8_t *)(linked + at) = *(volatile uint8_t *)(stored + at);
    ((void (*)(void))entry)();
    return 1;
}
