#include "base/pool.h"

#include "base/arena.h"
#include "base/compiler.h"

enum { ADDRESS_BITS = 48, WORD_BITS = 64 };

struct spare {
    struct spare *next;
};

static unsigned size_bits(size_t size_bytes)
{
    return WORD_BITS - (unsigned)__builtin_clzll(GREATER(size_bytes, CACHE_LINE_BYTES) - 1);
}

static struct spare *spare_in(uint64_t top)
{
    return (struct spare *)(uintptr_t)(top & ((UINT64_C(1) << ADDRESS_BITS) - 1));
}

static uint64_t top_after(uint64_t top, const struct spare *spare)
{
    return ((top >> ADDRESS_BITS) + 1) << ADDRESS_BITS | (uintptr_t)spare;
}

void *pool_allocate(struct pool *pool, size_t size_bytes)
{
    _Atomic uint64_t *stack = &pool->spares[size_bits(size_bytes)];
    uint64_t top = atomic_load(stack);
    while (spare_in(top)) {
        if (atomic_compare_exchange_weak(stack, &top, top_after(top, spare_in(top)->next)))
            return spare_in(top);
    }
    return arena_allocate((size_t)1 << size_bits(size_bytes));
}

void pool_free(struct pool *pool, void *block, size_t size_bytes)
{
    _Atomic uint64_t *stack = &pool->spares[size_bits(size_bytes)];
    struct spare *spare = block;
    uint64_t top = atomic_load(stack);
    do
        spare->next = spare_in(top);
    while (!atomic_compare_exchange_weak(stack, &top, top_after(top, spare)));
}
