#include "scan/suspects.h"

#include "scan/chunks.h"
#include "scan/layout.h"
#include "scan/trace.h"

/* While families are formed, a suspect's link is the head that first led to it, and a head's entry
 * in `families` is the later head that first led to one of its blocks. Both count from 1. */

static uint32_t *families_of(const struct marker *marker)
{
    return marker->families.items;
}

static void adopt(struct marker *marker, struct block *block)
{
    uint32_t *room = scratch_push(&marker->pending, sizeof *room);
    block->link = marker->link;
    if (room)
        *room = (uint32_t)(block - blocks_at(&marker->blocks, 0));
    marker->out_of_memory |= !room;
}

/* Only one later head takes over an earlier one's blocks. Otherwise a stale pointer that all lost
 * blocks have in common would make one family of them. */
static void visit_relatives(uintptr_t address, const uint64_t *words, size_t count, void *context)
{
    struct marker *marker = context;
    for (size_t i = 0; i < count; i++) {
        uintptr_t pointer = marker_untag(words[i]);
        struct block *block = block_filter_passes(marker->blocks.unreached, pointer)
                                  ? blocks_find(&marker->blocks, pointer)
                                  : NULL;
        if (!block || block->link == marker->link ||
            layout_is_chunk_link(pointer, address + i * WORD_BYTES, block_range(block)))
            continue;
        if (!block->link)
            adopt(marker, block);
        else if (!families_of(marker)[block->link - 1])
            families_of(marker)[block->link - 1] = marker->link;
    }
}

/* A freed block's stale pointers must not cut one structure into many. */
static bool may_be_head(struct marker *marker, const struct block *block)
{
    return !block->link && (blocks_find(&marker->samples, block->address) ||
                            !chunks_looks_cached(marker, block->address));
}

static void follow_heads(struct marker *marker)
{
    const struct blocks *suspects = &marker->blocks;
    for (size_t i = 0; i < suspects->list.count && !marker->reader.stopped; i++) {
        if (!may_be_head(marker, blocks_at(suspects, i)))
            continue;
        marker->link = (uint32_t)i + 1;
        for (adopt(marker, blocks_at(suspects, i)); marker->pending.count;) {
            uint32_t next = ((uint32_t *)marker->pending.items)[--marker->pending.count];
            reader_visit(&marker->reader, block_range(blocks_at(suspects, next)), visit_relatives,
                         marker);
        }
    }
}

/* Leaves in `families`, for each suspect, the index of its family's last head. */
static void form_families(struct marker *marker)
{
    const struct blocks *suspects = &marker->blocks;
    uint32_t *families = families_of(marker);
    blocks_filter_unreached(&marker->blocks);
    follow_heads(marker);
    for (size_t i = suspects->list.count; i--;)
        families[i] = families[i] ? families[families[i] - 1] : (uint32_t)i;
    for (size_t i = 0; i < suspects->list.count; i++) {
        struct block *block = blocks_at(suspects, i);
        if (block->link)
            families[i] = families[block->link - 1];
        block->link = 0;
    }
}

bool suspects_open(struct marker *marker, bool has_other_threads)
{
    marker->samples = marker->blocks;
    marker->blocks = (struct blocks){.born_before_us = marker->samples.born_before_us};
    bool is_whole = regions_list(&marker->regions) == WIRE_SCAN_DONE &&
                    trace_find_suspects(marker, has_other_threads);
    if (!scratch_reserve(&marker->blocks.filter, marker->samples.filter.capacity_bytes) ||
        !scratch_reserve(&marker->families, marker->blocks.list.count * sizeof(uint32_t))) {
        marker->out_of_memory = true;
        marker->blocks.list.count = 0;
        return false;
    }
    if (suspects_count_samples(marker))
        form_families(marker);
    return is_whole;
}

/* A chunk that has been split or merged since the trace is no longer the suspect that it was. */
static void read_unless_suspect(struct address_range range, bool is_chunk, void *context)
{
    struct marker *marker = context;
    const struct block *suspect =
        is_chunk && block_filter_passes(marker->blocks.unreached, range.start)
            ? blocks_find(&marker->blocks, range.start)
            : NULL;
    if (!suspect || suspect->mark == BLOCK_REACHED || suspect->address != range.start ||
        block_range(suspect).end != range.end)
        marker_read_root(marker, range);
}

static void clear(struct marker *marker, size_t index)
{
    struct block *block = blocks_at(&marker->blocks, index);
    marker->marked_count += block->mark != BLOCK_REACHED;
    block->mark = BLOCK_REACHED;
}

void suspects_end_pass(struct marker *marker, bool has_other_threads)
{
    const struct blocks *suspects = &marker->blocks;
    chunks_walk(marker, &marker->samples, read_unless_suspect, marker);
    for (size_t i = 0; has_other_threads && i < suspects->list.count; i++) {
        if (blocks_at(suspects, i)->mark == BLOCK_REACHED)
            clear(marker, families_of(marker)[i]);
    }
    for (size_t i = 0; has_other_threads && i < suspects->list.count; i++) {
        if (blocks_at(suspects, families_of(marker)[i])->mark == BLOCK_REACHED)
            clear(marker, i);
    }
}

/* NULL if the sample is not a suspect, or has been cleared. */
static const struct block *suspect_of(struct marker *marker, const struct block *sample)
{
    const struct block *suspect = blocks_find(&marker->blocks, sample->address);
    return suspect && suspect->mark == BLOCK_UNREACHED && suspect->address == sample->address &&
                   block_range(suspect).end >= block_range(sample).end
               ? suspect
               : NULL;
}

size_t suspects_count_samples(struct marker *marker)
{
    size_t count = 0;
    for (size_t i = 0; i < marker->samples.list.count; i++)
        count += suspect_of(marker, blocks_at(&marker->samples, i)) != NULL;
    return count;
}

/* The link of a family's last head is its first sample, counted from 1. */
static void judge_sample(struct marker *marker, size_t index)
{
    struct block *sample = blocks_at(&marker->samples, index);
    const struct block *suspect = suspect_of(marker, sample);
    if (!suspect) {
        sample->mark = BLOCK_REACHED;
        return;
    }
    size_t family = families_of(marker)[suspect - blocks_at(&marker->blocks, 0)];
    struct block *head = blocks_at(&marker->blocks, family);
    if (!head->link) {
        head->link = (uint32_t)index + 1;
        return;
    }
    sample->mark = BLOCK_INDIRECT;
    sample->link = head->link - 1;
}

void suspects_close(struct marker *marker)
{
    for (size_t i = 0; i < marker->blocks.list.count; i++)
        blocks_at(&marker->blocks, i)->link = 0;
    for (size_t i = 0; i < marker->samples.list.count; i++)
        judge_sample(marker, i);
    blocks_free(&marker->blocks);
    scratch_free(&marker->families);
    marker->blocks = marker->samples;
    marker->samples = (struct blocks){0};
}
