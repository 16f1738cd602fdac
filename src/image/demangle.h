/* The names of functions as their authors wrote them. */
#ifndef PMK_IMAGE_DEMANGLE_H
#define PMK_IMAGE_DEMANGLE_H

#include "core/text.h"

/* The symbol without what a compiler adds to its copies, such as ".constprop.0"; and demangled, if
 * it is Rust, or C++ and this machine has a C++ library. The caller frees it. */
char *source_name(const char *symbol);

/* Whether dots belong to the name, as in Zig's "fmt.format", and start no such addition. */
bool has_dotted_name(const char *symbol);

/* The addition, which may be empty. */
const char *symbol_suffix(const char *symbol);

bool is_mangled(const char *symbol);
bool is_rust(const char *symbol);

/* What it takes to demangle such a symbol, as the end of a message; null if nothing is lacking. */
const char *demangling_remedy(const char *symbol);

/* Of "int dsp::fir<4>(int*) const", the part "dsp::fir<4>". A Rust name is all name. */
pmk_text qualified_name(const char *signature);

/* A Rust name as a call would write it: of "<motor::Gain<u8> as motor::Step>::step::<f32>", the
 * path "motor::Gain::step". The caller frees it. */
char *rust_path(const char *name);

#endif
