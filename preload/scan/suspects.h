/*
 * Judges sampled blocks by tracing through all of glibc's. Private to this folder.
 *
 * A trace of a heap that is changing misses live blocks, so it only names suspects. They take the
 * place of the marker's blocks, and the usual passes then clear each that anything else points to.
 * Suspects that hang together are a family, and are cleared together: a queue is used up from its
 * head faster than its links can be followed, but its head is always somewhere in the family.
 */
#ifndef PROF_SCAN_SUSPECTS_H
#define PROF_SCAN_SUSPECTS_H

#include "scan/marker.h"

/* Sets the marker's blocks aside as its samples, and gives it the suspects. False if some lost
 * blocks may not be among them. Either way, suspects_close() must follow. */
bool suspects_open(struct marker *marker, bool has_other_threads);

/* Ends a pass, by reading every block that is no suspect. */
void suspects_end_pass(struct marker *marker, bool has_other_threads);

/* How many of the samples are still suspects. */
size_t suspects_count_samples(struct marker *marker);

/* Gives the marker its samples back, with their marks. Of each lost family's, the first is the
 * head, and the rest hang from it. */
void suspects_close(struct marker *marker);

#endif
