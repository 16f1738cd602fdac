/* The openocd target's way to a PC sample register. */
#ifndef PMK_TARGETS_OPENOCD_PC_SAMPLING_H
#define PMK_TARGETS_OPENOCD_PC_SAMPLING_H

#include "targets/pc_sampling.h"

extern const pc_sampling ocd_pc_sampling;

#endif
