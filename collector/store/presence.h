/* The time for which each process was connected and being written, and the holes that it leaves.
 * Slices keep the presences. Only a query makes holes of them, since only it has all their files.
 */
#ifndef PROF_STORE_PRESENCE_H
#define PROF_STORE_PRESENCE_H

#include "store/owners.h"

/* Gives the blend the selected part of one file's holes, presences and footprints. */
void presence_add_file(const struct owners *owners);

/* Sorts a profile's presences by process and time, and joins those that follow on each other. */
void presence_join(struct profile *profile);

/* Adds a hole wherever a process ran between from_us and to_us and was not present. The selection
 * bounds the holes between two presences, and from_us and to_us those before and after them all. */
void presence_find_holes(struct profile *profile, const struct store_selection *selection,
                         int64_t from_us, int64_t to_us);

#endif
