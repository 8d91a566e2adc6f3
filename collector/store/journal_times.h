/* Moves a journal's profile from the clock of its process to Unix time. */
#ifndef PROF_STORE_JOURNAL_TIMES_H
#define PROF_STORE_JOURNAL_TIMES_H

#include "profile/profile.h"
#include "store/folder.h"

/* What the server wrote at a journal's start and end. */
struct journal_ends {
    int64_t clock_offset_us; /* Unix time less the journal's. */
    int64_t cut_us;          /* Where the next journal begins, or 0. */
    enum hole_cause before;  /* Why no journal leads up to it, if none does. */
    enum hole_cause stop;    /* Why it was closed with no cut, if the server could say. */
};

void journal_place_times(struct profile *profile, const struct store_file *file,
                         const struct journal_ends *ends);

#endif
