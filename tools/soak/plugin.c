/* The library that the soak's target loads, runs and unloads. */
#include "target.h"

void *plugin_work(size_t size_bytes)
{
    burn(around(MILLISECOND_NS));
    return malloc(size_bytes);
}
