#include "base/ring.h"

#include <string.h>

#include "base/arena.h"
#include "base/compiler.h"

/* Free space is all zeroes, so a slot that is reserved but not yet written reads as unfinished. */
enum slot_state { SLOT_UNFINISHED, SLOT_MESSAGE, SLOT_PADDING };

struct slot {
    _Atomic uint32_t state;
    uint32_t size_bytes; /* With this header. */
};

static struct slot *slot_at(const struct ring *ring, uint64_t position)
{
    return (struct slot *)(ring->bytes + position % ring->capacity_bytes);
}

bool ring_init(struct ring *ring, uint32_t capacity_bytes)
{
    ring->bytes = arena_allocate(capacity_bytes);
    ring->capacity_bytes = capacity_bytes;
    return ring->bytes != NULL;
}

void *ring_reserve(struct ring *ring, uint32_t size_bytes)
{
    uint64_t slot_bytes = sizeof(struct slot) + ROUND_UP(size_bytes, sizeof(struct slot));
    uint64_t position = atomic_load(&ring->reserved_bytes);
    uint64_t padding_bytes;
    do {
        uint64_t bytes_to_edge = ring->capacity_bytes - position % ring->capacity_bytes;
        padding_bytes = bytes_to_edge < slot_bytes ? bytes_to_edge : 0;
        if (position + padding_bytes + slot_bytes >
            atomic_load(&ring->consumed_bytes) + ring->capacity_bytes)
            return NULL;
    } while (!atomic_compare_exchange_weak(&ring->reserved_bytes, &position,
                                           position + padding_bytes + slot_bytes));
    if (padding_bytes) {
        slot_at(ring, position)->size_bytes = (uint32_t)padding_bytes;
        atomic_store(&slot_at(ring, position)->state, SLOT_PADDING);
    }
    struct slot *slot = slot_at(ring, position + padding_bytes);
    slot->size_bytes = (uint32_t)slot_bytes;
    return slot + 1;
}

void ring_commit(void *message)
{
    atomic_store(&((struct slot *)message)[-1].state, SLOT_MESSAGE);
}

void *ring_peek(struct ring *ring)
{
    for (;;) {
        struct slot *slot = slot_at(ring, atomic_load(&ring->consumed_bytes));
        uint32_t state = atomic_load(&slot->state);
        if (state != SLOT_PADDING)
            return state == SLOT_MESSAGE ? slot + 1 : NULL;
        ring_pop(ring);
    }
}

void ring_pop(struct ring *ring)
{
    struct slot *slot = slot_at(ring, atomic_load(&ring->consumed_bytes));
    uint32_t size_bytes = slot->size_bytes;
    memset(slot, 0, size_bytes);
    atomic_fetch_add(&ring->consumed_bytes, size_bytes);
}

void ring_reset(struct ring *ring)
{
    if (atomic_load(&ring->reserved_bytes) != atomic_load(&ring->consumed_bytes))
        arena_clear(ring->bytes, ring->capacity_bytes);
    atomic_store(&ring->reserved_bytes, 0);
    atomic_store(&ring->consumed_bytes, 0);
}
