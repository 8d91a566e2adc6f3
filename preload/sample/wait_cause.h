/* What a blocked thread waits on, from its system call's arguments. For the helper thread only. */
#ifndef PROF_SAMPLE_WAIT_CAUSE_H
#define PROF_SAMPLE_WAIT_CAUSE_H

#include "base/sys.h"
#include "wire/wire.h"

enum { WAIT_NO_SYSTEM_CALL = -1, WAIT_OBJECT_BYTES = 256 };

struct wait_cause {
    long system_call;
    uint64_t arguments[SYS_ARGUMENTS];

    enum wire_object_kind object_kind;
    char object[WAIT_OBJECT_BYTES]; /* A path, a socket's peer, or a child's pid. */
    uint64_t lock;                  /* As a frame, so that a global's name can be found; or 0. */
    int holder_tid;
};

/* Reads what changes as soon as the thread moves. */
void wait_cause_capture(struct wait_cause *cause);

/* Fills in the rest. */
void wait_cause_describe(struct wait_cause *cause, int tid);

#endif
