/* Shares a stretch of one thread's wall time among stacks, when clocks say how much of it each set
 * of labels took. Sightings only divide the time of their own labels. Private to this folder. */
#ifndef PROF_RECORDING_LABEL_WINDOW_H
#define PROF_RECORDING_LABEL_WINDOW_H

#include "recording/stand_ins.h"

/* elapsed_us under one role's labels, somewhere between start_us and end_us. */
struct stay {
    int64_t start_us;
    int64_t end_us;
    int64_t elapsed_us;
    uint32_t role;
    bool lacks_tags; /* There were tags too, which only samples can tell. */
};

/* All of it is borrowed. */
struct label_window {
    uint32_t thread;
    struct peers peers;
    int64_t start_us;
    int64_t end_us;
    int64_t totals_us[RUN_STATES]; /* None is negative. Time beyond the stays' has no labels. */
    const struct stay *stays;
    size_t stay_count;
    const struct sightings *ran;
    const struct sightings *blocked; /* What it owes leaves out the exact sightings. */
};

void label_window_give(const struct label_window *window, struct profile *profile);

#endif
