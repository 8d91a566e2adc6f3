/* Turns one thread's wall records into samples of waiting.
 * Clocks give how long the thread was blocked and queued; sightings only share those totals out
 * among stacks. docs/recording-format.md explains the rules. */
#ifndef PROF_RECORDING_WALL_ACCOUNT_H
#define PROF_RECORDING_WALL_ACCOUNT_H

#include "profile/profile.h"

/* Somewhere a thread was seen. */
struct sighting {
    uint32_t stack;
    uint32_t wait;
    int64_t weight_us;
    int64_t end_us;
    uint32_t role; /* The thread that its time goes to; 0 for the account's own. */
};

struct sightings {
    ARRAY(struct sighting) seen;
    int64_t start_us;
    int64_t owed_us; /* The time to share among them. */
};

struct wall_record {
    int64_t time_us;
    int64_t elapsed_us;
    int64_t still_us;
    int64_t cpu_us;
    int64_t queued_us;
    enum wire_thread_state state;
    uint32_t stack; /* With its label. These two are for the blocked, moved and hidden states. */
    uint32_t wait;
    uint32_t role;
};

/* Starts as all zeros but for `thread`. */
struct wall_account {
    uint32_t thread;
    bool is_listed; /* For the owner's use. Closing keeps it. */
    bool is_open;
    bool is_blocked;
    int64_t last_us;
    struct sightings blocked;
    struct sightings queued;   /* Its sightings are CPU samples. */
    struct sighting last_wait; /* Its end is when the thread was last known to be in it. */
    struct sighting last_run;  /* The latest CPU sample. */
    struct sample credit;      /* A large amount already given out, which can be taken back. */
};

void wall_account_add(struct wall_account *account, struct profile *profile,
                      const struct wall_record *record);

/* Tells where the thread ran, and so where it was when it queued for a core. */
void wall_account_ran(struct wall_account *account, struct profile *profile,
                      const struct sample *sample);

/* Gives out all that is owed, and frees the account's memory. A blocked thread is taken to have
 * stayed so until until_us. The account can be used again. */
void wall_account_close(struct wall_account *account, struct profile *profile, int64_t until_us);

#endif
