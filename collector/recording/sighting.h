/* Where a thread was seen, by a look or by a CPU sample. Private to this folder. */
#ifndef PROF_RECORDING_SIGHTING_H
#define PROF_RECORDING_SIGHTING_H

#include "profile/profile.h"

/* Clocks divide a thread's wall time into these. */
enum run_state { STATE_RUNNING, STATE_QUEUED, STATE_BLOCKED, RUN_STATES };

struct sighting {
    uint32_t stack; /* A wait's ends in its "[wait: ...]" label. */
    uint32_t wait;
    int64_t weight_us;
    int64_t end_us;
    uint32_t role; /* The thread that its time goes to; 0 for the account's own. */
    bool is_exact; /* The thread provably stayed there for weight_us. */
};

struct sightings {
    ARRAY(struct sighting) seen;
    int64_t start_us;
    int64_t owed_us; /* The time to share among them. */
};

#endif
