/* Turns one thread's wall records into samples of waiting.
 * Clocks give how long the thread was blocked and queued; sightings only share those totals out
 * among stacks. docs/recording-format.md explains the rules. */
#ifndef PROF_RECORDING_WALL_ACCOUNT_H
#define PROF_RECORDING_WALL_ACCOUNT_H

#include "recording/label_window.h"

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
    int64_t gap_us; /* Since the look before, which may have come before the thread did. */
};

/* Starts as all zeros but for `thread` and `peers`. */
struct wall_account {
    uint32_t thread;
    struct peers peers;
    bool is_listed; /* For the owner's use. Closing keeps these three. */
    /* From its first label on, the account gives out the thread's running time too, and the CPU
     * samples count only as CPU time. */
    bool times_labels;
    int64_t running_owed_us; /* What wall records gave, less what has been given out. */
    bool is_open;
    bool is_blocked;
    bool has_kept_still; /* In one wait, from one look to the next. */
    size_t record_count;
    int64_t opened_us;
    int64_t last_us;
    struct sightings blocked;
    struct sightings queued;   /* Its sightings are CPU samples. */
    struct sighting last_wait; /* Its end is when the thread was last known to be in it. */
    struct sighting last_run;  /* The latest CPU sample. */
    struct sample credit;      /* A large amount already given out, which can be taken back. */
    ARRAY(struct stay) stays;
    bool has_fresh_stays; /* They reach to the end of the next wall record. */
};

void wall_account_add(struct wall_account *account, struct profile *profile,
                      const struct wall_record *record);

/* Time under one set of labels. It comes before the wall record that covers it. */
void wall_account_stay(struct wall_account *account, struct stay stay);

/* Gives SAMPLE_RUNNING if the caller is to count this much CPU time as wall time, and otherwise 0.
 */
uint32_t wall_account_claim_running(struct wall_account *account, int64_t cpu_us);

/* Tells where the thread ran, and so where it was when it queued for a core. */
void wall_account_ran(struct wall_account *account, struct profile *profile,
                      const struct sample *sample);

/* Gives out all that is owed, and frees the account's memory. A blocked thread is taken to have
 * stayed so until until_us. The account can be used again. */
void wall_account_close(struct wall_account *account, struct profile *profile, int64_t until_us);

/* Frees its memory, and gives out nothing. */
void wall_account_free(struct wall_account *account);

#endif
