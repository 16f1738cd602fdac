/* The names of functions as their authors wrote them. */
#ifndef PMK_IMAGE_DEMANGLE_H
#define PMK_IMAGE_DEMANGLE_H

#include "core/text.h"

/* The symbol without what a compiler adds to its copies, such as ".constprop.0"; and demangled, if
 * it is Rust, or C++ and this machine has a C++ library. The caller frees it. */
char *source_name(const char *symbol);

/* The addition, which may be empty. Other dots belong to the name, as in Zig's "fmt.format". */
const char *symbol_suffix(const char *symbol);

bool is_mangled(const char *symbol);
bool is_rust(const char *symbol);

/* What it takes to demangle such a symbol, as the end of a message; null if nothing is lacking. */
const char *demangling_remedy(const char *symbol);

/* Of "int dsp::fir<4>(int*) const", the part "dsp::fir<4>". A Rust name is all name. */
pmk_text qualified_name(const char *signature);

/* A name as a call would write it: of "<motor::Gain<u8> as motor::Step>::step::<f32>", the path
 * "motor::Gain::step"; and of C++'s "(anonymous namespace)::Fir<4>::name[abi:cxx11]", "Fir::name".
 * The caller frees it. */
char *plain_path(const char *name);

#endif
