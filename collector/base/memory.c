#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

void *memory_zeroed(size_t count, size_t size_bytes)
{
    return memory_checked(calloc(count ? count : 1, size_bytes));
}

void *memory_resize(void *block, size_t count, size_t size_bytes)
{
    return memory_checked(reallocarray(block, count ? count : 1, size_bytes));
}

char *memory_copy_string(const char *text)
{
    return memory_checked(strdup(text));
}

char *memory_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return memory_checked(length < 0 ? NULL : text);
}
