#include "prof.h"
#include "truth.h"

int main(void)
{
    doze(30 * MILLISECOND_NS);
    int64_t outer_ns = clock_ns(CLOCK_MONOTONIC);
    prof_span_begin("middle");
    int64_t inner_ns = clock_ns(CLOCK_MONOTONIC);
    doze(40 * MILLISECOND_NS);
    burn(20 * MILLISECOND_NS);
    truth_add("middle", "inner_ns", clock_ns(CLOCK_MONOTONIC) - inner_ns);
    prof_span_end();
    truth_add("middle", "outer_ns", clock_ns(CLOCK_MONOTONIC) - outer_ns);
    doze(30 * MILLISECOND_NS);
}
