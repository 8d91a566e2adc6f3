/* What `prof doctor` found: a list of checks, to which each part of this folder adds. */
#ifndef PROF_DOCTOR_CHECKUP_H
#define PROF_DOCTOR_CHECKUP_H

#include "base/array.h"
#include "base/error.h"
#include "symbols/locate.h"
#include "wire/settings.h"

enum check_level {
    CHECK_OK,
    CHECK_NOTE,    /* Worth knowing, and usual. */
    CHECK_WARNING, /* The profile would be poorer. */
    CHECK_PROBLEM  /* It would be empty. */
};

/* Its text is clean. */
struct check {
    enum check_level level;
    const char *code; /* For scripts: "static-program". */
    char *cause;
    char *next_step; /* Empty only when the level is CHECK_OK. */
};

/* Starts as all zeros. */
struct checkup {
    ARRAY(struct check) checks;
    struct settings settings; /* Filled in by doctor_check_settings(). */
    struct search search;     /* Likewise. Its shelf is owned. */
};

/* The code is borrowed, and the cause is a sentence. */
void checkup_add(struct checkup *checkup, enum check_level level, const char *code,
                 const char *cause_format, ...) __attribute__((format(printf, 4, 5)));

/* Gives the last check its next step. */
void checkup_advise(struct checkup *checkup, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds a problem, in the words that another command would fail with. */
void checkup_add_error(struct checkup *checkup, const char *code, const struct error *error);

size_t checkup_count(const struct checkup *checkup, enum check_level level);

void checkup_free(struct checkup *checkup);

#endif
