/* A library whose block outlives it. */
#include "target.h"

void *plugin_allocate(size_t size_bytes);

void *plugin_allocate(size_t size_bytes)
{
    void *block = malloc(size_bytes);
    USE(block);
    return block;
}
