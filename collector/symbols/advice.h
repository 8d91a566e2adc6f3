/* What to do about a binary that lacks names or lines, for reports and for `prof doctor`. */
#ifndef PROF_SYMBOLS_ADVICE_H
#define PROF_SYMBOLS_ADVICE_H

#include "profile/code.h"

#define ADVICE_FIND_DEBUG_FILE                                                                     \
    "Install its -dbgsym or -debuginfo package, set DEBUGINFOD_URLS, or use --symbols DIR."
#define ADVICE_CONVERT_ZSTD                                                                        \
    "Use elfutils 0.189 or later, or run `objcopy --compress-debug-sections=zlib` on the file."

enum advice {
    ADVICE_NONE,
    ADVICE_MISSING,
    ADVICE_REPLACED,
    ADVICE_STRIPPED,
    ADVICE_STRIPPED_ELSEWHERE,
    ADVICE_NO_LINES,
    ADVICE_LINES_ELSEWHERE,
    ADVICE_ZSTD,
    ADVICE_LACKS_SHARED,
    ADVICE_LACKS_OBJECTS,
    ADVICE_IN_PACKAGE,
    ADVICE_COUNT
};

struct advice_words {
    const char *code;
    const char *cause; /* The binaries' names follow. */
    const char *next_step;
};

extern const struct advice_words advice_table[ADVICE_COUNT];

enum advice advice_for(const char *path, enum module_symbols symbols, enum debug_obstacle obstacle);

#endif
