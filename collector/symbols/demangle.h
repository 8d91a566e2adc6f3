/* A symbol as its author wrote it: demangled, and without its version, its argument list or the
 * suffix of a compiler's copy. */
#ifndef PROF_SYMBOLS_DEMANGLE_H
#define PROF_SYMBOLS_DEMANGLE_H

/* The caller frees the name. */
char *demangle(const char *symbol);

/* What that leaves out of a C++ name, and overloads differ in: "(int) const". Empty for any other
 * name. The caller frees it. */
char *demangle_arguments(const char *symbol);

#endif
