/* One reason to doubt an answer, and what to do about it. All zeros is none. */
#ifndef PROF_COVERAGE_WARNING_H
#define PROF_COVERAGE_WARNING_H

#include "profile/types.h"

#include <stdint.h>

/* Sets of types that a warning can bear on. */
enum {
    ON_CPU = 1 << TYPE_CPU,
    ON_WAITS = 1 << TYPE_WALL | 1 << TYPE_OFFCPU,
    ON_RUNNING = 1 << TYPE_CPU | 1 << TYPE_WALL,
    ON_ALLOCATED = 1 << TYPE_ALLOC | 1 << TYPE_ALLOC_COUNT | 1 << TYPE_SHORT_LIVED,
    ON_LIVE =
        1 << TYPE_LIVE | 1 << TYPE_LIVE_COUNT | 1 << TYPE_PEAK | 1 << TYPE_LOST | 1 << TYPE_GROWING,
    ON_MAPPED = 1 << TYPE_MAPPED | 1 << TYPE_GROWING,
    ON_VERDICTS = 1 << TYPE_LOST | 1 << TYPE_GROWING,
    ON_HEAP = ON_ALLOCATED | ON_LIVE,
    ON_ALL = (1 << TYPE_COUNT) - 1
};

struct warning {
    const char *code; /* For scripts: "few-samples". */
    char *cause;      /* Whole sentences, both. */
    char *next_step;
    uint32_t types; /* Bit 1 << type_id for each type that it bears on. */
};

/* Takes the cause, which was allocated, and copies the next step. */
struct warning warning_make(const char *code, uint32_t types, char *cause, const char *next_step);
void warning_free(struct warning *warning);

struct warning warning_copy(const struct warning *warning);

/* Copies both, and bears on no type yet. */
struct warning warning_because(const char *code, const char *cause, const char *next_step);

#endif
