/* The C allocation functions. libc's reallocarray and strdup, and the C++ library's new and
 * delete, go through these, so each block is counted once. */
#include "hooks/allocation.h"
#include "hooks/next.h"

PROF_EXPORT void *malloc(size_t size)
{
    if (unlikely(heap_sample_due(size)))
        return allocate_and_record(size, 0, 0, ALLOCATOR(next.malloc), size);
    return next.malloc(size);
}

PROF_EXPORT void free(void *block)
{
    if (unlikely(live_table_may_hold(block)))
        forget_and_free(block, 0, 0, ALLOCATOR(next.free));
    else
        next.free(block);
}

PROF_EXPORT void *calloc(size_t count, size_t size)
{
    size_t total = allocation_product(count, size);
    if (unlikely(heap_sample_due(total)))
        return fill_and_record(count, size, 0, ALLOCATOR(next.calloc), total);
    return next.calloc(count, size);
}

PROF_EXPORT void *realloc(void *block, size_t size)
{
    if (unlikely(live_table_may_hold(block) || heap_sample_due(size)))
        return reallocate_and_record(block, size, 0, ALLOCATOR(next.realloc), size);
    return next.realloc(block, size);
}

PROF_EXPORT void *memalign(size_t alignment, size_t size)
{
    if (unlikely(heap_sample_due(size)))
        return allocate_and_record(alignment, size, 0, ALLOCATOR(next.memalign), size);
    return next.memalign(alignment, size);
}

PROF_EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    if (unlikely(heap_sample_due(size)))
        return allocate_and_record(alignment, size, 0, ALLOCATOR(next.aligned_alloc), size);
    return next.aligned_alloc(alignment, size);
}

PROF_EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (unlikely(heap_sample_due(size)))
        return allocate_into_and_record(block, alignment, size, ALLOCATOR(next.posix_memalign));
    return next.posix_memalign(block, alignment, size);
}

PROF_EXPORT void *valloc(size_t size)
{
    if (unlikely(heap_sample_due(size)))
        return allocate_and_record(size, 0, 0, ALLOCATOR(next.valloc), size);
    return next.valloc(size);
}

PROF_EXPORT void *pvalloc(size_t size)
{
    if (unlikely(heap_sample_due(size)))
        return allocate_and_record(size, 0, 0, ALLOCATOR(next.pvalloc), size);
    return next.pvalloc(size);
}
