/* Nearly all of the limit that the program's own mappings leave can be used, and the profiler works
 * on once it has been. */
#include <link.h>
#include <sys/mman.h>

#include "harmless/witness.h"

/* The stack, the heap and the loader's small mappings come out of the slack. */
enum { LIMIT_BYTES = 8 << 20, SLACK_BYTES = 512 << 10, STEP_BYTES = 64 << 10 };

static int add_own_image(struct dl_phdr_info *image, size_t size_bytes, void *total_bytes)
{
    (void)size_bytes;
    if (*image->dlpi_name && !strstr(image->dlpi_name, "/libc.") &&
        !strstr(image->dlpi_name, "/ld-"))
        return 0;
    for (int i = 0; i < image->dlpi_phnum; i++) {
        if (image->dlpi_phdr[i].p_type == PT_LOAD)
            *(size_t *)total_bytes += image->dlpi_phdr[i].p_memsz;
    }
    return 0;
}

int main(void)
{
    struct rlimit limit = {LIMIT_BYTES, LIMIT_BYTES};
    SKIP_UNLESS(setrlimit(RLIMIT_MEMLOCK, &limit) == 0, "the limit on locked memory is too low");
    SKIP_UNLESS(getuid() != 0 || setuid(NOBODY) == 0,
                "root has no limit, and no other user exists");
    size_t used_bytes = 0;
    dl_iterate_phdr(add_own_image, &used_bytes);
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    while (mmap(NULL, STEP_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
        used_bytes += STEP_BYTES;
    CHECK(errno == EAGAIN && used_bytes > LIMIT_BYTES - SLACK_BYTES);
    spin();
    CHECK(munlockall() == 0);
    at_last();
}
