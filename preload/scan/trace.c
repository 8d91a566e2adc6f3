#include "scan/trace.h"

#include "scan/chunks.h"
#include "scan/layout.h"

enum {
    WORD_BITS = 64,
    MAX_SUSPECTS = 4 << 20,
    UNLISTED_SHARE = 10,            /* More than one part in this many is much of the heap, */
    MIN_UNLISTED_BYTES = 1024 << 10 /* unless it is as little as a heap may grow meanwhile. */
};

/* A heap, or a sampled block that has a mapping of its own. */
struct span {
    struct address_range range;
    size_t first_granule;
};

/* For 64 granules. A block's granules run up to the next block, and so take in that one's header.
 */
struct bits {
    uint64_t starts;
    uint64_t unreached;
};

struct trace {
    struct marker *marker;
    struct scratch spans;
    struct scratch bits;
    struct scratch pending; /* Ranges of reached blocks whose words have not been read. */
    size_t granule_count;
    uint64_t listed_bytes;
    uint64_t unlisted_bytes;
    size_t stray_count; /* Samples in a heap that cannot be walked, as that of a second libc. */
    bool failed;
};

/* A granule, and the span that it is in; NULL if there is none. */
struct place {
    const struct span *span;
    size_t granule;
};

static struct place place_of(const struct trace *trace, uintptr_t address)
{
    const struct span *spans = trace->spans.items;
    size_t low = 0;
    for (size_t high = trace->spans.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (spans[middle].range.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == trace->spans.count || address < spans[low].range.start)
        return (struct place){0};
    return (struct place){&spans[low],
                          spans[low].first_granule +
                              (address - spans[low].range.start) / CHUNK_GRANULE_BYTES};
}

static uintptr_t address_of(const struct span *span, size_t granule)
{
    return span->range.start + (granule - span->first_granule) * CHUNK_GRANULE_BYTES;
}

static struct bits *bits_of(const struct trace *trace, size_t granule)
{
    return (struct bits *)trace->bits.items + granule / WORD_BITS;
}

static bool is_unreached(const struct trace *trace, struct place place)
{
    return place.span && bits_of(trace, place.granule)->unreached >> place.granule % WORD_BITS & 1;
}

static void flip_unreached(const struct trace *trace, size_t first, size_t end)
{
    for (size_t count; first < end; first += count) {
        count = LESSER(end - first, WORD_BITS - first % WORD_BITS);
        bits_of(trace, first)->unreached ^= UINT64_MAX >> (WORD_BITS - count) << first % WORD_BITS;
    }
}

static size_t first_of_block(const struct trace *trace, size_t granule)
{
    uint64_t mask = UINT64_MAX >> (WORD_BITS - 1 - granule % WORD_BITS);
    for (; !(bits_of(trace, granule)->starts & mask); mask = UINT64_MAX)
        granule -= WORD_BITS;
    return (granule | (WORD_BITS - 1)) -
           (size_t)__builtin_clzll(bits_of(trace, granule)->starts & mask);
}

/* The granule after every block is marked as a start. */
static size_t end_of_block(const struct trace *trace, size_t first)
{
    size_t granule = first + 1;
    uint64_t mask = UINT64_MAX << granule % WORD_BITS;
    for (; !(bits_of(trace, granule)->starts & mask); mask = UINT64_MAX)
        granule += WORD_BITS;
    return granule / WORD_BITS * WORD_BITS +
           (size_t)__builtin_ctzll(bits_of(trace, granule)->starts & mask);
}

static struct address_range usable_range(const struct span *span, size_t first, size_t end)
{
    return (struct address_range){address_of(span, first),
                                  LESSER(address_of(span, end) - WORD_BYTES, span->range.end)};
}

static void add_block(struct address_range range, bool is_chunk, void *context)
{
    struct trace *trace = context;
    struct place place = place_of(trace, range.start);
    *(is_chunk ? &trace->listed_bytes : &trace->unlisted_bytes) += range.end - range.start;
    if (!is_chunk || !place.span)
        return;
    size_t end =
        place.granule +
        ROUND_UP(range.end - range.start + WORD_BYTES, CHUNK_GRANULE_BYTES) / CHUNK_GRANULE_BYTES;
    flip_unreached(trace, place.granule, end);
    bits_of(trace, place.granule)->starts |= UINT64_C(1) << place.granule % WORD_BITS;
    bits_of(trace, end)->starts |= UINT64_C(1) << end % WORD_BITS;
}

/* Spans share no word of bits, and each has room for the mark after its last block. */
static bool add_span(struct trace *trace, struct address_range range)
{
    const struct span *spans = trace->spans.items;
    size_t count = trace->spans.count;
    range.start = ROUND_UP(range.start, CHUNK_GRANULE_BYTES);
    if (range.start >= range.end || (count && range.start < spans[count - 1].range.end))
        return false;
    size_t first_granule = trace->granule_count;
    trace->granule_count +=
        ROUND_UP((range.end - range.start) / CHUNK_GRANULE_BYTES + 3, WORD_BITS);
    struct span *room =
        scratch_reserve(&trace->bits, trace->granule_count / WORD_BITS * sizeof(struct bits))
            ? scratch_push(&trace->spans, sizeof *room)
            : NULL;
    if (room)
        *room = (struct span){range, first_granule};
    trace->failed |= !room;
    return room != NULL;
}

static void list_blocks(struct trace *trace)
{
    const struct marker *marker = trace->marker;
    const struct blocks *samples = &marker->samples;
    for (size_t i = 0; i < marker->regions.list.count; i++) {
        const struct region *region = regions_at(&marker->regions, i);
        if (region->kind == REGION_HEAP)
            add_span(trace, region->range);
        for (size_t next = blocks_above(samples, region->range.start - 1);
             region->kind == REGION_UNCLAIMED && next < samples->list.count &&
             blocks_at(samples, next)->address < region->range.end;
             next++) {
            struct address_range block = block_range(blocks_at(samples, next));
            trace->stray_count += !chunks_has_own_mapping(trace->marker, block.start);
            if (block.end <= region->range.end && add_span(trace, block))
                add_block(block, true, trace);
        }
    }
    chunks_walk(trace->marker, samples, add_block, trace);
}

static void reach(struct trace *trace, uintptr_t pointer, uintptr_t found_at)
{
    struct place place = place_of(trace, pointer);
    if (!is_unreached(trace, place) || is_unreached(trace, place_of(trace, found_at)))
        return;
    size_t first = first_of_block(trace, place.granule);
    size_t end = end_of_block(trace, first);
    struct address_range range = usable_range(place.span, first, end);
    if (pointer >= range.end || layout_is_chunk_link(pointer, found_at, range))
        return;
    flip_unreached(trace, first, end);
    struct address_range *room = scratch_push(&trace->pending, sizeof *room);
    if (room)
        *room = range;
    trace->failed |= !room;
}

static void visit_words(uintptr_t address, const uint64_t *words, size_t count, void *context)
{
    struct trace *trace = context;
    const struct span *spans = trace->spans.items;
    struct address_range all = {spans[0].range.start, spans[trace->spans.count - 1].range.end};
    for (size_t i = 0; i < count; i++) {
        if (range_holds(all, marker_untag(words[i])))
            reach(trace, marker_untag(words[i]), address + i * WORD_BYTES);
    }
}

static void follow_from(struct trace *trace, struct address_range range)
{
    reader_visit(&trace->marker->reader, range, visit_words, trace);
    while (trace->pending.count) {
        range = ((struct address_range *)trace->pending.items)[--trace->pending.count];
        reader_visit(&trace->marker->reader, range, visit_words, trace);
    }
}

/* The rarer kinds of root are left to the check of the suspects. */
static void follow_roots(struct trace *trace)
{
    const struct marker *marker = trace->marker;
    const uint32_t kinds = 1 << REGION_STACK | 1 << REGION_THREAD_LOCAL | 1 << REGION_GLOBALS |
                           1 << REGION_MAPPED | 1 << REGION_FILE | 1 << REGION_UNCLAIMED;
    for (size_t i = 0; i < marker->samples.list.count; i++) {
        if (blocks_at(&marker->samples, i)->is_loaders)
            reach(trace, blocks_at(&marker->samples, i)->address, 0);
    }
    for (size_t i = 0; i < marker->regions.list.count; i++) {
        if (kinds >> regions_at(&marker->regions, i)->kind & 1)
            follow_from(trace, regions_at(&marker->regions, i)->range);
    }
}

/* A list that grows at its front hangs from a block that is newer than the listing. */
static void follow_again(struct address_range range, bool is_chunk, void *trace)
{
    (void)is_chunk;
    follow_from(trace, range);
}

static bool add_suspect(struct blocks *suspects, struct address_range range)
{
    struct block *room =
        suspects->list.count < MAX_SUSPECTS ? scratch_push(&suspects->list, sizeof *room) : NULL;
    if (room)
        *room = (struct block){.address = range.start,
                               .size_high = (range.end - range.start) >> BLOCK_SIZE_LOW_BITS,
                               .size_low = (uint32_t)(range.end - range.start)};
    return room != NULL;
}

static bool list_suspects(const struct trace *trace)
{
    const struct span *span = trace->spans.items;
    const struct span *last = span + trace->spans.count - 1;
    for (size_t granule = 0; granule < trace->granule_count; granule += WORD_BITS) {
        const struct bits *bits = bits_of(trace, granule);
        span += span < last && span[1].first_granule == granule;
        for (uint64_t left = bits->starts & bits->unreached; left; left &= left - 1) {
            size_t first = granule + (size_t)__builtin_ctzll(left);
            if (!add_suspect(&trace->marker->blocks,
                             usable_range(span, first, end_of_block(trace, first))))
                return false;
        }
    }
    return true;
}

bool trace_find_suspects(struct marker *marker, bool has_other_threads)
{
    struct trace trace = {.marker = marker};
    list_blocks(&trace);
    if (trace.spans.count && !trace.failed) {
        follow_roots(&trace);
        if (has_other_threads)
            chunks_walk(marker, &marker->samples, follow_again, &trace);
        trace.failed |= !list_suspects(&trace);
    }
    scratch_free(&trace.spans);
    scratch_free(&trace.bits);
    scratch_free(&trace.pending);
    return !trace.failed && trace.stray_count <= marker->samples.list.count / UNLISTED_SHARE &&
           (trace.unlisted_bytes < MIN_UNLISTED_BYTES ||
            trace.unlisted_bytes < trace.listed_bytes / UNLISTED_SHARE);
}
