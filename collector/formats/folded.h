/* Folded stacks: names from the root, joined by semicolons, then a space and a whole weight. */
#ifndef PROF_FORMATS_FOLDED_H
#define PROF_FORMATS_FOLDED_H

#include "formats/format.h"

/* Adds a name as a folded line can hold it. */
void folded_add_name(struct text *line, const char *name);

/* Steps through a fold's stacks. Fill in the fold, and leave the rest zero. */
struct folded_walk {
    const struct fold *fold;
    uint32_t node;
    struct text line; /* The node's stack. */
    size_t depth;
    ARRAY(size_t) lengths; /* Of the line, by depth. */
};

/* After the last node it frees the walk, and gives false. */
bool folded_walk_next(struct folded_walk *walk);

bool folded_write(FILE *out, const struct report *report, struct error *error);

#endif
