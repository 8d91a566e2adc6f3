/* Why a thread was off its core. */
#ifndef PROF_PROFILE_WAIT_H
#define PROF_PROFILE_WAIT_H

#include "wire/wire.h"

#include <stdbool.h>
#include <string.h>

/* The actions that other code looks for. */
#define WAIT_LOCK "lock"
#define WAIT_CHILD "child"
#define WAIT_SIGNAL "signal"
#define WAIT_ACCEPT "accept"
#define WAIT_SLEEP "sleep"
#define WAIT_POLL "poll"
#define WAIT_CPU "cpu"
#define WAIT_UNKNOWN "unknown"
#define WAIT_HIDDEN "unknown, hidden by the kernel"

struct wait {
    const char *action; /* "sleep", "lock", "read", "cpu". */
    const char *object; /* A path or a socket's peer; may be empty. */
    enum wire_object_kind object_kind;
    uint32_t lock;   /* The location of a global lock. */
    uint32_t holder; /* The thread that held the lock. */
    uint32_t label;  /* The location of its "[wait: ...]" frame. */
};

/* "pipe", "socket"; empty for a kind that has no name. */
const char *wait_object_noun(enum wire_object_kind kind);

static inline bool wait_is(const struct wait *wait, const char *action)
{
    return strcmp(wait->action, action) == 0;
}

#endif
