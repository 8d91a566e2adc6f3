/* Each thing that is known of a range is a claim on it. One sweep over the edges of all claims
 * gives every address to the strongest. */
#include "scan/regions.h"

#include <dlfcn.h>
#include <string.h>

#include "base/arena.h"
#include "base/maps.h"
#include "base/peek.h"
#include "base/sys.h"
#include "base/text.h"
#include "sample/mappings.h"
#include "sample/thread.h"
#include "scan/halt.h"
#include "scan/layout.h"
#include "scan/pages.h"
#include "scan/sort.h"
#include "scan/thread_blocks.h"

struct edge {
    uint64_t address : SORT_ADDRESS_BITS;
    int32_t kind;
    int32_t change;
};

_Static_assert(sizeof(struct edge) == SORT_ITEM_BYTES, "edges are sorted");

struct claims {
    struct scratch edges;
    uintptr_t guard_end; /* Of the last mapping that could not be read. */
    bool with_protected;
    bool failed;
};

static void add_edge(struct claims *claims, struct edge edge)
{
    struct edge *room = scratch_push(&claims->edges, sizeof edge);
    if (room)
        *room = edge;
    claims->failed |= !room;
}

static void claim(struct claims *claims, enum region_kind kind, struct address_range range)
{
    if (range.start >= range.end || range.end >> SORT_ADDRESS_BITS)
        return;
    add_edge(claims, (struct edge){range.start, kind, 1});
    add_edge(claims, (struct edge){range.end, kind, -1});
}

static void claim_heaps(struct claims *claims, struct address_range range)
{
    enum region_kind kind = layout_has_libc_allocator() ? REGION_HEAP : REGION_RECORDS;
    size_t step = layout_heap_alignment();
    for (uintptr_t start = ROUND_UP(range.start, step); start < range.end; start += step) {
        if (pages_resident_bytes((struct address_range){start, start + PAGE_BYTES}))
            claim(claims, kind, (struct address_range){start, start + layout_heap_bytes(start)});
    }
}

static bool is_shared_memory(const char *path)
{
    return text_starts_with(path, "/dev/zero") || text_starts_with(path, "/dev/shm/") ||
           text_starts_with(path, "/memfd:") || text_starts_with(path, "/SYSV");
}

/* Reading a device's memory can have effects. io_uring's rings hold its requests' data. */
static bool is_device(const char *path)
{
    return (text_starts_with(path, "anon_inode:") && strcmp(path, "anon_inode:[io_uring]") != 0) ||
           (text_starts_with(path, "/dev/") && !is_shared_memory(path));
}

static void claim_if_ended(struct claims *claims, uintptr_t stack_start, uintptr_t pointer)
{
    enum thread_block_use use = pointer ? thread_block_use(pointer) : THREAD_BLOCK_ABSENT;
    uintptr_t end = pointer + THREAD_BLOCK_BYTES;
    if (use == THREAD_BLOCK_AWAITS_JOIN)
        claim(claims, REGION_STACK, (struct address_range){pointer, end});
    if (use == THREAD_BLOCK_AWAITS_JOIN || use == THREAD_BLOCK_SPARE)
        claim(claims, REGION_DEAD_STACK, (struct address_range){stack_start, end});
}

static bool claim_written(struct address_range run, void *claims)
{
    claim(claims, REGION_UNCLAIMED, run);
    return true;
}

static bool claim_mapping(const struct mapping *mapping, void *context)
{
    struct claims *claims = context;
    struct address_range range = {mapping->start, mapping->end};
    struct dl_find_object object;
    bool anonymous = !*mapping->path || text_starts_with(mapping->path, "[anon:");
    bool is_open = mapping->readable && (mapping->writable || anonymous);
    /* The shim's record of an ended thread may have gone to another. */
    if (is_open && anonymous && range.start == claims->guard_end)
        claim_if_ended(claims, range.start, thread_block_below(range.end));
    if (!mapping->readable)
        claims->guard_end = range.end;
    if (is_device(mapping->path) || !(is_open || claims->with_protected))
        return true;

    if (is_open || anonymous || is_shared_memory(mapping->path))
        claim(claims, REGION_UNCLAIMED, range);
    else if (!mapping->shared && !mapping->executable)
        pages_walk_written(range, claim_written, claims);
    if (_dl_find_object((void *)range.start, &object) == 0) {
        struct address_range module = {(uintptr_t)object.dlfo_map_start,
                                       ROUND_UP((uintptr_t)object.dlfo_map_end, PAGE_BYTES)};
        claim(claims, range_holds(module, (uintptr_t)&layout) ? REGION_SHIM : REGION_GLOBALS,
              module);
    }
    if (anonymous && mapping->executable)
        claim(claims, REGION_CODE, range);
    if (anonymous)
        claim_heaps(claims, range);
    else if (strcmp(mapping->path, "[heap]") == 0)
        claim(claims, REGION_HEAP, range);
    else
        claim(claims, strcmp(mapping->path, "[stack]") == 0 ? REGION_STACK : REGION_FILE, range);
    return true;
}

static void claim_thread(struct claims *claims, const struct thread *thread)
{
    int state = atomic_load(&thread->state);
    if (state == THREAD_VACANT || state == THREAD_STARTING)
        return;
    struct address_range block = {thread->pointer, thread->pointer + THREAD_BLOCK_BYTES};
    if (state == THREAD_RUNNING || sys_thread_exists(thread->tid)) {
        block.start -= layout.thread_local_bytes;
        claim(claims, REGION_THREAD_LOCAL, block);
        if (thread->stack.end)
            claim(claims, REGION_STACK,
                  (struct address_range){thread->stack.start, thread->stack_bytes
                                                                  ? thread->pointer
                                                                  : thread->stack.end});
    } else if (thread->stack.end && thread->stack_bytes) {
        claim_if_ended(claims, thread->stack.start, thread->pointer);
    }
}

static void claim_dead_frames(const struct halted *thread, void *claims)
{
    claim(claims, REGION_DEAD_FRAMES, thread->dead_frames);
}

static void claim_program_mapping(struct address_range range, void *claims)
{
    claim(claims, REGION_MAPPED, range);
}

static void claim_own_memory(struct claims *claims, const struct regions *regions)
{
    struct address_range slab;
    for (size_t i = 0; arena_region(i, &slab); i++)
        claim(claims, REGION_SHIM, slab);
    for (const struct scratch *const *own = regions->own; own && *own; own++)
        claim(claims, REGION_SHIM, scratch_range(*own));
}

static bool add_region(struct regions *regions, struct region region)
{
    struct region *last =
        regions->list.count ? (struct region *)regions->list.items + regions->list.count - 1 : NULL;
    if (last && last->kind == region.kind && last->range.end == region.range.start) {
        last->range.end = region.range.end;
        return true;
    }
    struct region *room = scratch_push(&regions->list, sizeof region);
    if (room)
        *room = region;
    return room != NULL;
}

static bool sweep(struct regions *regions, const struct edge *edges, size_t count)
{
    int depths[REGION_KINDS] = {0};
    for (size_t i = 0; i + 1 < count; i++) {
        struct region region = {{edges[i].address, edges[i + 1].address}, 0};
        depths[edges[i].kind] += edges[i].change;
        if (region.range.start == region.range.end || !depths[REGION_UNCLAIMED])
            continue;
        while (!depths[region.kind])
            region.kind++;
        if (!add_region(regions, region))
            return false;
    }
    return true;
}

enum wire_scan_outcome regions_list(struct regions *regions)
{
    struct claims claims = {.with_protected = regions->with_protected};
    regions_free(regions);
    bool readable = maps_walk(claim_mapping, &claims);
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        claim_thread(&claims, thread);
    mappings_walk(claim_program_mapping, &claims);
    claim(&claims, REGION_DEAD_FRAMES, regions->dead_frames);
    halt_walk(claim_dead_frames, &claims);
    claim_own_memory(&claims, regions);
    claim(&claims, REGION_SHIM, scratch_range(&claims.edges));

    sort_by_address(claims.edges.items, claims.edges.count);
    bool fits = !claims.failed && sweep(regions, claims.edges.items, claims.edges.count);
    scratch_free(&claims.edges);
    if (!readable)
        return WIRE_SCAN_UNREADABLE;
    return fits ? WIRE_SCAN_DONE : WIRE_SCAN_NO_MEMORY;
}

void regions_free(struct regions *regions)
{
    scratch_free(&regions->list);
}

const struct region *regions_find(const struct regions *regions, uintptr_t address)
{
    size_t low = 0;
    for (size_t high = regions->list.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (regions_at(regions, middle)->range.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    bool found = low < regions->list.count && regions_at(regions, low)->range.start <= address;
    return found ? regions_at(regions, low) : NULL;
}

static _Atomic int64_t arena_bytes;

void regions_count_arenas(int64_t change_bytes)
{
    atomic_fetch_add(&arena_bytes, change_bytes);
}

struct chunk_search {
    uintptr_t region_end;
    uintptr_t chunk_end; /* Of the last that was found. */
    uint64_t resident_bytes;
};

/* A chunk's first page is always in use. Each look costs a system call, so a long run of pages
 * with no header is taken to have none further on. */
static bool measure_chunks(struct address_range run, void *context)
{
    enum { MAX_MISSES = 128 };
    struct chunk_search *search = context;
    for (size_t misses = 0; run.start < run.end && misses < MAX_MISSES;) {
        if (run.start < search->chunk_end) {
            search->resident_bytes += LESSER(run.end, search->chunk_end) - run.start;
            run.start = search->chunk_end;
            misses = 0;
            continue;
        }
        size_t chunk_bytes = layout_mapped_chunk_bytes(run.start);
        if (chunk_bytes && chunk_bytes <= search->region_end - run.start) {
            search->chunk_end = run.start + chunk_bytes;
        } else {
            run.start += PAGE_BYTES;
            misses++;
        }
    }
    return true;
}

/* Of memory that nobody claims, glibc's allocator owns only its large blocks. The rest was mapped
 * past the hooks, as a runtime's heap is. Other allocators leave no such mark. */
static uint64_t measure_region(const struct region *region, uint64_t *foreign_bytes)
{
    uint64_t resident_bytes = pages_resident_bytes(region->range);
    if (region->kind != REGION_UNCLAIMED || !layout_has_libc_allocator())
        return resident_bytes;
    struct chunk_search search = {.region_end = region->range.end};
    pages_walk(region->range, false, measure_chunks, &search);
    *foreign_bytes += resident_bytes - LESSER(search.resident_bytes, resident_bytes);
    return search.resident_bytes;
}

bool regions_measure(struct resident_memory *memory)
{
    uint64_t *const totals[REGION_KINDS] = {
        [REGION_SHIM] = &memory->shim_bytes,      [REGION_CODE] = &memory->mapped_bytes,
        [REGION_MAPPED] = &memory->mapped_bytes,  [REGION_RECORDS] = &memory->allocator_bytes,
        [REGION_HEAP] = &memory->allocator_bytes, [REGION_UNCLAIMED] = &memory->allocator_bytes};
    struct regions regions = {0};
    bool listed = regions_list(&regions) == WIRE_SCAN_DONE;
    uint64_t foreign_bytes = 0;
    *memory = (struct resident_memory){0};
    for (size_t i = 0; listed && i < regions.list.count; i++) {
        const struct region *region = regions_at(&regions, i);
        if (totals[region->kind])
            *totals[region->kind] += measure_region(region, &foreign_bytes);
    }
    memory->allocator_bytes += LESSER(foreign_bytes, (uint64_t)atomic_load(&arena_bytes));
    regions_free(&regions);
    return listed;
}
