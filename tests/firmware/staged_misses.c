/* QEMU has no caches, and the library finds that out. Linked in place of its own table, this one
 * makes l1d-misses the software increment, so that a test can stage them. */
#include "catalogue/arm.h"

const pmk_portable_code pmk_arm_portable[PMK_PORTABLE_COUNT] = {
    [0] = {0x11, PMK_ANY_COUNTER}, [1] = {0x08, PMK_ANY_COUNTER}, [6] = {0x00, PMK_ANY_COUNTER}};
