/* Prints the nanoseconds that a span takes to begin and end, and then a tag to be set. */
#include "prof.h"
#include "target.h"

enum { CALLS = 5000000 };

int main(void)
{
    static const char *const names[] = {"GET /api/orders", "db.query", "render_template", "auth"};
    int64_t began_ns = thread_cpu_ns();
    for (size_t i = 0; i < CALLS; i++) {
        prof_span_begin(names[i % LENGTH(names)]);
        prof_span_end();
    }
    int64_t middle_ns = thread_cpu_ns();
    for (size_t i = 0; i < CALLS; i++)
        prof_tag("endpoint", names[i % LENGTH(names)]);
    printf("%f\n%f\n", (double)(middle_ns - began_ns) / CALLS,
           (double)(thread_cpu_ns() - middle_ns) / CALLS);
    return 0;
}
