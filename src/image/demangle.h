/* The names of functions as their authors wrote them. */
#ifndef PMK_IMAGE_DEMANGLE_H
#define PMK_IMAGE_DEMANGLE_H

#include "core/text.h"

/* The symbol without what a compiler adds to its copies, such as ".constprop.0"; and demangled, if
 * it is C++ and this machine has a C++ library. The caller frees it. */
char *source_name(const char *symbol);

bool can_demangle(void);

/* Of "int dsp::fir<4>(int*) const", the part "dsp::fir<4>". */
pmk_text qualified_name(const char *signature);

#endif
