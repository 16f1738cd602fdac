/* Cores that are known by their features and common events. Their own events are raw codes, or
 * come from Arm's JSON files through --events-file. */
#include "catalogue/arm.h"

PMK_ARM_CORE(cortex_r52plus, "cortex-r52plus", "Cortex-R52+", 0x41D16, 4, ARM_PMUV3,
             pmk_armv8r_m_portable, ARM_AS_ADMITTED, NULL);
PMK_ARM_CORE(cortex_r82, "cortex-r82", "Cortex-R82", 0x41D15, 6, ARM_PMUV3, pmk_r82_portable,
             0xFFC0A07FFE3FFFFF, NULL);
PMK_ARM_CORE(cortex_a5, "cortex-a5", "Cortex-A5", 0x41C05, 2, ARM_PMUV1, pmk_a5_a8_portable,
             0x3FFFFF, NULL);
PMK_ARM_CORE(cortex_a8, "cortex-a8", "Cortex-A8", 0x41C08, 4, ARM_PMUV1, pmk_a5_a8_portable,
             0x7FFFF, NULL);
PMK_ARM_CORE(cortex_a17, "cortex-a17", "Cortex-A17", 0x41C0E, 6, ARM_PMUV2, pmk_arm_portable,
             0x3BFF0F3F, NULL);
PMK_ARM_CORE(cortex_a32, "cortex-a32", "Cortex-A32", 0x41D01, 6, ARM_PMUV3, pmk_arm_portable,
             0x67FFFFFF, NULL);
PMK_ARM_CORE(cortex_a35, "cortex-a35", "Cortex-A35", 0x41D04, 6, ARM_PMUV3, pmk_arm_portable,
             0x6FFFFFFF, NULL);
