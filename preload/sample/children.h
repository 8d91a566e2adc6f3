/*
 * What a process alone can tell of its children: the programs that they go on to run, even those
 * that take no shim, and how they ended. Any thread adds, even in a child of vfork; the helper
 * takes.
 */
#ifndef PROF_SAMPLE_CHILDREN_H
#define PROF_SAMPLE_CHILDREN_H

#include <stdbool.h>
#include <stdint.h>

#include "wire/wire.h"

enum { CHILDREN_MAX_WORDS = 16 };

struct child_event {
    enum wire_record_kind kind; /* WIRE_PROGRAM or WIRE_REAPED. */
    int pid;
    uint64_t time_us;
    uint32_t flags;  /* enum wire_program_flag. */
    int wait_status; /* As wait() gives it. */
    uint64_t cpu_us; /* With the descendants that it waited for; 0 if unknown. */
    bool is_tracer;  /* The waiter also hears of threads, and of other processes' children. */
    uint32_t text_bytes;
    char text[]; /* The path, then the arguments, each ended by a zero byte. */
};

bool children_init(void);
void children_after_fork(void);

/* Events are kept only while somebody reads. */
void children_set_watched(bool watched);
bool children_are_watched(void);

/* `path` and `arguments` may be NULL, or unreadable. */
void children_add(const struct child_event *event, const char *path, char *const *arguments);

/* For the helper: the oldest event, or NULL. Borrowed until children_pop(). */
const struct child_event *children_peek(void);
void children_pop(void);

#endif
