#include "hooks/fresh.h"

#include <string.h>

#include "base/sys.h"
#include "hooks/libc_malloc.h"
#include "sample/heap.h"
#include "scan/layout.h"

enum { SMALL_BYTES = 4 * PAGE_BYTES, BATCH_PAGES = 256 };

static struct address_range allocator_code;
static size_t (*allocator_usable_size)(void *);

void fresh_set_allocator(struct address_range code, size_t (*usable_size)(void *))
{
    allocator_code = usable_size ? code : (struct address_range){0};
    allocator_usable_size = usable_size;
}

size_t fresh_usable_bytes(const void *function, void *block)
{
    if (likely(range_holds(allocator_code, (uintptr_t)function)))
        return allocator_usable_size(block);
    return libc_malloc_calls(function) ? layout_chunk_bytes(((const uint64_t *)block)[-1]) : 0;
}

static void clear(uintptr_t start, uintptr_t end)
{
    memset((void *)start, 0, end - start);
}

/* A page that was never touched holds nothing, and writing to it would make it resident. */
static PROF_NOINLINE void clear_resident(struct address_range part)
{
    uint8_t is_resident[BATCH_PAGES] = {0};
    for (uintptr_t page = part.start & -(uintptr_t)PAGE_BYTES; page < part.end;) {
        size_t count = LESSER(ROUND_UP(part.end - page, PAGE_BYTES) / PAGE_BYTES, BATCH_PAGES);
        if (sys(SYS_mincore, page, count * PAGE_BYTES, is_resident) != 0)
            return;
        for (size_t i = 0; i < count; i++, page += PAGE_BYTES) {
            if (is_resident[i] & 1)
                clear(GREATER(page, part.start), LESSER(page + PAGE_BYTES, part.end));
        }
    }
}

/* Only exact mode pays for large blocks. */
void fresh_clear(struct address_range part)
{
    if (part.start >= part.end)
        return;
    if (part.end - part.start <= SMALL_BYTES)
        clear(part.start, part.end);
    else if (heap_mode() == WIRE_HEAP_EXACT)
        clear_resident(part);
}
