/* Loses 20 bodies of 5,000 bytes. Pointers to them stay behind in memory that is handed out again,
 * by the function that the argument names. */
#include <malloc.h>

#include "node.h"

static void *volatile kept[20];

FRAME void *reuse(const char *how, size_t size_bytes)
{
    void *block = NULL;
    if (strcmp(how, "realloc") == 0)
        return realloc(malloc(1), size_bytes);
    if (strcmp(how, "posix_memalign") == 0)
        return posix_memalign(&block, 16, size_bytes) == 0 ? block : NULL;
    return malloc(size_bytes);
}

FRAME void *handle(const char *how, size_t slots)
{
    void *volatile *record = malloc(slots * sizeof *record);
    record[slots - 1] = malloc(5000);
    if (strcmp(how, "shrink") == 0)
        return realloc((void *)record, (slots - 1) * sizeof *record);
    free((void *)record);
    return reuse(how, slots * sizeof *record);
}

int main(int count, char **arguments)
{
    CHECK(count == 3);
    for (size_t i = 0; i < LENGTH(kept); i++)
        kept[i] = handle(arguments[1], strtoul(arguments[2], NULL, 0));
    return 0;
}
