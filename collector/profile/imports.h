/* What a profile knows of the files in it that other tools wrote. import/ fills it.
 * All zeros means that there are none. A set of types has bit 1 << type_id for each. */
#ifndef PROF_PROFILE_IMPORTS_H
#define PROF_PROFILE_IMPORTS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

enum { IMPORT_EVENT_KINDS = 4 };

/* Something that the reader of a report should know about a file. Whole sentences. */
struct import_note {
    const char *code;
    const char *cause;
    const char *next_step;
};

struct imports {
    size_t count;
    const char *format;       /* The first file's: "pprof". */
    const char *untimed_file; /* One that does not say when its costs fell; or NULL. */
    const char *event_names[IMPORT_EVENT_KINDS]; /* What each type of events counts; or NULL. */
    uint32_t default_type;                       /* The first file's. */
    uint32_t types;                              /* Those that some file holds. */
    uint32_t lacked_types;                       /* Those that some file does not. */
    uint32_t uncounted_types; /* Those that some file gives without a number of samples. */
    int64_t untimed_us;       /* How long the untimed files say that they ran. */
    bool lacks_duration;      /* One of them does not say. */
    ARRAY(struct import_note) notes;
};

#endif
