/* An allocator inside the executable comes before any preloaded library. */
#include <string.h>

#include "target.h"

enum { ARENA_BYTES = 16 << 20, ALIGNMENT = 16 };

static _Alignas(ALIGNMENT) char arena[2 * ARENA_BYTES];
static size_t used_bytes;

void *malloc(size_t size_bytes)
{
    if (size_bytes > ARENA_BYTES - used_bytes)
        return NULL;
    void *block = arena + used_bytes;
    used_bytes += (size_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return block;
}

void *calloc(size_t count, size_t size_bytes)
{
    return malloc(count * size_bytes);
}

void *realloc(void *old, size_t size_bytes)
{
    void *block = malloc(size_bytes);
    return block && old ? memmove(block, old, size_bytes) : block;
}

void free(void *block)
{
    (void)block;
}

int main(void)
{
    USE(malloc(1000));
    return 0;
}
