/* Keeps blocks in memory that cannot be read or written at exit, and loses one of 77 bytes. */
#include <sys/mman.h>

#include "node.h"

enum { PAGE = 4096, SLOTS = PAGE / sizeof(void *) };

static _Alignas(PAGE) void *initialised[2][SLOTS] = {{""}, {""}};
static _Alignas(PAGE) void *zeroed[SLOTS];
static void **volatile in_heap;

FRAME void hide(void **page, int protection)
{
    page[7] = node_new(200, NULL);
    CHECK(mprotect(page, PAGE, protection) == 0);
}

FRAME void **map(int flags, int fd)
{
    return mmap(NULL, PAGE, PROT_READ | PROT_WRITE, flags, fd, 0);
}

int main(void)
{
    int fd = memfd_create("sealed", 0);
    CHECK(ftruncate(fd, PAGE) == 0);
    hide(map(MAP_SHARED, fd), PROT_READ);
    hide(map(MAP_PRIVATE | MAP_ANONYMOUS, -1), PROT_NONE);
    hide(map(MAP_SHARED | MAP_ANONYMOUS, -1), PROT_NONE);
    hide(initialised[0], PROT_READ);
    hide(initialised[1], PROT_NONE);
    hide(zeroed, PROT_NONE);
    in_heap = aligned_alloc(PAGE, 8 * PAGE);
    hide(in_heap + SLOTS, PROT_NONE);
    in_heap[2 * SLOTS] = node_new(200, NULL);
    USE(node_new(77, NULL));
    return 0;
}
