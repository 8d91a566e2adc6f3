/* The stretches of time for which a process ran and its data is not in the profile.
 * recording/ and store/ find them, and coverage/ says what they mean for an answer. */
#ifndef PROF_PROFILE_HOLES_H
#define PROF_PROFILE_HOLES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

/* The values are stored in slices. */
enum hole_cause {
    HOLE_NONE = 0,
    HOLE_MISSED_CHUNKS = 1,  /* The stream's sequence numbers skip. */
    HOLE_NO_END = 2,         /* The process exited or ran another program, and its stream stops. */
    HOLE_KILLED = 3,         /* The process died between two flushes. */
    HOLE_UNFINISHED = 4,     /* The stream stops, and nothing says what became of the process. */
    HOLE_SHIM_STOPPED = 5,   /* The shim stopped, and the process went on. */
    HOLE_NEVER_ARRIVED = 6,  /* A child of the process was reaped, and has no stream. */
    HOLE_NOT_CONNECTED = 7,  /* The process was running, and no collector was taking its data. */
    HOLE_SERVER_STOPPED = 8, /* `prof serve` was shut down. */
    HOLE_WRITE_FAILED = 9,   /* `prof serve` could not write to its store. */
    HOLE_DAMAGED_SLICE = 10,
    HOLE_HUNG_UP = 11, /* The process left `prof serve` between two chunks, with no end record. */
    HOLE_NOT_STORED = 12, /* A store lacks it, and nothing says why. */
    HOLE_CAUSES
};

/* For a stored number. A cause that a later version adds is still a loss. */
static inline enum hole_cause hole_cause_of(uint64_t number)
{
    return number < HOLE_CAUSES ? (enum hole_cause)number : HOLE_NOT_STORED;
}

enum { HOLE_CPU_UNKNOWN = -1 };

struct hole {
    int64_t start_us;
    int64_t end_us;
    int64_t missing_us;    /* Its length, unless it is the sum of several. */
    int64_t cpu_us;        /* What the kernel's clock gained in it, or HOLE_CPU_UNKNOWN. */
    int64_t heap_until_us; /* The live heap is in doubt until this time, a later checkpoint's. */
    uint32_t process;      /* 0 if it could be any. */
    enum hole_cause cause;
};

/* A stretch for which a store holds a process's data. What lies between two is a hole. */
struct presence {
    int64_t start_us;
    int64_t end_us;
    int64_t start_clock_us; /* The process's CPU clock at each end; 0 if unknown. */
    int64_t end_clock_us;
    uint32_t process;
    enum hole_cause before; /* Why its data starts here; none if another file leads up to it. */
    enum hole_cause after;  /* Why it stops; none if another file follows, or the process ended. */
};

/* All zeros is none. */
struct holes {
    ARRAY(struct hole) list;
    ARRAY(struct presence) presences;
    size_t merge_at;
};

/* One of unknown CPU time, after which the heap is never known again. */
struct hole hole_between(uint32_t process, enum hole_cause cause, int64_t start_us, int64_t end_us);

/* Whether its process's CPU time includes the hole's, because one stream's clock spans it. */
static inline bool hole_is_in_cpu_time(const struct hole *hole)
{
    return hole->cause < HOLE_NEVER_ARRIVED;
}

/* Keeps the part from from_us up to to_us, with its share of the amounts. False if none is left. */
bool hole_clip(struct hole *hole, int64_t from_us, int64_t to_us);

/* Once there are many, those of one process and cause are summed. */
void holes_add(struct holes *holes, struct hole hole);

bool holes_include(const struct holes *holes, enum hole_cause cause);

void holes_free(struct holes *holes);

#endif
