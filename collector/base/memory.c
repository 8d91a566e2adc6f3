#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4 << 10, LARGE_BLOCK_BYTES = 4 << 20 };

static void (*exhaustion_handler)(void);

void memory_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

void *memory_checked(void *block)
{
    if (block)
        return block;
    if (exhaustion_handler)
        exhaustion_handler();
    abort();
}

/* Huge pages save most of a large table's page faults and TLB misses. The advice covers the
 * block's first and last page too: a mapping that is split could not be moved by realloc. */
static void *advised(void *block, size_t size_bytes)
{
    size_t offset_bytes = (uintptr_t)block % PAGE_BYTES;
    if (size_bytes >= LARGE_BLOCK_BYTES)
        madvise((char *)block - offset_bytes, offset_bytes + malloc_usable_size(block),
                MADV_HUGEPAGE);
    return block;
}

void *memory_zeroed(size_t count, size_t size_bytes)
{
    return advised(memory_checked(calloc(count ? count : 1, size_bytes)), count * size_bytes);
}

void *memory_resize(void *block, size_t count, size_t size_bytes)
{
    return advised(memory_checked(reallocarray(block, count ? count : 1, size_bytes)),
                   count * size_bytes);
}

char *memory_copy_string(const char *text)
{
    return memory_checked(strdup(text));
}

char *memory_copy_start(const char *text, size_t length)
{
    return memory_checked(strndup(text, length));
}

char *memory_format_list(const char *format, va_list arguments)
{
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    return memory_checked(length < 0 ? NULL : text);
}

char *memory_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_format_list(format, arguments);
    va_end(arguments);
    return text;
}
