#include "hooks/other_allocators.h"

#include "hooks/allocation.h"

/* The functions, by what their arguments mean. */
/* clang-format off */
#define SIZE_FIRST(X) \
    X(_Znwm) X(_ZnwmRKSt9nothrow_t) X(_ZnwmSt11align_val_t) \
    X(_ZnwmSt11align_val_tRKSt9nothrow_t) X(_Znam) X(_ZnamRKSt9nothrow_t) \
    X(_ZnamSt11align_val_t) X(_ZnamSt11align_val_tRKSt9nothrow_t) X(mallocx) X(tc_malloc) \
    X(tc_malloc_skip_new_handler) X(tc_valloc) X(tc_pvalloc) X(tc_new) X(tc_new_nothrow) \
    X(tc_new_aligned) X(tc_new_aligned_nothrow) X(tc_newarray) X(tc_newarray_nothrow) \
    X(tc_newarray_aligned) X(tc_newarray_aligned_nothrow) X(mi_malloc) X(mi_malloc_small) \
    X(mi_malloc_aligned) X(mi_zalloc) X(mi_zalloc_small) X(mi_zalloc_aligned) X(mi_valloc) \
    X(mi_pvalloc) X(mi_new) X(mi_new_nothrow) X(mi_new_aligned) X(mi_new_aligned_nothrow)

#define SIZE_SECOND(X) \
    X(tc_memalign) X(mi_memalign) X(mi_aligned_alloc)

#define COUNT_AND_SIZE(X) \
    X(tc_calloc) X(mi_calloc) X(mi_calloc_aligned) X(mi_mallocn) X(mi_new_n)

#define COPYING_STRING(X) \
    X(strdup) X(mi_strdup)

#define COPYING_PART(X) \
    X(strndup) X(mi_strndup)

#define GIVING_THROUGH_POINTER(X) \
    X(tc_posix_memalign) X(mi_posix_memalign)

#define RESIZING(X) \
    X(rallocx) X(tc_realloc) X(mi_realloc) X(mi_realloc_aligned) X(mi_rezalloc) \
    X(mi_new_realloc)

#define RESIZING_BY_COUNT(X) \
    X(reallocarray) X(mi_reallocarray) X(mi_reallocn) X(mi_recalloc) X(mi_new_reallocn)

#define FREEING(X) \
    X(_ZdlPv) X(_ZdlPvm) X(_ZdlPvRKSt9nothrow_t) X(_ZdlPvSt11align_val_t) \
    X(_ZdlPvmSt11align_val_t) X(_ZdlPvSt11align_val_tRKSt9nothrow_t) X(_ZdaPv) X(_ZdaPvm) \
    X(_ZdaPvRKSt9nothrow_t) X(_ZdaPvSt11align_val_t) X(_ZdaPvmSt11align_val_t) \
    X(_ZdaPvSt11align_val_tRKSt9nothrow_t) X(cfree) X(free_sized) X(free_aligned_sized) \
    X(dallocx) X(sdallocx) X(tc_free) X(tc_cfree) X(tc_free_sized) X(tc_delete) \
    X(tc_delete_nothrow) X(tc_delete_sized) X(tc_delete_aligned) X(tc_delete_aligned_nothrow) \
    X(tc_delete_sized_aligned) X(tc_deletearray) X(tc_deletearray_nothrow) \
    X(tc_deletearray_sized) X(tc_deletearray_aligned) X(tc_deletearray_aligned_nothrow) \
    X(tc_deletearray_sized_aligned) X(mi_free) X(mi_cfree) X(mi_free_size) X(mi_free_aligned) \
    X(mi_free_size_aligned)
/* clang-format on */

#define ALLOCATING_HOOK(name, slow_path, size_expression)                                          \
    static allocator_function *real_##name;                                                        \
    static void *hook_##name(size_t a, size_t b, size_t c)                                         \
    {                                                                                              \
        size_t size_bytes = size_expression;                                                       \
        if (unlikely(heap_sample_due(size_bytes)))                                                 \
            return slow_path(a, b, c, &real_##name, size_bytes);                                   \
        return real_##name(a, b, c);                                                               \
    }

#define RESIZING_HOOK(name, size_expression)                                                       \
    static allocator_function *real_##name;                                                        \
    static void *hook_##name(void *block, size_t b, size_t c)                                      \
    {                                                                                              \
        return reallocate_and_record(block, b, c, &real_##name, size_expression);                  \
    }

#define POINTER_HOOK(name)                                                                         \
    static allocator_function *real_##name;                                                        \
    static int hook_##name(void **block, size_t alignment, size_t size_bytes)                      \
    {                                                                                              \
        if (unlikely(heap_sample_due(size_bytes)))                                                 \
            return allocate_into_and_record(block, alignment, size_bytes, &real_##name);           \
        return (int)(intptr_t)real_##name((size_t)block, alignment, size_bytes);                   \
    }

#define FREEING_HOOK(name)                                                                         \
    static allocator_function *real_##name;                                                        \
    static void hook_##name(void *block, size_t b, size_t c)                                       \
    {                                                                                              \
        if (unlikely(live_table_may_hold(block)))                                                  \
            forget_and_free(block, b, c, &real_##name);                                            \
        else                                                                                       \
            real_##name((size_t)block, b, c);                                                      \
    }

/* mimalloc's copying functions take a null string. */
static size_t copy_bytes(size_t string, size_t max_length)
{
    return string ? strnlen((const char *)string, max_length) + 1 : 0;
}

#define SIZE_FIRST_HOOK(name) ALLOCATING_HOOK(name, allocate_and_record, a)
#define SIZE_SECOND_HOOK(name) ALLOCATING_HOOK(name, allocate_and_record, b)
#define COUNT_AND_SIZE_HOOK(name)                                                                  \
    ALLOCATING_HOOK(name, allocate_and_record, allocation_product(a, b))
#define COPYING_STRING_HOOK(name) ALLOCATING_HOOK(name, fill_and_record, copy_bytes(a, PTRDIFF_MAX))
#define COPYING_PART_HOOK(name) ALLOCATING_HOOK(name, fill_and_record, copy_bytes(a, b))
#define RESIZING_BY_SIZE_HOOK(name) RESIZING_HOOK(name, b)
#define RESIZING_BY_COUNT_HOOK(name) RESIZING_HOOK(name, allocation_product(b, c))

/* clang-format off */
SIZE_FIRST(SIZE_FIRST_HOOK)
SIZE_SECOND(SIZE_SECOND_HOOK)
COUNT_AND_SIZE(COUNT_AND_SIZE_HOOK)
COPYING_STRING(COPYING_STRING_HOOK)
COPYING_PART(COPYING_PART_HOOK)
GIVING_THROUGH_POINTER(POINTER_HOOK)
RESIZING(RESIZING_BY_SIZE_HOOK)
RESIZING_BY_COUNT(RESIZING_BY_COUNT_HOOK)
FREEING(FREEING_HOOK)

#define ROW(name) {#name, (void *)hook_##name, (void *)&real_##name},

const struct allocator_hook other_allocator_hooks[] = {
    SIZE_FIRST(ROW) SIZE_SECOND(ROW) COUNT_AND_SIZE(ROW) COPYING_STRING(ROW) COPYING_PART(ROW)
    GIVING_THROUGH_POINTER(ROW) RESIZING(ROW) RESIZING_BY_COUNT(ROW) FREEING(ROW)
};
/* clang-format on */

const size_t other_allocator_hook_count = LENGTH_OF(other_allocator_hooks);
