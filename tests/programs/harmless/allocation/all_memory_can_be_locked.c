/* The limit has room for the program, and none for the profiler's tables. */
#include <sys/mman.h>

#include "harmless/witness.h"

enum { LIMIT_BYTES = 8 << 20 };

static bool is_locked(void *address)
{
    void *page = (void *)((uintptr_t)address & -(uintptr_t)PAGE_BYTES);
    return msync(page, PAGE_BYTES, MS_INVALIDATE) == -1 && errno == EBUSY;
}

int main(void)
{
    struct rlimit limit = {LIMIT_BYTES, LIMIT_BYTES};
    SKIP_UNLESS(setrlimit(RLIMIT_MEMLOCK, &limit) == 0, "the limit on locked memory is too low");
    SKIP_UNLESS(getuid() != 0 || setuid(NOBODY) == 0,
                "root has no limit, and no other user exists");
    at_first();
    void *block = malloc(1);
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    CHECK(is_locked(block) && is_locked(&limit));
    CHECK(is_locked(mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)));
    CHECK(munlockall() == 0 && !is_locked(block));
    at_last();
}
