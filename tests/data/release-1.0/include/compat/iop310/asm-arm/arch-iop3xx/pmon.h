/* Where the kernel's own tree had the header. */
#include <asm-arm/arch-iop310/pmon.h>
