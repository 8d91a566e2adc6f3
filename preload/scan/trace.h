/*
 * Follows pointers from the roots through every block of glibc's, sampled or not, to find the few
 * that may be lost. Private to this folder. It needs two bits for every 16 bytes of heap.
 * The heap changes meanwhile, so what it finds are only suspects: see suspects.h.
 */
#ifndef PROF_SCAN_TRACE_H
#define PROF_SCAN_TRACE_H

#include "scan/marker.h"

/* Adds the blocks that were not reached to the marker's, which must be empty. False if that is not
 * all of them: memory ran short, they are too many, or much of the heap could not be listed. */
bool trace_find_suspects(struct marker *marker, bool has_other_threads);

#endif
