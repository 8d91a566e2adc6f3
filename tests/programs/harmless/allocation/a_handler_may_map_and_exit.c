/* Signals land anywhere in the hooks. Their handler maps memory, and the last one exits. */
#include <sys/mman.h>
#include <sys/time.h>

#include "harmless/witness.h"

enum { SIGNALS = 300, INTERVAL_US = 200 };

static void map_and_unmap(void)
{
    void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    page = mremap(page, 1, 2 * (size_t)PAGE_BYTES, MREMAP_MAYMOVE);
    CHECK(page != MAP_FAILED && munmap(page, 2 * (size_t)PAGE_BYTES) == 0);
}

static void handle(int number)
{
    static int count;
    USE(number);
    map_and_unmap();
    if (++count == SIGNALS)
        _exit(0);
}

int main(void)
{
    at_first();
    signal(SIGALRM, handle);
    ualarm(INTERVAL_US, INTERVAL_US);
    for (;;) {
        void *block = malloc(1);
        USE(block);
        map_and_unmap();
        free(block);
    }
}
