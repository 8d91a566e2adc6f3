#include "scan/chunks.h"

#include <string.h>

#include "scan/layout.h"

enum {
    PREVIOUS_IN_USE = 1,
    IS_MAPPED = 2,
    FLAGS = 7,
    MIN_CHUNK_BYTES = 32,
    ARENA_BYTES = 2200,     /* struct malloc_state, which comes before an arena's first chunk. */
    LINK_MASK_SHIFT = 12,   /* A cached chunk's link is XORed with its own address, shifted. */
    USED_BYTES_OFFSET = 16, /* In the head of a thread's heap. */
};

struct header {
    uint64_t previous_bytes; /* Only if the previous chunk is free. */
    uint64_t size_and_flags;
};

struct walk {
    struct marker *marker;
    const struct blocks *samples;
    chunk_visitor *visit;
    void *context;
};

static void copy_header(uintptr_t address, const uint64_t *words, size_t count, void *header)
{
    (void)address;
    memcpy(header, words, count * WORD_BYTES);
}

static struct header header_at(const struct walk *walk, uintptr_t chunk)
{
    struct header header = {0};
    reader_visit(&walk->marker->reader, (struct address_range){chunk, chunk + sizeof header},
                 copy_header, &header);
    return header;
}

/* Gives up on what lies before the next sampled block, and returns that block's chunk. */
static uintptr_t skip_to_sample(const struct walk *walk, uintptr_t chunk, uintptr_t end)
{
    size_t index = blocks_above(walk->samples, chunk + sizeof(struct header));
    if (index < walk->samples->list.count)
        end = LESSER(end, blocks_at(walk->samples, index)->address - sizeof(struct header));
    end = ROUND_UP(end, CHUNK_GRANULE_BYTES);
    walk->visit((struct address_range){chunk, end + WORD_BYTES}, false, walk->context);
    return end;
}

/* The last chunk is the top, which is free and ends where the heap does. */
static void walk_heap(const struct walk *walk, uintptr_t chunk, uintptr_t end)
{
    struct header header = header_at(walk, chunk);
    while (chunk < end && !walk->marker->reader.stopped) {
        size_t size_bytes = header.size_and_flags & ~(uint64_t)FLAGS;
        if (size_bytes < MIN_CHUNK_BYTES || size_bytes % CHUNK_GRANULE_BYTES ||
            size_bytes > end - chunk || header.size_and_flags & IS_MAPPED) {
            chunk = skip_to_sample(walk, chunk, end);
            header = header_at(walk, chunk);
            continue;
        }
        uintptr_t next = chunk + size_bytes;
        if (next == end)
            return;
        header = header_at(walk, next);
        if (header.size_and_flags & PREVIOUS_IN_USE || header.previous_bytes != size_bytes)
            walk->visit((struct address_range){chunk + sizeof header, next + WORD_BYTES}, true,
                        walk->context);
        chunk = next;
    }
}

/* A thread's heap starts with a head, whose first word is its arena. That follows the head of the
 * arena's first heap, and so tells how long a head is. */
static void walk_threads_heap(const struct walk *walk, struct address_range heap)
{
    struct reader *reader = &walk->marker->reader;
    size_t head_bytes = reader_word(reader, heap.start) % PAGE_BYTES;
    bool has_arena = reader_word(reader, heap.start) == heap.start + head_bytes;
    uintptr_t first = heap.start + head_bytes + (has_arena ? ARENA_BYTES : 0);
    uintptr_t end = heap.start + reader_word(reader, heap.start + USED_BYTES_OFFSET);
    walk_heap(walk, ROUND_UP(first, CHUNK_GRANULE_BYTES), LESSER(end, heap.end));
}

/* Threads' heaps that are full and lie side by side make one region. */
static void walk_region(const struct walk *walk, struct address_range range)
{
    size_t step = layout_heap_alignment();
    for (; range.start < range.end && range.start % step == 0 && layout_heap_bytes(range.start);
         range.start += step)
        walk_threads_heap(
            walk, (struct address_range){range.start, LESSER(range.end, range.start + step)});
    if (range.start % CHUNK_GRANULE_BYTES && range.start < range.end)
        range.start = skip_to_sample(walk, range.start, range.end);
    if (range.start < range.end)
        walk_heap(walk, range.start, range.end);
}

void chunks_walk(struct marker *marker, const struct blocks *samples, chunk_visitor *visit,
                 void *context)
{
    struct walk walk = {marker, samples, visit, context};
    reader_forget(&marker->reader);
    for (size_t i = 0; i < marker->regions.list.count; i++) {
        if (regions_at(&marker->regions, i)->kind == REGION_HEAP)
            walk_region(&walk, regions_at(&marker->regions, i)->range);
    }
}

bool chunks_has_own_mapping(struct marker *marker, uintptr_t address)
{
    return reader_word(&marker->reader, address - WORD_BYTES) & IS_MAPPED;
}

bool chunks_looks_cached(struct marker *marker, uintptr_t address)
{
    uintptr_t link = reader_word(&marker->reader, address) ^ address >> LINK_MASK_SHIFT;
    const struct region *region =
        link % CHUNK_GRANULE_BYTES ? NULL : regions_find(&marker->regions, link);
    return !link || (region && region->kind == REGION_HEAP);
}
