#include "scan/layout.h"

#include "base/peek.h"

enum {
    GLIBC_HEAP_BYTES = 64 << 20,
    JEMALLOC_RECORDS_ALIGNMENT = 2 << 20,
    CHUNK_ALIGNMENT = 16,
    CHUNK_HEADER_BYTES = 16,
    MIN_CHUNK_BYTES = 32,
    CHUNK_FLAGS = 7,
    CHUNK_IS_MAPPED = 2
};

struct glibc_heap {
    uintptr_t arena; /* It follows the head of its first heap. */
    uintptr_t previous;
    size_t used_bytes;
    size_t writable_bytes;
};

struct jemalloc_records {
    size_t size_bytes;
    uintptr_t next;
    uint64_t flags;
    uintptr_t unused_start;
    size_t unused_bytes;
};

struct layout layout;

size_t layout_heap_alignment(void)
{
    return layout_has_libc_allocator() ? GLIBC_HEAP_BYTES : JEMALLOC_RECORDS_ALIGNMENT;
}

static size_t glibc_heap_bytes(uintptr_t start)
{
    struct glibc_heap heap;
    bool fits = peek(&heap, start, sizeof heap) && heap.arena > GLIBC_HEAP_BYTES &&
                heap.arena % GLIBC_HEAP_BYTES < PAGE_BYTES &&
                heap.previous % GLIBC_HEAP_BYTES == 0 && heap.used_bytes &&
                heap.used_bytes <= heap.writable_bytes && heap.writable_bytes <= GLIBC_HEAP_BYTES &&
                heap.writable_bytes % PAGE_BYTES == 0;
    return fits ? heap.writable_bytes : 0;
}

static size_t jemalloc_records_bytes(uintptr_t start)
{
    struct jemalloc_records records;
    bool fits = peek(&records, start, sizeof records) && records.unused_start > start &&
                records.size_bytes % JEMALLOC_RECORDS_ALIGNMENT == 0 &&
                records.unused_bytes < records.size_bytes &&
                records.unused_start + records.unused_bytes == start + records.size_bytes;
    return fits ? records.size_bytes : 0;
}

size_t layout_heap_bytes(uintptr_t start)
{
    return layout_has_libc_allocator() ? glibc_heap_bytes(start) : jemalloc_records_bytes(start);
}

/* Free chunks are doubly linked, so the chunk that is pointed at points back. */
static bool is_free_list_link(uintptr_t chunk, uintptr_t found_at)
{
    struct {
        uintptr_t forward;
        uintptr_t back;
    } links;
    return peek(&links, chunk + CHUNK_HEADER_BYTES, sizeof links) &&
           (links.back + CHUNK_HEADER_BYTES == found_at ||
            links.forward + CHUNK_HEADER_BYTES + WORD_BYTES == found_at);
}

bool layout_is_chunk_link(uintptr_t pointer, uintptr_t found_at, struct address_range block)
{
    if (!layout_has_libc_allocator() || pointer == block.start || pointer % CHUNK_ALIGNMENT ||
        block.end - pointer > WORD_BYTES)
        return false;
    bool in_thread_arena = found_at % GLIBC_HEAP_BYTES < PAGE_BYTES &&
                           glibc_heap_bytes(found_at & -(uintptr_t)GLIBC_HEAP_BYTES);
    return range_holds(layout.libc, found_at) || in_thread_arena ||
           is_free_list_link(pointer, found_at);
}

size_t layout_chunk_bytes(uint64_t header)
{
    size_t chunk_bytes = header & ~(uint64_t)CHUNK_FLAGS;
    bool is_mapped = header & CHUNK_IS_MAPPED;
    if (chunk_bytes < MIN_CHUNK_BYTES || chunk_bytes % (is_mapped ? PAGE_BYTES : CHUNK_ALIGNMENT))
        return 0;
    return chunk_bytes - (is_mapped ? CHUNK_HEADER_BYTES : WORD_BYTES);
}

size_t layout_mapped_chunk_bytes(uintptr_t page)
{
    struct {
        uint64_t padding_bytes;
        uint64_t size_and_flags;
    } header;
    bool fits = peek(&header, page, sizeof header) && !header.padding_bytes &&
                header.size_and_flags % PAGE_BYTES == CHUNK_IS_MAPPED;
    return fits ? header.size_and_flags - CHUNK_IS_MAPPED : 0;
}
