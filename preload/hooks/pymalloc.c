#include "hooks/pymalloc.h"

#include <string.h>

#include "hooks/allocation.h"
#include "hooks/python_method.h"
#include "scan/regions.h"

enum { MAX_SMALL_BYTES = 512, MIN_ARENA_BYTES = 256 << 10 };
enum domain { DOMAIN_MEMORY = 1, DOMAIN_OBJECTS = 2 };

/* PyMemAllocatorEx. */
struct allocator {
    void *context;
    void *(*malloc)(void *context, size_t size_bytes);
    void *(*calloc)(void *context, size_t count, size_t size_bytes);
    void *(*realloc)(void *context, void *block, size_t size_bytes);
    void (*free)(void *context, void *block);
};

/* The context of the checks that `-X dev` puts in front of an allocator. */
struct debug_context {
    char domain_letter;
    struct allocator checked;
};

/* PyObjectArenaAllocator. */
struct arena_allocator {
    void *context;
    void *(*allocate)(void *context, size_t size_bytes);
    void (*free)(void *context, void *arena, size_t size_bytes);
};

static struct {
    const char *(*_PyMem_GetCurrentAllocatorName)(void);
    void (*PyMem_GetAllocator)(enum domain domain, struct allocator *allocator);
    void (*PyMem_SetAllocator)(enum domain domain, struct allocator *allocator);
    void (*PyObject_GetArenaAllocator)(struct arena_allocator *allocator);
    void (*PyObject_SetArenaAllocator)(struct arena_allocator *allocator);
    void *(*PyMem_RawMalloc)(size_t size_bytes);
    void (*PyMem_RawFree)(void *block);
} api;

static struct allocator pymalloc;
static struct arena_allocator arenas;
static python_method *print_statistics;
static bool has_met_arena;
static bool is_checked;
static __typeof__(pymalloc.malloc) outermost_malloc;
static size_t arena_bytes; /* 0 unless the hooks are in place. */

/* pymalloc passes every other size to malloc. */
PROF_INLINE bool is_small(size_t size_bytes)
{
    return size_bytes - 1 < MAX_SMALL_BYTES;
}

/* Until the countdown is put back, malloc's hooks sample nothing. */
PROF_INLINE uint64_t suspend_countdown(void)
{
    uint64_t countdown = heap_countdown;
    heap_countdown = UINT64_MAX;
    return countdown;
}

/* pymalloc counts the blocks that it has from malloc, for sys.getallocatedblocks(). So it is asked
 * for an empty block, which it always takes from there, and ours goes in the place of that one. */
static PROF_NOINLINE void *take_from_malloc(void *context, size_t size_bytes)
{
    uint64_t countdown = suspend_countdown();
    void *counted = pymalloc.malloc(context, 0);
    heap_countdown = countdown;
    void *block = counted ? api.PyMem_RawMalloc(size_bytes) : NULL;
    if (likely(block)) {
        api.PyMem_RawFree(counted);
        return block;
    }
    pymalloc.free(context, counted);
    return pymalloc.malloc(context, size_bytes);
}

static void *hook_malloc(void *context, size_t size_bytes)
{
    if (likely(is_small(size_bytes)) && unlikely(heap_sample_due(size_bytes)))
        return take_from_malloc(context, size_bytes);
    return pymalloc.malloc(context, size_bytes);
}

static void *hook_calloc(void *context, size_t count, size_t size_bytes)
{
    size_t total_bytes = allocation_product(count, size_bytes);
    if (!is_small(total_bytes) || likely(!heap_sample_due(total_bytes)))
        return pymalloc.calloc(context, count, size_bytes);
    void *block = take_from_malloc(context, total_bytes);
    return block ? memset(block, 0, total_bytes) : NULL;
}

PROF_INLINE bool is_recorded(void *block)
{
    return live_table_may_hold(block) && live_table_find((uintptr_t)block, &(struct live_block){0});
}

/* A large or recorded block passes realloc's hook. Of any other, only pymalloc knows the old size
 * and whether it would. So it is resized unsampled, and moved afterwards if it is due. */
static void *hook_realloc(void *context, void *block, size_t size_bytes)
{
    if (!block)
        return hook_malloc(context, size_bytes);
    if (!is_small(size_bytes) || unlikely(is_recorded(block)))
        return pymalloc.realloc(context, block, size_bytes);
    uint64_t countdown = suspend_countdown();
    void *resized = pymalloc.realloc(context, block, size_bytes);
    heap_countdown = countdown;
    void *moved =
        resized && heap_sample_due(size_bytes) ? take_from_malloc(context, size_bytes) : NULL;
    if (likely(!moved))
        return resized;
    memcpy(moved, resized, size_bytes);
    pymalloc.free(context, resized);
    return moved;
}

/* The hooks go behind the checks, whose blocks have headers that only they can make. */
static struct allocator *behind_checks(struct allocator *outer)
{
    return is_checked ? &((struct debug_context *)outer->context)->checked : outer;
}

/* Both domains have the same functions. */
static void hook_domain(enum domain domain)
{
    struct allocator outer;
    api.PyMem_GetAllocator(domain, &outer);
    struct allocator *inner = behind_checks(&outer);
    pymalloc = *inner;
    inner->malloc = hook_malloc;
    inner->calloc = hook_calloc;
    inner->realloc = hook_realloc;
    outermost_malloc = outer.malloc;
    api.PyMem_SetAllocator(domain, &outer);
}

/* sys._debugmallocstats() prints the arenas only if it finds pymalloc's own function in place. Like
 * it, this gives up if something else, such as tracemalloc, is in front. */
static void *hook_statistics(void *module, void *no_arguments)
{
    struct allocator outer;
    api.PyMem_GetAllocator(DOMAIN_OBJECTS, &outer);
    if (!arena_bytes || outer.malloc != outermost_malloc)
        return print_statistics(module, no_arguments);
    struct allocator *inner = behind_checks(&outer);
    __typeof__(inner->malloc) hook = inner->malloc;
    inner->malloc = pymalloc.malloc;
    api.PyMem_SetAllocator(DOMAIN_OBJECTS, &outer);
    void *result = print_statistics(module, no_arguments);
    inner->malloc = hook;
    api.PyMem_SetAllocator(DOMAIN_OBJECTS, &outer);
    return result;
}

static bool hook_domains(void)
{
    const char *name = api._PyMem_GetCurrentAllocatorName();
    is_checked = name && strcmp(name, "pymalloc_debug") == 0;
    if (!is_checked && (!name || strcmp(name, "pymalloc") != 0))
        return false;
    hook_domain(DOMAIN_MEMORY);
    hook_domain(DOMAIN_OBJECTS);
    return true;
}

/* Python chooses its allocator after the shim has started, and has done so by its first arena.
 * When that one is refused, the first object too comes from malloc. Chunks of frames also pass
 * here, and are smaller. */
static void *hook_arena(void *context, size_t size_bytes)
{
    if (!has_met_arena && size_bytes >= MIN_ARENA_BYTES) {
        has_met_arena = true;
        if (hook_domains()) {
            arena_bytes = size_bytes;
            return NULL;
        }
    }
    if (size_bytes != arena_bytes)
        return arenas.allocate(context, size_bytes);
    /* The samples stand for its objects, so it must not count again as a mapping. */
    bool was_inside = inside_shim;
    inside_shim = true;
    void *arena = arenas.allocate(context, size_bytes);
    inside_shim = was_inside;
    if (arena)
        regions_count_arenas((int64_t)size_bytes);
    return arena;
}

static void hook_arena_free(void *context, void *arena, size_t size_bytes)
{
    if (size_bytes == arena_bytes)
        regions_count_arenas(-(int64_t)size_bytes);
    arenas.free(context, arena, size_bytes);
}

void pymalloc_watch(const struct image *interpreter)
{
#define FIND(name) (api.name = image_function_address(interpreter, #name))
    if (heap_mode() == WIRE_HEAP_OFF || !FIND(_PyMem_GetCurrentAllocatorName) ||
        !FIND(PyMem_GetAllocator) || !FIND(PyMem_SetAllocator) ||
        !FIND(PyObject_GetArenaAllocator) || !FIND(PyObject_SetArenaAllocator) ||
        !FIND(PyMem_RawMalloc) || !FIND(PyMem_RawFree))
        return;
#undef FIND
    python_method **statistics = python_method_find(interpreter, "_debugmallocstats");
    if (statistics) {
        print_statistics = *statistics;
        *statistics = hook_statistics;
    }
    api.PyObject_GetArenaAllocator(&arenas);
    api.PyObject_SetArenaAllocator(
        &(struct arena_allocator){arenas.context, hook_arena, hook_arena_free});
}
