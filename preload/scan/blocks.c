#include "scan/blocks.h"

#include <string.h>

#include "sample/heap_stack.h"
#include "unwind/module.h"

_Static_assert(sizeof(struct block) == SORT_ITEM_BYTES, "blocks are sorted");

enum { FILTER_BYTES = (1 << BLOCK_FILTER_BITS) / 8 };

static bool is_loaders(uint32_t stack)
{
    while (stack > WIRE_STACK_CUT && frame_is_label(stacks_node(&heap_stacks, stack)->frame))
        stack = stacks_node(&heap_stacks, stack)->parent;
    if (stack <= WIRE_STACK_CUT)
        return false;
    const struct module *module =
        module_by_id(frame_module_id(stacks_node(&heap_stacks, stack)->frame));
    return module && (module->flags & WIRE_MODULE_LOADER);
}

static void take_block(const struct live_block *record, struct live_visit *visit, void *context)
{
    struct blocks *blocks = context;
    uint64_t size_bytes = record->state.size_bytes;
    (void)visit;
    if (record->origin.birth_us >= blocks->born_before_us || blocks->failed ||
        (record->address & LIVE_POOL_MARK))
        return;
    struct block *block =
        blocks->list.count < UINT32_MAX ? scratch_push(&blocks->list, sizeof *block) : NULL;
    blocks->failed = !block;
    if (block)
        *block = (struct block){.address = record->address,
                                .size_high = size_bytes >> BLOCK_SIZE_LOW_BITS,
                                .size_low = (uint32_t)size_bytes,
                                .is_loaders = is_loaders(record->origin.stack)};
}

bool blocks_take(struct blocks *blocks, uint64_t born_before_us)
{
    blocks->born_before_us = born_before_us;
    live_table_walk(take_block, blocks);
    sort_by_address(blocks->list.items, blocks->list.count);
    return !blocks->failed && scratch_reserve(&blocks->filter, FILTER_BYTES);
}

void blocks_free(struct blocks *blocks)
{
    scratch_free(&blocks->list);
    scratch_free(&blocks->filter);
    *blocks = (struct blocks){0};
}

static size_t search(const struct blocks *blocks, uintptr_t address, size_t low, size_t high)
{
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (blocks_at(blocks, middle)->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t blocks_above(const struct blocks *blocks, uintptr_t address)
{
    return search(blocks, address, 0, blocks->list.count);
}

/* Pointers that lie together mostly point at blocks that lie together. */
struct block *blocks_find(struct blocks *blocks, uintptr_t address)
{
    enum { NEAR = 16 };
    size_t low = blocks->last_found - LESSER(blocks->last_found, NEAR);
    size_t high = LESSER(blocks->last_found + NEAR, blocks->list.count);
    size_t above = search(blocks, address, low, high);
    if (above == low || above == high)
        above = blocks_above(blocks, address);
    if (!above)
        return NULL;
    blocks->last_found = above - 1;
    struct block *block = blocks_at(blocks, above - 1);
    return address < block_range(block).end ? block : NULL;
}

size_t blocks_filter_unreached(struct blocks *blocks)
{
    uint64_t *filter = memset(blocks->filter.items, 0, FILTER_BYTES);
    size_t count = 0;
    struct address_range all = {0};
    for (size_t i = 0; i < blocks->list.count; i++) {
        if (blocks_at(blocks, i)->mark != BLOCK_UNREACHED)
            continue;
        struct address_range range = block_range(blocks_at(blocks, i));
        all.start = count++ ? all.start : range.start;
        all.end = GREATER(all.end, range.end);
        size_t first = range.start >> BLOCK_FILTER_GRAIN_BITS;
        size_t last =
            LESSER((range.end - 1) >> BLOCK_FILTER_GRAIN_BITS, first + (1 << BLOCK_FILTER_BITS));
        for (size_t grain = first; grain <= last; grain++)
            filter[grain % (1 << BLOCK_FILTER_BITS) / 64] |= UINT64_C(1) << grain % 64;
    }
    blocks->unreached = (struct block_filter){all.start, all.end - all.start, filter};
    return count;
}

bool blocks_record(const struct blocks *blocks, const struct block *block,
                   struct live_block *record)
{
    return live_table_find(block->address, record) &&
           record->origin.birth_us < blocks->born_before_us;
}
