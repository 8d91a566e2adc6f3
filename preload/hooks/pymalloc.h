/*
 * Samples CPython's allocator for small objects, which takes its memory in arenas and passes no
 * hook. A block that is due for sampling is taken from malloc instead, where the usual hook records
 * it. pymalloc gives any block outside its arenas back to free, so freeing needs no hook here, and
 * a scan meets only ordinary blocks.
 */
#ifndef PROF_HOOKS_PYMALLOC_H
#define PROF_HOOKS_PYMALLOC_H

#include "hooks/image.h"

/* For start-up, with the image that holds the interpreter. */
void pymalloc_watch(const struct image *interpreter);

#endif
