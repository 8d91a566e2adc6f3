/* Each function leaves a known number of pages mapped, and prints it. */
#include <fcntl.h>
#include <sys/mman.h>

#include "target.h"

enum { PAGE = 4096, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

INLINE char *map(void *at, size_t pages, int protection, int flags)
{
    char *start = mmap(at, pages * PAGE, protection, flags | (at ? MAP_FIXED : 0),
                       flags & MAP_ANONYMOUS ? -1 : open("/proc/self/exe", O_RDONLY), 0);
    CHECK(start != MAP_FAILED);
    return start;
}

#define LEAVES(pages) printf("%s mapped %d\n", __func__, (pages)*PAGE)

FRAME void splits(void)
{
    char *start = map(NULL, 10, PROT_WRITE, ANONYMOUS);
    CHECK(munmap(start + 3 * PAGE, PAGE + 1) == 0 && munmap(start + 1, PAGE) != 0);
    LEAVES(8);
}

FRAME void overlaps(char *start)
{
    map(start + 2 * PAGE, 3, PROT_WRITE, ANONYMOUS);
    LEAVES(3);
}

FRAME void is_overlapped(void)
{
    char *start = map(NULL, 10, PROT_WRITE, ANONYMOUS);
    overlaps(start);
    map(start + 9 * PAGE, 1, PROT_READ, MAP_PRIVATE);
    LEAVES(6 + 3);
}

FRAME void moves(char *start)
{
    start = mremap(start, 4 * PAGE, 1000 * PAGE, MREMAP_MAYMOVE);
    CHECK(start != MAP_FAILED && mremap(start, 1000 * PAGE, (size_t)1 << 60, 0) == MAP_FAILED);
    LEAVES(1000);
}

FRAME void reserves(void)
{
    map(map(NULL, 100000, PROT_NONE, ANONYMOUS), 5, PROT_WRITE, ANONYMOUS);
    LEAVES(5);
}

FRAME void maps_no_memory_itself(void)
{
    CHECK(mremap(map(NULL, 1, PROT_READ, MAP_PRIVATE), PAGE, 2 * PAGE, MREMAP_MAYMOVE) !=
          MAP_FAILED);
    CHECK(munmap(map(NULL, 50, PROT_WRITE, ANONYMOUS), 50 * PAGE) == 0);
    USE(malloc(64 << 20));
    LEAVES(0);
}

int main(void)
{
    splits();
    is_overlapped();
    moves(map(NULL, 4, PROT_WRITE, ANONYMOUS));
    reserves();
    maps_no_memory_itself();
    return 0;
}
