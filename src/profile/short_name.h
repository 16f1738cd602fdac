/* Names of C++ and Rust functions, cut down for people. */
#ifndef PMK_PROFILE_SHORT_NAME_H
#define PMK_PROFILE_SHORT_NAME_H

/* A long name loses its template arguments, and if it is still long its parameters, as in
 * "std::map<...>::find(...)". The caller frees it. */
char *short_name(const char *name);

#endif
