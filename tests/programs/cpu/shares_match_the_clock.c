/* Three functions take turns, in the ratio 6:3:1. */
#include "truth.h"

static const int64_t run_ns = 1500 * MILLISECOND_NS;

FRAME void heavy(int64_t duration_ns)
{
    burn(duration_ns);
}

FRAME void medium(int64_t duration_ns)
{
    burn(duration_ns);
}

FRAME void light(int64_t duration_ns)
{
    burn(duration_ns);
}

int main(void)
{
    while (thread_cpu_ns() < run_ns) {
        MEASURE_CPU(heavy, around(6 * MILLISECOND_NS));
        MEASURE_CPU(medium, around(3 * MILLISECOND_NS));
        MEASURE_CPU(light, around(MILLISECOND_NS));
    }
}
