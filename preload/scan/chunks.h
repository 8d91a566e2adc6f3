/*
 * Lists the blocks in glibc's heaps, sampled or not, by stepping from one chunk's header to the
 * next. Private to this folder. No lock is taken, so the list is only nearly right for any moment.
 */
#ifndef PROF_SCAN_CHUNKS_H
#define PROF_SCAN_CHUNKS_H

#include "scan/marker.h"

enum { CHUNK_GRANULE_BYTES = 16 };

/* `range` is the usable part of a chunk that is in use or, unless `is_chunk`, a stretch in which
 * the headers made no sense. */
typedef void chunk_visitor(struct address_range range, bool is_chunk, void *context);

/* Visits, in order of address, all of the marker's heap regions that is not known to be free.
 * A walk that loses its way takes up again at the next of the samples. */
void chunks_walk(struct marker *marker, const struct blocks *samples, chunk_visitor *visit,
                 void *context);

/* Whether glibc mapped the block by itself, as it does a large one. */
bool chunks_has_own_mapping(struct marker *marker, uintptr_t address);

/* Whether the block starts with a link of a thread's cache or a fast bin. Headers show such chunks
 * as in use. */
bool chunks_looks_cached(struct marker *marker, uintptr_t address);

#endif
