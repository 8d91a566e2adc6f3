/* Thousands of values, under several spans. One value takes half of the time, but comes too late to
 * be given a clock at once. */
#include "prof.h"
#include "truth.h"

enum { VALUES = 4000, SPANS = 10, RUNS = 400000, NAME_BYTES = 16 };

static void serve(const char *customer, int route, int64_t duration_ns)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "route%d", route);
    prof_tag("customer", customer);
    prof_span_begin("request");
    prof_span_begin(name);
    for (int64_t end_ns = clock_ns(CLOCK_MONOTONIC) + duration_ns;
         clock_ns(CLOCK_MONOTONIC) < end_ns;)
        continue;
    prof_span_end();
    prof_span_end();
}

int main(void)
{
    for (int i = 0; i < RUNS; i++) {
        char customer[NAME_BYTES];
        snprintf(customer, sizeof customer, "%d", i % VALUES);
        serve(customer, i / VALUES % SPANS, MICROSECOND_NS);
        if (i < VALUES)
            continue;
        int64_t before_ns = clock_ns(CLOCK_MONOTONIC);
        serve("large", 0, 2 * MICROSECOND_NS);
        truth_add("large", "elapsed_ns", clock_ns(CLOCK_MONOTONIC) - before_ns);
    }
    truth_add("request", "runs", 2 * RUNS - VALUES);
}
