/* Spells out stacks for the writers of other tools' formats, and numbers the functions and places
 * that they use, from 0 in the order met. It borrows the profile, whose symbols are resolved. */
#ifndef PROF_FORMATS_CATALOGUE_H
#define PROF_FORMATS_CATALOGUE_H

#include "analysis/query.h"
#include "base/id_map.h"
#include "profile/profile.h"

/* One frame at one address. Each inlined call has a place of its own. */
struct place {
    uint32_t function; /* An index into the catalogue's. */
    /* In the function's own file, which is all that most formats can name. A line of another file
     * gives way to that of the declaration. */
    uint32_t line;
    uint32_t module;  /* The profile's index; may be 0. */
    uint64_t address; /* May be 0. */
};

/* Set the first three, and leave the rest zero. */
struct catalogue {
    const struct profile *profile;
    enum grouping group_by;
    size_t max_depth; /* Deeper stacks lose outer frames to "[truncated]". 0 for no limit. */
    ARRAY(struct function) functions;
    ARRAY(struct place) places;
    ARRAY(uint32_t) path; /* The places of the stack last traced, leaf first. Never empty. */
    /* The rest is private. */
    struct id_map function_numbers;
    struct id_map first_places; /* By location. */
    struct id_map group_places; /* By process or thread. */
    struct map label_places;
    struct names labels;
};

/* Fills `path`, which ends with the thread's group if there is a grouping. */
void catalogue_trace(struct catalogue *catalogue, uint32_t thread, uint32_t stack);

/* Fills `path` with only the stack's innermost location, if it has one, under "[truncated]". */
void catalogue_trace_leaf(struct catalogue *catalogue, uint32_t stack);

/* The same for any two threads that get the same root frame. */
uint32_t catalogue_group(const struct catalogue *catalogue, uint32_t thread);

/* The function at a position in `path`. */
static inline uint32_t catalogue_function_at(const struct catalogue *catalogue, size_t position)
{
    return catalogue->places.items[catalogue->path.items[position]].function;
}

void catalogue_free(struct catalogue *catalogue);

#endif
