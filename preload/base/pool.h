/* Memory from the arena that can be given back and used again, in sizes that are powers of two.
 * Any thread may call these, even in a signal handler. A block is never unmapped, and never leaves
 * its pool, so a pointer that has gone stale still leads to an object of the same type. */
#ifndef PROF_BASE_POOL_H
#define PROF_BASE_POOL_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { POOL_SIZES = 64 };

/* A stack of spare blocks for each size. A count above the address tells a block that came back
 * from one that never left. All zeroes is empty. */
struct pool {
    _Atomic uint64_t spares[POOL_SIZES];
};

/* Not zeroed. NULL means no memory. */
void *pool_allocate(struct pool *pool, size_t size_bytes);

/* The size is the one that was asked for. It overwrites the block's first word. */
void pool_free(struct pool *pool, void *block, size_t size_bytes);

#endif
