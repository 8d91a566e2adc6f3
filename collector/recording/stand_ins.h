/* Stacks for wall time that a clock measured and no sample met, such as a brief thread's waits.
 * They are borrowed from *peers*: threads that start in the same function of the same program,
 * inside the same spans and with tags of the same keys. Private to this folder. */
#ifndef PROF_RECORDING_STAND_INS_H
#define PROF_RECORDING_STAND_INS_H

#include "recording/sighting.h"

struct stand_in_group;
struct borrower;

/* Starts as all zeros. */
struct stand_ins {
    struct map index;
    ARRAY(struct stand_in_group) groups;
    ARRAY(struct borrower) borrowers; /* Oldest first. Their peers have been seen too seldom. */
};

/* Where one thread finds its peers. */
struct peers {
    struct stand_ins *stand_ins; /* Borrowed. */
    uint64_t kind;               /* A hash of how the thread was started. */
};

/* The number of the group that one of the thread's roles belongs to. */
uint32_t stand_ins_group(struct peers peers, const struct profile *profile, uint32_t role);

/* Offers a sighting to a group. Its role must be filled in. */
void stand_ins_lend(struct stand_ins *stand_ins, uint32_t group, struct sighting sighting);

/* The group's time in each state, which the caller keeps up. Borrowed until a group is added. */
double *stand_ins_habit(struct stand_ins *stand_ins, uint32_t group);

/* Gives the sample a stack and a variance, and adds it to the profile, now or later. */
void stand_ins_borrow(struct stand_ins *stand_ins, struct profile *profile, uint32_t group,
                      enum run_state state, struct sample sample);

/* Adds the samples that are still held back. */
void stand_ins_settle(struct stand_ins *stand_ins, struct profile *profile);

void stand_ins_free(struct stand_ins *stand_ins);

#endif
