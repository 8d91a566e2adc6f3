/* Time in the kernel, in many brief calls and in single calls that outlast several ticks. */
#include <fcntl.h>
#include <sys/mman.h>

#include "truth.h"

enum { BRIEF_READS = 2000, BRIEF_READ_BYTES = 64 * 1024, LONG_MAPPING_BYTES = 64 * 1024 * 1024 };

static const int64_t run_ns = 1500 * MILLISECOND_NS;

FRAME void user_work(int64_t duration_ns)
{
    burn(duration_ns);
}

FRAME void brief_calls(int zeros)
{
    static char buffer[BRIEF_READ_BYTES];
    for (int64_t left = around(BRIEF_READS); left > 0; left--)
        CHECK(read(zeros, buffer, sizeof buffer) > 0);
}

FRAME void long_calls(size_t size_bytes)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    void *pages = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    CHECK(pages != MAP_FAILED);
    CHECK(munmap(pages, size_bytes) == 0);
}

int main(void)
{
    int zeros = open("/dev/zero", O_RDONLY);
    CHECK(zeros >= 0);
    while (thread_cpu_ns() < run_ns) {
        MEASURE_CPU(user_work, around(20 * MILLISECOND_NS));
        MEASURE_CPU(brief_calls, zeros);
        MEASURE_CPU(long_calls, LONG_MAPPING_BYTES);
    }
}
