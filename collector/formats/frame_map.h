/* --map-frames: a profile's stacks as folded lines, and what a user's filter made of them.
 * Each line that comes back stands for one of the same weight: the one in its place, or if lines
 * were dropped or moved, the one most like it.
 * So samples keep their threads and times, and the filter cannot change a number. */
#ifndef PROF_FORMATS_FRAME_MAP_H
#define PROF_FORMATS_FRAME_MAP_H

#include "analysis/query.h"
#include "profile/profile.h"

struct frame_map;

/* Covers the query's type, or every type. It borrows the profile. */
struct frame_map *frame_map_new(struct profile *profile, const struct query *query, bool all_types);
void frame_map_free(struct frame_map *map);

/* What the filter is to read. */
const struct text *frame_map_input(const struct frame_map *map);

/* Has the profile show what the filter wrote. It changes the text. */
bool frame_map_apply(struct frame_map *map, struct text *output, struct error *error);

#endif
