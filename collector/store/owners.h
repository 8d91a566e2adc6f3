/* Finds one file's processes, threads, labels and waits among those of a blend. */
#ifndef PROF_STORE_OWNERS_H
#define PROF_STORE_OWNERS_H

#include "store/blend.h"

/* The blend's indices for those of the file's profile. Each is 0 for what is not selected. */
struct owners {
    struct blend *blend;
    const struct profile *source;
    uint32_t *processes;
    uint32_t *services; /* By process: the context that gives it a `service`, if it lacks one. */
    uint32_t *threads;
    uint32_t *waits;
    struct map contexts;
};

struct owners owners_start(struct blend *blend, const struct profile *source);
uint32_t owners_thread(struct owners *owners, uint32_t thread);
uint32_t owners_wait(struct owners *owners, uint32_t wait);
void owners_free(struct owners *owners);

#endif
