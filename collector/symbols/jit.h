/* Names generated code from perf maps, for symbols.c. */
#ifndef PROF_SYMBOLS_JIT_H
#define PROF_SYMBOLS_JIT_H

#include "symbols/roots.h"

struct jit;

/* Borrows both. */
struct jit *jit_new(struct profile *profile, struct roots *roots);
void jit_free(struct jit *jit);

/* From now on, a map that a shim asked for is removed when its process ends, or by jit_free(). */
void jit_own_maps(struct jit *jit);

/* Names what has turned up since the last call. A runtime gives freed addresses to other functions,
 * so the sooner after a sample, the surer the name. It does nothing if it ran a moment ago. */
void jit_follow(struct jit *jit);

/* Gives every location of generated code a frame, which may be LABEL_UNKNOWN until a later call. */
void jit_resolve(struct jit *jit);

#endif
