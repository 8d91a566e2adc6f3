#include "base/arena.h"

#include <string.h>
#include <sys/mman.h>

#include "base/compiler.h"
#include "base/pages.h"
#include "base/sys.h"

enum { FIRST_SLAB_BYTES = 4 << 20, MAX_SLAB_BYTES = 256 << 20, MAX_SLABS = 1024 };

struct slab {
    _Atomic uintptr_t start; /* 0 until the slab is mapped. */
    _Atomic uintptr_t next_free;
    uintptr_t end;
};

static struct slab slabs[MAX_SLABS];
static _Atomic size_t slab_count;
static _Atomic size_t mapped_bytes;

static void *slab_take(struct slab *slab, size_t size_bytes, size_t alignment)
{
    if (!atomic_load(&slab->start))
        return NULL;
    uintptr_t next_free = atomic_load(&slab->next_free);
    for (;;) {
        uintptr_t block = ROUND_UP(next_free, alignment);
        if (block + size_bytes > slab->end)
            return NULL;
        if (atomic_compare_exchange_weak(&slab->next_free, &next_free, block + size_bytes))
            return (void *)block;
    }
}

/* Slabs grow with the total, so that there are few of them and little is reserved in vain. */
static void *take_from_new_slab(size_t size_bytes)
{
    size_t slab_bytes = LESSER(atomic_load(&mapped_bytes) / 4 + FIRST_SLAB_BYTES, MAX_SLAB_BYTES);
    slab_bytes = ROUND_UP(GREATER(slab_bytes, size_bytes), PAGE_BYTES);
    long start = pages_map(slab_bytes);
    if (start < 0)
        return NULL;
    size_t index = atomic_fetch_add(&slab_count, 1);
    if (index >= MAX_SLABS) {
        sys(SYS_munmap, start, slab_bytes);
        return NULL;
    }
    atomic_fetch_add(&mapped_bytes, slab_bytes);
    slabs[index].end = (uintptr_t)start + slab_bytes;
    atomic_store(&slabs[index].next_free, (uintptr_t)start + size_bytes);
    atomic_store(&slabs[index].start, (uintptr_t)start);
    return (void *)start;
}

static size_t usable_slabs(void)
{
    size_t count = atomic_load(&slab_count);
    return LESSER(count, MAX_SLABS);
}

void *arena_allocate(size_t size_bytes)
{
    size_t alignment = size_bytes % PAGE_BYTES ? CACHE_LINE_BYTES : PAGE_BYTES;
    for (size_t index = usable_slabs(); index > 0; index--) {
        void *block = slab_take(&slabs[index - 1], size_bytes, alignment);
        if (block)
            return block;
    }
    return take_from_new_slab(size_bytes);
}

char *arena_copy_text(const char *text)
{
    size_t size_bytes = strlen(text) + 1;
    char *copy = arena_allocate(size_bytes);
    return copy ? memcpy(copy, text, size_bytes) : NULL;
}

/* A protected page splits its slab, at a cost of two more mappings. Since Linux 6.13 a guard costs
 * none; before that, only the first stacks get one. */
void *arena_allocate_stack(size_t size_bytes)
{
    enum { INSTALL_GUARD = 102, MAX_PROTECTED_PAGES = 32 };
    static _Atomic unsigned protected_pages;
    char *guard = arena_allocate(size_bytes + PAGE_BYTES);
    if (!guard)
        return NULL;
    if (sys(SYS_madvise, guard, PAGE_BYTES, INSTALL_GUARD) != 0 &&
        atomic_fetch_add(&protected_pages, 1) < MAX_PROTECTED_PAGES)
        sys(SYS_mprotect, guard, PAGE_BYTES, PROT_NONE);
    return guard + PAGE_BYTES;
}

void arena_clear(void *pages, size_t size_bytes)
{
    /* The kernel refuses this for memory that the target has locked. */
    if (sys(SYS_madvise, pages, size_bytes, MADV_DONTNEED) != 0)
        memset(pages, 0, size_bytes);
}

bool arena_region(size_t index, struct address_range *region)
{
    if (index >= usable_slabs())
        return false;
    region->start = atomic_load(&slabs[index].start);
    region->end = region->start ? slabs[index].end : 0;
    return true;
}
