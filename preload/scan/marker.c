#include "scan/marker.h"

#include <limits.h>

#include "scan/layout.h"

static uint32_t index_of(const struct marker *marker, const struct block *block)
{
    return (uint32_t)(block - blocks_at(&marker->blocks, 0));
}

static void mark(struct marker *marker, struct block *block)
{
    block->mark = marker->mark;
    block->link = marker->link;
    marker->marked_count++;
    if (marker->method == WIRE_SCAN_OF_SAMPLES)
        return;
    uint32_t *room = scratch_push(&marker->pending, sizeof *room);
    if (room)
        *room = index_of(marker, block);
    marker->out_of_memory |= !room;
}

/* The unreached block that a word points into, or NULL. */
PROF_INLINE struct block *newly_reached(struct marker *marker, struct block_filter filter,
                                        uint64_t word, uintptr_t found_at)
{
    uintptr_t pointer = marker_untag(word);
    if (likely(!block_filter_passes(filter, pointer)))
        return NULL;
    struct block *block = blocks_find(&marker->blocks, pointer);
    if (!block || block->mark != BLOCK_UNREACHED || range_holds(block_range(block), found_at) ||
        layout_is_chunk_link(pointer, found_at, block_range(block)))
        return NULL;
    /* Another allocator's variables mark places in its heap, which blocks later cover. */
    return pointer != block->address && range_holds(layout.allocator, found_at) ? NULL : block;
}

static void visit_words(uintptr_t address, const uint64_t *words, size_t count, void *context)
{
    struct marker *marker = context;
    struct block_filter filter = marker->blocks.unreached;
    for (size_t i = 0; i < count; i++) {
        struct block *block = newly_reached(marker, filter, words[i], address + i * WORD_BYTES);
        if (block)
            mark(marker, block);
    }
}

/* A packed structure has pointers at any offset, and one can straddle two visits. In data, only a
 * block's exact start counts: there are seven times as many chances to look like a pointer. */
PROF_INLINE void visit_unaligned(struct marker *marker, uintptr_t address, const uint64_t *words,
                                 size_t count, bool is_code)
{
    struct block_filter filter = marker->blocks.unreached;
    uint64_t before = address == marker->last_end ? marker->last_word : 0;
    for (size_t i = 0; i < count; before = words[i++], address += WORD_BYTES) {
#pragma GCC unroll 8
        for (unsigned shift = CHAR_BIT; shift < WORD_BYTES * CHAR_BIT; shift += CHAR_BIT) {
            uint64_t word = before >> shift | words[i] << (WORD_BYTES * CHAR_BIT - shift);
            if (!is_code && likely(word - filter.start >= filter.span_bytes || word % WORD_BYTES))
                continue;
            struct block *block = newly_reached(marker, filter, word, address);
            if (block && (is_code || word == block->address))
                mark(marker, block);
        }
    }
    marker->last_word = before;
    marker->last_end = address;
}

static void visit_data(uintptr_t address, const uint64_t *words, size_t count, void *marker)
{
    visit_words(address, words, count, marker);
    visit_unaligned(marker, address, words, count, false);
}

void marker_visit_root(uint64_t word, void *marker)
{
    ((struct marker *)marker)->link = 0;
    visit_words(0, &word, 1, marker);
}

uint32_t marker_add_holder(struct marker *marker, uintptr_t address)
{
    uintptr_t *room = scratch_push(&marker->holders, sizeof *room);
    if (!room)
        return 0;
    *room = address;
    return (uint32_t)marker->holders.count;
}

static void visit_globals(uintptr_t address, const uint64_t *words, size_t count, void *context)
{
    struct marker *marker = context;
    struct block_filter filter = marker->blocks.unreached;
    for (size_t i = 0; i < count; i++) {
        struct block *block = newly_reached(marker, filter, words[i], address + i * WORD_BYTES);
        if (block) {
            marker->link = marker_add_holder(marker, address + i * WORD_BYTES);
            mark(marker, block);
        }
    }
    marker->link = 0;
    visit_unaligned(marker, address, words, count, false);
}

/* A program may keep pointers in all that malloc_usable_size grants. */
static void read_block(struct marker *marker, const struct block *block)
{
    struct address_range range = block_range(block);
    struct live_block record;
    if (blocks_record(&marker->blocks, block, &record))
        range.end = GREATER(range.end, range.start + live_usable_bytes(&record));
    marker->link = block->link;
    reader_visit(&marker->reader, range, visit_data, marker);
}

void marker_follow(struct marker *marker)
{
    while (marker->pending.count)
        read_block(marker, blocks_at(&marker->blocks,
                                     ((uint32_t *)marker->pending.items)[--marker->pending.count]));
}

static void read_root(struct marker *marker, struct address_range range)
{
    marker->link = 0;
    reader_visit(&marker->reader, range, visit_data, marker);
    marker_follow(marker);
}

void marker_read_root(struct marker *marker, struct address_range range)
{
    read_root(marker, range);
}

/* Generated code holds pointers as the operands of instructions. */
static void visit_code(uintptr_t address, const uint64_t *words, size_t count, void *marker)
{
    visit_words(address, words, count, marker);
    visit_unaligned(marker, address, words, count, true);
}

static void read_code(struct marker *marker, struct address_range range)
{
    marker->link = 0;
    reader_visit(&marker->reader, range, visit_code, marker);
    marker_follow(marker);
}

/* glibc gives a large block a mapping of its own, which nothing tells from any other. */
static void read_between_blocks(struct marker *marker, struct address_range range)
{
    const struct blocks *blocks = &marker->blocks;
    size_t index = blocks_above(blocks, range.start);
    for (index -= index > 0; index < blocks->list.count && range.start < range.end; index++) {
        struct address_range block = block_range(blocks_at(blocks, index));
        read_root(marker, (struct address_range){range.start, LESSER(block.start, range.end)});
        range.start = GREATER(range.start, block.end);
    }
    read_root(marker, range);
}

static void read_region(struct marker *marker, const struct region *region)
{
    bool everywhere = marker->method == WIRE_SCAN_OF_SAMPLES;
    switch (region->kind) {
    case REGION_SHIM:
    case REGION_DEAD_FRAMES:
    case REGION_RECORDS:
        break;
    case REGION_CODE:
        read_code(marker, region->range);
        break;
    case REGION_HEAP:
    case REGION_DEAD_STACK:
        if (everywhere)
            read_root(marker, region->range);
        break;
    case REGION_UNCLAIMED:
        if (everywhere)
            read_root(marker, region->range);
        else if (layout_has_libc_allocator())
            read_between_blocks(marker, region->range);
        break;
    default:
        read_root(marker, region->range);
    }
}

/* Blocks that are newer than the scan are not judged, so they count as reached. */
static void read_if_new(const struct live_block *record, struct live_visit *visit, void *context)
{
    struct marker *marker = context;
    (void)visit;
    if (record->origin.birth_us >= marker->blocks.born_before_us &&
        !(record->address & LIVE_POOL_MARK))
        read_root(marker, (struct address_range){record->address,
                                                 record->address + live_usable_bytes(record)});
}

void marker_pass(struct marker *marker)
{
    const struct regions *regions = &marker->regions;
    bool from_roots = marker->method == WIRE_SCAN_FROM_ROOTS;
    bool is_repeat = marker->marked_count > 0;
    marker->mark = BLOCK_REACHED;
    reader_forget(&marker->reader);

    /* A pointer may have moved into a block that has been read already. */
    for (size_t i = 0; from_roots && is_repeat && i < marker->blocks.list.count; i++) {
        if (blocks_at(&marker->blocks, i)->mark == BLOCK_REACHED)
            read_block(marker, blocks_at(&marker->blocks, i));
    }
    /* Globals come first, so that a block is put down to one whenever it can be. */
    for (size_t i = 0; from_roots && i < regions->list.count; i++) {
        if (regions_at(regions, i)->kind == REGION_GLOBALS)
            reader_visit(&marker->reader, regions_at(regions, i)->range, visit_globals, marker);
        marker_follow(marker);
    }
    for (size_t i = 0; i < regions->list.count; i++) {
        if (!from_roots || regions_at(regions, i)->kind != REGION_GLOBALS)
            read_region(marker, regions_at(regions, i));
    }
    read_root(marker, layout.environment);
    for (size_t i = 0; i < marker->blocks.list.count; i++) {
        struct block *block = blocks_at(&marker->blocks, i);
        marker->link = 0;
        if (block->is_loaders && block->mark == BLOCK_UNREACHED)
            mark(marker, block);
    }
    marker_follow(marker);
    if (from_roots && marker->blocks.born_before_us != UINT64_MAX)
        live_table_walk(read_if_new, marker);
}

/* A head that a later head leads to becomes indirect in its turn, and takes its blocks along. */
void marker_find_indirect(struct marker *marker)
{
    marker->mark = BLOCK_INDIRECT;
    for (size_t i = 0; i < marker->blocks.list.count; i++) {
        struct block *head = blocks_at(&marker->blocks, i);
        struct live_block record;
        if (head->mark != BLOCK_UNREACHED)
            continue;
        /* A cycle must not lead back to its head, and a freed block is the head of nothing. */
        head->mark = BLOCK_REACHED;
        if (!blocks_record(&marker->blocks, head, &record))
            continue;
        head->link = (uint32_t)i;
        read_block(marker, head);
        marker_follow(marker);
        head->mark = BLOCK_UNREACHED;
    }
}
