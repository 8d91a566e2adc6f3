/* Gives stacks to threads that were too brief for any sample to meet them.
 * Threads are *peers* if they start in the same function of the same program, as the main threads
 * of a build's compilers do. One that was sampled lends its first stack to those that were not. */
#ifndef PROF_RECORDING_CPU_PEERS_H
#define PROF_RECORDING_CPU_PEERS_H

#include "profile/profile.h"

struct peer_key {
    const char *program; /* Interned. */
    uint32_t module;
    uint64_t address;
    bool is_forked;
};

/* A brief thread's first sample. */
struct loan {
    uint32_t stack;
    uint32_t context;
    int64_t nominal_us; /* What all of the thread's samples stand for. */
    int64_t clock_us;   /* What the thread used. */
};

struct peer_group;

/* Starts as all zeros. */
struct cpu_peers {
    ARRAY(struct peer_group) groups;
    struct map by_key;
};

void cpu_peers_lend(struct cpu_peers *peers, struct profile *profile, struct peer_key key,
                    struct loan loan);

/* The sample has all but its stack. Without enough peers, it ends as unsampled. */
void cpu_peers_borrow(struct cpu_peers *peers, struct profile *profile, struct peer_key key,
                      const struct sample *sample);

/* Gives out all the time that still awaits a stack. */
void cpu_peers_settle(struct cpu_peers *peers, struct profile *profile);

void cpu_peers_free(struct cpu_peers *peers);

#endif
