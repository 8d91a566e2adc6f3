#include "scan/thread_blocks.h"

#include "base/compiler.h"
#include "base/peek.h"
#include "scan/pages.h"

enum { ALIGNMENT = 64, SELF_WORD = 2, TID_WORD = 90, JOINED_TID = -1 };

static bool starts_block(const uint64_t *words, uintptr_t address)
{
    return words[0] == address && words[SELF_WORD] == address;
}

enum thread_block_use thread_block_use(uintptr_t pointer)
{
    uint64_t words[THREAD_BLOCK_BYTES / WORD_BYTES];
    if (!peek(words, pointer, sizeof words) || !starts_block(words, pointer))
        return THREAD_BLOCK_ABSENT;
    /* The kernel zeroes it when the thread ends. */
    int32_t tid = (int32_t)words[TID_WORD];
    if (tid)
        return tid == JOINED_TID ? THREAD_BLOCK_SPARE : THREAD_BLOCK_IN_USE;
    /* A detached thread is named as its own joiner, at an offset that varies. */
    for (size_t i = TID_WORD; i < LENGTH_OF(words); i++) {
        if (words[i] == pointer)
            return THREAD_BLOCK_SPARE;
    }
    return THREAD_BLOCK_AWAITS_JOIN;
}

uintptr_t thread_block_below(uintptr_t mapping_end)
{
    uint64_t words[PAGE_BYTES / WORD_BYTES];
    uintptr_t page = mapping_end - PAGE_BYTES;
    if (!pages_resident_bytes((struct address_range){page, mapping_end}) ||
        !peek(words, page, sizeof words))
        return 0;
    for (size_t offset = 0; offset + THREAD_BLOCK_BYTES <= PAGE_BYTES; offset += ALIGNMENT) {
        if (starts_block(&words[offset / WORD_BYTES], page + offset))
            return page + offset;
    }
    return 0;
}
