/* At exit there is a sealed block, a mapping past its file's end, and a thread that unmaps. */
#include <sys/mman.h>

#include "harmless/witness.h"

enum { REGION_BYTES = 1 << 20 };

static void *volatile kept[2];

static void *keep_unmapping(void *unused)
{
    for (;;) {
        void *region = mmap(NULL, REGION_BYTES, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        munmap(region, REGION_BYTES);
    }
    return unused;
}

int main(void)
{
    int file = memfd_create("short", 0);
    CHECK(ftruncate(file, REGION_BYTES) == 0);
    kept[0] = mmap(NULL, REGION_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    kept[1] = aligned_alloc(PAGE_BYTES, PAGE_BYTES);
    memset(kept[0], 1, REGION_BYTES);
    CHECK(ftruncate(file, 0) == 0 && mprotect(kept[1], PAGE_BYTES, PROT_NONE) == 0);
    at_first();
    start_thread(keep_unmapping);
}
