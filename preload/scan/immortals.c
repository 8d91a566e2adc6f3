#include "scan/immortals.h"

#include "python/layout.h"

/* The checks of `-X dev` put a header before a block, and do so twice for an object. */
enum { DEBUG_HEADER_BYTES = 16, MAX_DEBUG_HEADERS = 2, OBJECT_HEAD_BYTES = 2 * WORD_BYTES };

/* An object starts with its count and its type. An immortal's count is negative, in 32 bits. */
static bool is_immortal_text(struct reader *reader, uintptr_t object)
{
    return reader_word(reader, object + WORD_BYTES) == python.symbols.text_type &&
           (int32_t)reader_word(reader, object) < 0;
}

static bool holds_immortal_text(struct reader *reader, struct address_range block)
{
    for (size_t headers = 0; headers <= MAX_DEBUG_HEADERS; headers++) {
        uintptr_t object = block.start + headers * DEBUG_HEADER_BYTES;
        if (range_holds_all(block, object, OBJECT_HEAD_BYTES) && is_immortal_text(reader, object))
            return true;
    }
    return false;
}

void immortals_mark(struct marker *marker)
{
    for (size_t i = 0; python.symbols.text_type && i < marker->blocks.list.count; i++) {
        const struct block *block = blocks_at(&marker->blocks, i);
        if (block->mark == BLOCK_UNREACHED &&
            holds_immortal_text(&marker->reader, block_range(block)))
            marker_visit_root(block->address, marker);
    }
}
