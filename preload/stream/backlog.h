/* The bytes that a collector has yet to take, in order. For the helper thread only.
 * A small backlog is in memory. A larger one moves to a memfd, which is no part of the target's
 * address space, and which can be given away whole. All zeroes is an empty one. */
#ifndef PROF_STREAM_BACKLOG_H
#define PROF_STREAM_BACKLOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct backlog {
    uint8_t *memory; /* Kept for good, once it has been needed. */
    bool is_in_file;
    int fd;
    size_t start; /* These two are offsets in the memory or in the file. */
    size_t end;
};

static inline size_t backlog_bytes(const struct backlog *backlog)
{
    return backlog->end - backlog->start;
}

/* Adds all of the bytes or none. An empty backlog needs no file for one chunk. */
bool backlog_add(struct backlog *backlog, const uint8_t *bytes, size_t size_bytes);

/* Lends some of the oldest bytes until the next call, and gives their number. */
size_t backlog_peek(struct backlog *backlog, const uint8_t **bytes);
void backlog_remove(struct backlog *backlog, size_t size_bytes);

/* Lends a sealed file that holds all but the first byte, from its position to its end. Nothing can
 * be added after that, until the backlog is empty. Negative if no file can be had. */
int backlog_seal(struct backlog *backlog, uint8_t *first_byte);

void backlog_clear(struct backlog *backlog);

#endif
