/* Work of about one tick alternates with a system call of several. */
#include <fcntl.h>

#include "truth.h"

enum { READ_BYTES = 4 << 20 };

static const int64_t run_ns = 4 * SECOND_NS;

FRAME void user_work(int64_t steps)
{
    for (int64_t step = 0; step < steps; step++)
        USE(step);
}

FRAME void long_call(int source)
{
    static char buffer[READ_BYTES];
    CHECK(read(source, buffer, sizeof buffer) == sizeof buffer);
}

int main(void)
{
    int source = open("/dev/urandom", O_RDONLY);
    int64_t steps = steps_in(5 * MILLISECOND_NS);
    while (thread_cpu_ns() < run_ns) {
        MEASURE_CPU(user_work, around(steps));
        MEASURE_CPU(long_call, source);
    }
}
