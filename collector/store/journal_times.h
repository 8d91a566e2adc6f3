/* Moves a journal's profile from the clock of its process to Unix time. */
#ifndef PROF_STORE_JOURNAL_TIMES_H
#define PROF_STORE_JOURNAL_TIMES_H

#include "profile/profile.h"
#include "store/folder.h"

/* `offset_us` is Unix time less the journal's, and `cut_us` is where the next journal begins, or 0.
 */
void journal_place_times(struct profile *profile, const struct store_file *file, int64_t offset_us,
                         int64_t cut_us);

#endif
