/* Sends each finished interval of the store to Pyroscope.
 * It is a thread with a reader of its own, so a slow server never holds up intake. */
#ifndef PROF_SERVE_PUSH_H
#define PROF_SERVE_PUSH_H

#include "base/error.h"
#include "serve/push_settings.h"

struct pusher;

/* Why a profile was never accepted. */
enum push_loss {
    PUSH_LOSS_REFUSED,
    PUSH_LOSS_ATTEMPTS,
    PUSH_LOSS_BACKLOG,
    PUSH_LOSS_AGE,
    PUSH_LOSS_SHUTDOWN,
    PUSH_LOSSES
};

/* Of profiles, since the start. */
struct push_counts {
    size_t accepted;
    size_t lost[PUSH_LOSSES];
    size_t coarsened;
    size_t unlabelled;
    size_t skipped_intervals; /* They could not be read, or not in time. */
};

/* Called on the pusher's thread, at most once a minute while things go wrong. `trouble` is NULL
 * when requests are accepted. */
typedef void push_listener(const struct error *trouble, const struct push_counts *counts);

/* Checks the settings, all of whose numbers must be set, and starts nothing. NULL on failure. */
struct pusher *pusher_new(const struct push_settings *settings, push_listener *listener,
                          struct error *error);

/* Pushes what the store gains from now on. */
bool pusher_start(struct pusher *pusher, const char *store_folder, struct error *error);

/* Call it once intake has stored its last. It gives what is left a few seconds to be sent. False
 * if it was not running. */
bool pusher_stop(struct pusher *pusher, struct push_counts *counts);

void pusher_free(struct pusher *pusher);

#endif
