#include "hooks/libc_malloc.h"

#include "base/notes.h"
#include "hooks/allocation.h"

/* As many as the loader allows. */
/* clang-format off */
#define NAMESPACES(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)

/* Each function, and how it is passed on. */
#define FUNCTIONS(X, space) \
    X(space, free, release) X(space, realloc, resize) X(space, malloc, size_first) \
    X(space, calloc, count_and_size) X(space, memalign, size_second) \
    X(space, aligned_alloc, size_second) X(space, posix_memalign, through_pointer) \
    X(space, valloc, size_first) X(space, pvalloc, size_first)
/* clang-format on */

#define INDEX(space, name, pass_on) INDEX_##name,
enum { FUNCTIONS(INDEX, 0) FUNCTION_COUNT, NAMESPACE_COUNT = 16 };

typedef allocator_function *const *real_function;

static allocator_function *reals[NAMESPACE_COUNT][FUNCTION_COUNT];
static _Atomic size_t used_namespaces;

bool libc_malloc_calls(const void *function)
{
    for (size_t space = 0; space < used_namespaces; space++) {
        for (size_t i = 0; i < FUNCTION_COUNT; i++) {
            if (function == (const void *)reals[space][i])
                return true;
        }
    }
    return false;
}

static PROF_NOINLINE void *release(size_t block, size_t b, size_t c, real_function real)
{
    if (likely(!live_table_may_hold((void *)block)))
        return (*real)(block, b, c);
    forget_and_free((void *)block, b, c, real);
    return NULL;
}

static PROF_NOINLINE void *resize(size_t block, size_t size_bytes, size_t c, real_function real)
{
    return reallocate_and_record((void *)block, size_bytes, c, real, size_bytes);
}

static PROF_NOINLINE void *size_first(size_t size_bytes, size_t b, size_t c, real_function real)
{
    if (unlikely(heap_sample_due(size_bytes)))
        return allocate_and_record(size_bytes, b, c, real, size_bytes);
    return (*real)(size_bytes, b, c);
}

static PROF_NOINLINE void *size_second(size_t a, size_t size_bytes, size_t c, real_function real)
{
    if (unlikely(heap_sample_due(size_bytes)))
        return allocate_and_record(a, size_bytes, c, real, size_bytes);
    return (*real)(a, size_bytes, c);
}

static PROF_NOINLINE void *count_and_size(size_t count, size_t size_bytes, size_t c,
                                          real_function real)
{
    size_t total_bytes = allocation_product(count, size_bytes);
    if (unlikely(heap_sample_due(total_bytes)))
        return fill_and_record(count, size_bytes, c, real, total_bytes);
    return (*real)(count, size_bytes, c);
}

static PROF_NOINLINE void *through_pointer(size_t block, size_t alignment, size_t size_bytes,
                                           real_function real)
{
    if (likely(!heap_sample_due(size_bytes)))
        return (*real)(block, alignment, size_bytes);
    return (void *)(intptr_t)allocate_into_and_record((void **)block, alignment, size_bytes, real);
}

#define HOOK(space, name, pass_on)                                                                 \
    static void *hook_##name##_##space(size_t a, size_t b, size_t c)                               \
    {                                                                                              \
        return pass_on(a, b, c, &reals[space][INDEX_##name]);                                      \
    }
#define HOOKS_OF(space) FUNCTIONS(HOOK, space)
NAMESPACES(HOOKS_OF)

static void hook_symbol(const struct image *libc, const char *name, allocator_function *hook,
                        allocator_function **real)
{
    Elf64_Sym *symbol = image_function(libc, name);
    uintptr_t bias = libc->info.dlpi_addr;
    if (!symbol || !image_contains(libc, bias + symbol->st_value))
        return;
    *real = (allocator_function *)(bias + symbol->st_value);
    if (!image_write(libc, &symbol->st_value, (uintptr_t)hook - bias))
        notes_add(WIRE_NOTE_ALLOCATOR_UNHOOKED, "a plugin's libc");
}

/* A table of these would cost every process its relocations. */
void libc_malloc_hook(const struct image *libc, size_t namespace_index)
{
#define HOOK_SYMBOL(space, name, pass_on)                                                          \
    hook_symbol(libc, #name, hook_##name##_##space, &reals[space][INDEX_##name]);
#define CASE(space)                                                                                \
    case space:                                                                                    \
        FUNCTIONS(HOOK_SYMBOL, space)                                                              \
        break;
    if (namespace_index < NAMESPACE_COUNT)
        used_namespaces = GREATER(used_namespaces, namespace_index + 1);
    switch (namespace_index) {
        NAMESPACES(CASE)
    default:
        notes_add(WIRE_NOTE_ALLOCATOR_UNHOOKED, "a plugin's libc");
    }
}
