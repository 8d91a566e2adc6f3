/* A symbol as its author wrote it: demangled, and without its version, its argument list or the
 * suffix of a compiler's copy. */
#ifndef PROF_SYMBOLS_DEMANGLE_H
#define PROF_SYMBOLS_DEMANGLE_H

/* The caller frees the name. */
char *demangle(const char *symbol);

#endif
