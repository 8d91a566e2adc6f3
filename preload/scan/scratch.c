#include "scan/scratch.h"

#include <sys/mman.h>

#include "base/compiler.h"
#include "base/pages.h"
#include "base/sys.h"

enum { FIRST_BYTES = 16 * PAGE_BYTES };

bool scratch_reserve(struct scratch *scratch, size_t size_bytes)
{
    if (scratch->items && size_bytes <= scratch->capacity_bytes)
        return true;
    size_bytes = ROUND_UP(size_bytes, PAGE_BYTES);
    size_bytes = GREATER(size_bytes, GREATER(2 * scratch->capacity_bytes, FIRST_BYTES));
    long start = scratch->items ? sys(SYS_mremap, scratch->items, scratch->capacity_bytes,
                                      size_bytes, MREMAP_MAYMOVE)
                                : pages_map(size_bytes);
    if (start < 0)
        return false;
    if (!scratch->items)
        sys(SYS_madvise, start, size_bytes, MADV_DONTFORK);
    scratch->items = (void *)start;
    scratch->capacity_bytes = size_bytes;
    return true;
}

void *scratch_push(struct scratch *scratch, size_t item_bytes)
{
    if (!scratch_reserve(scratch, (scratch->count + 1) * item_bytes))
        return NULL;
    return (char *)scratch->items + scratch->count++ * item_bytes;
}

struct address_range scratch_range(const struct scratch *scratch)
{
    uintptr_t start = (uintptr_t)scratch->items;
    return (struct address_range){start, start + scratch->capacity_bytes};
}

void scratch_free(struct scratch *scratch)
{
    if (scratch->items)
        sys(SYS_munmap, scratch->items, scratch->capacity_bytes);
    *scratch = (struct scratch){0};
}
