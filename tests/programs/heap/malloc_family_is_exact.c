/* Each way to allocate in C, for one block that is freed and one that stays. */
#include <malloc.h>

#include "heap/account.h"

/* 880 blocks in all. */
enum { ROUNDS = 40 };
enum { ALIGNMENT = 256, ITEMS = 7, PAGE_BYTES = 4096, MAPPED_BYTES = 3 * 1024 * 1024 + 1 };

#define SITE(name, size_bytes, allocation)                                                         \
    FRAME void name(size_t size)                                                                   \
    {                                                                                              \
        free(TEMPORARY(size_bytes, allocation));                                                   \
        size *= 2;                                                                                 \
        LASTING(size_bytes, allocation);                                                           \
    }

INLINE void *posix_memalign_block(size_t size)
{
    void *block = NULL;
    CHECK(posix_memalign(&block, ALIGNMENT, size) == 0);
    return block;
}

SITE(by_malloc, size, malloc(size))
SITE(by_empty_malloc, size, malloc(size))
SITE(by_mapped_malloc, size, malloc(size))
SITE(by_calloc, (size * ITEMS), calloc(ITEMS, size))
SITE(by_reallocarray, (size * ITEMS), reallocarray(NULL, ITEMS, size))
SITE(by_aligned_alloc, size, aligned_alloc(ALIGNMENT, size))
SITE(by_memalign, size, memalign(ALIGNMENT, size))
SITE(by_posix_memalign, size, posix_memalign_block(size))
SITE(by_valloc, size, valloc(size))
SITE(by_pvalloc, size, pvalloc(size))

FRAME void by_libc(const char *text)
{
    free(TEMPORARY(strlen(text) + 1, strdup(text)));
    LASTING(strlen(text) + 1, strdup(text));
}

int main(void)
{
    for (size_t round = 1; round <= ROUNDS; round++) {
        by_malloc(round);
        by_empty_malloc(0);
        by_mapped_malloc(MAPPED_BYTES);
        by_calloc(round);
        by_reallocarray(round);
        by_aligned_alloc(round * ALIGNMENT);
        by_memalign(round);
        by_posix_memalign(round);
        by_valloc(round);
        by_pvalloc(round * PAGE_BYTES);
        by_libc("copied by strdup");
        free(NULL);
    }
}
