/* Keeps blocks only at odd offsets of executable pages, as a compiler's output does, and loses one.
 */
#include <sys/mman.h>

#include "harmless/witness.h"

enum { CODE_BYTES = 64 * PAGE_BYTES, KEPT_BYTES = 48, LOST_BYTES = 100 };

FRAME void emit_pointer(char *place, size_t size_bytes)
{
    void *block = calloc(1, size_bytes);
    memcpy(place, &block, sizeof block);
}

int main(void)
{
    char *code = mmap(NULL, CODE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    /* Each lies across the edge of a page. */
    for (size_t page = 1; page < CODE_BYTES / PAGE_BYTES; page++)
        emit_pointer(code + page * PAGE_BYTES - page % sizeof(void *), KEPT_BYTES);
    emit_pointer(code + 1, LOST_BYTES);
    memset(code + 1, 0, sizeof(void *));
    CHECK(mprotect(code, CODE_BYTES, PROT_READ | PROT_EXEC) == 0);
    SAY("loses 100");
}
