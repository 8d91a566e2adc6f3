/* Only a name is at stake here, never a verdict, so the search is bounded and trusts what looks
 * like a chunk's header. */
#include "scan/holders.h"

#include "base/clock.h"
#include "scan/layout.h"

enum {
    MAX_CPU_US = 500 * US_PER_MS,
    MAX_BYTES_PER_GLOBAL = 32 << 20,
    MAX_BYTES_PER_BLOCK = 1 << 20,
    MAX_WAITING = 1 << 16,
    BLOCK_ALIGNMENT = 16
};

struct lead {
    uintptr_t address;
    uint32_t holder;
};

struct search {
    struct marker *marker;
    struct scratch first_bits; /* By region: where its bits start in `seen`. */
    struct scratch seen;
    struct scratch globals; /* Of struct lead, as is the next. */
    struct scratch waiting;
};

/* NULL unless the allocator may have put a block there. */
static const struct region *heap_region_of(const struct search *search, uintptr_t address)
{
    const struct region *region =
        address % BLOCK_ALIGNMENT ? NULL : regions_find(&search->marker->regions, address);
    return region && (region->kind == REGION_HEAP || region->kind == REGION_UNCLAIMED) ? region
                                                                                       : NULL;
}

static bool see_first_time(struct search *search, const struct region *region, uintptr_t address)
{
    size_t bit =
        ((size_t *)search->first_bits.items)[region - regions_at(&search->marker->regions, 0)] +
        (address - region->range.start) / BLOCK_ALIGNMENT;
    uint8_t *byte = (uint8_t *)search->seen.items + bit / 8;
    bool is_new = !(*byte >> bit % 8 & 1);
    *byte |= 1 << bit % 8;
    return is_new;
}

static void add_lead(struct scratch *leads, uintptr_t address, uint32_t holder)
{
    struct lead *room = leads->count < MAX_WAITING ? scratch_push(leads, sizeof *room) : NULL;
    if (room)
        *room = (struct lead){address, holder};
}

static void visit_globals(uintptr_t address, const uint64_t *words, size_t count, void *context)
{
    struct search *search = context;
    for (size_t i = 0; i < count && search->globals.count < MAX_WAITING; i++) {
        if (heap_region_of(search, marker_untag(words[i])))
            add_lead(&search->globals, marker_untag(words[i]),
                     marker_add_holder(search->marker, address + i * WORD_BYTES));
    }
}

static void give_to_holder(struct marker *marker, uintptr_t pointer)
{
    struct block *block = blocks_find(&marker->blocks, pointer);
    if (block && block->mark == BLOCK_REACHED && !block->link)
        block->link = marker->link;
}

static void visit_words(uintptr_t address, const uint64_t *words, size_t count, void *context)
{
    struct search *search = context;
    (void)address;
    for (size_t i = 0; i < count; i++) {
        uintptr_t pointer = marker_untag(words[i]);
        const struct region *region = heap_region_of(search, pointer);
        if (!region || !see_first_time(search, region, pointer))
            continue;
        give_to_holder(search->marker, pointer);
        add_lead(&search->waiting, pointer, 0);
    }
}

/* 0 if no block is known to start there. */
static size_t size_at(const struct search *search, uintptr_t address)
{
    const struct block *block = blocks_find(&search->marker->blocks, address);
    if (block && block->address == address)
        return block_range(block).end - address;
    size_t size_bytes =
        layout_has_libc_allocator()
            ? layout_chunk_bytes(reader_word(&search->marker->reader, address - WORD_BYTES))
            : 0;
    return size_bytes <= heap_region_of(search, address)->range.end - address ? size_bytes : 0;
}

static void follow(struct search *search, struct lead global)
{
    uint64_t word = global.address;
    search->marker->link = global.holder;
    search->waiting.count = 0;
    visit_words(0, &word, 1, search);
    for (size_t read_bytes = 0; search->waiting.count && read_bytes < MAX_BYTES_PER_GLOBAL;) {
        uintptr_t address = ((struct lead *)search->waiting.items)[--search->waiting.count].address;
        size_t size_bytes = size_at(search, address);
        size_bytes = LESSER(size_bytes, MAX_BYTES_PER_BLOCK);
        reader_visit(&search->marker->reader, (struct address_range){address, address + size_bytes},
                     visit_words, search);
        read_bytes += size_bytes + CACHE_LINE_BYTES;
    }
}

static bool prepare(struct search *search)
{
    const struct regions *regions = &search->marker->regions;
    size_t bits = 0;
    if (!scratch_reserve(&search->first_bits, regions->list.count * sizeof bits))
        return false;
    for (size_t i = 0; i < regions->list.count; i++) {
        const struct region *region = regions_at(regions, i);
        ((size_t *)search->first_bits.items)[i] = bits;
        if (region->kind == REGION_HEAP || region->kind == REGION_UNCLAIMED)
            bits += (region->range.end - region->range.start) / BLOCK_ALIGNMENT + 1;
        /* libc's globals lead to its free lists. */
        if (region->kind == REGION_GLOBALS && !range_holds(layout.libc, region->range.start) &&
            !range_holds(layout.allocator, region->range.start))
            reader_visit(&search->marker->reader, region->range, visit_globals, search);
    }
    return scratch_reserve(&search->seen, bits / 8 + 1);
}

void holders_find(struct marker *marker)
{
    struct search search = {.marker = marker};
    uint64_t deadline_ns = clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID) + (uint64_t)MAX_CPU_US * NS_PER_US;
    bool ready = prepare(&search);
    for (size_t i = 0;
         ready && i < search.globals.count && clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID) < deadline_ns;
         i++)
        follow(&search, ((struct lead *)search.globals.items)[i]);
    scratch_free(&search.first_bits);
    scratch_free(&search.seen);
    scratch_free(&search.globals);
    scratch_free(&search.waiting);
}
