/* What the name of an entry in a perf map says. V8's names hold a tier, a function and its place:
 * "JS:*parse /app/main.js:12:5". Any other is a function's name as it stands. */
#ifndef PROF_SYMBOLS_JIT_NAME_H
#define PROF_SYMBOLS_JIT_NAME_H

#include "profile/code.h"

#define JIT_NAME_PATTERN_PREFIX "RegExp"

struct jit_name {
    uint32_t function;
    enum tier tier;
};

/* Whether it is V8's name for a script's code. */
bool jit_name_is_of_script(const char *name);

struct jit_name jit_name_read(struct code *code, const char *name);

#endif
