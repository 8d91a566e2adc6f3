/* A queue of messages of any size. Any thread or signal handler writes; the helper reads.
 * Neither ever waits. */
#ifndef PROF_BASE_RING_H
#define PROF_BASE_RING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct ring {
    uint8_t *bytes;
    uint32_t capacity_bytes;
    _Atomic uint64_t reserved_bytes;
    _Atomic uint64_t consumed_bytes;
};

/* capacity_bytes is whole pages. False when there is no memory. */
bool ring_init(struct ring *ring, uint32_t capacity_bytes);

/* Room for size_bytes, aligned to 8, or NULL when full. Borrowed until ring_commit(). */
void *ring_reserve(struct ring *ring, uint32_t size_bytes);
void ring_commit(void *message);

/* The oldest message, or NULL if there is none or it is unfinished. Borrowed until ring_pop(). */
void *ring_peek(struct ring *ring);
void ring_pop(struct ring *ring);

/* Empties the ring, while no other thread can use it. */
void ring_reset(struct ring *ring);

#endif
