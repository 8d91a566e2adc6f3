/* Hands the helper one piece of work at a time, for which the thread that asks must wait. */
#ifndef PROF_STREAM_REQUEST_H
#define PROF_STREAM_REQUEST_H

#include <stdbool.h>

enum request_kind { REQUEST_RUN, REQUEST_FOLLOW, REQUEST_PAUSE, REQUEST_STOP };

struct request {
    enum request_kind kind;
    long system_call; /* These two are for REQUEST_FOLLOW. */
    const long *arguments;
    void (*work)(void *); /* These two are for REQUEST_RUN. */
    void *context;
};

/* Returns once it is done and, if it made the helper exit, the helper has gone. False if there was
 * no helper. */
bool request_make(struct request request);

/* Before a helper is started. */
void request_expect_helper(void);
void request_after_fork(void);

/* For the helper: NULL if there is none. Borrowed until request_finish(). */
const struct request *request_pending(void);
void request_finish(void);
/* For a helper that is about to exit. */
void request_announce_leaving(void);

#endif
