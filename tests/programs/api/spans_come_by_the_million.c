/* Each with a tag that has a hundred values. */
#include "prof.h"
#include "target.h"

enum { RUNS = 1000000, VALUES = 100, VALUE_BYTES = 4 };

int main(void)
{
    static char values[VALUES][VALUE_BYTES];
    for (int i = 0; i < VALUES; i++)
        snprintf(values[i], sizeof values[i], "%d", i);
    for (int i = 0; i < RUNS; i++) {
        prof_tag("shard", values[i % VALUES]);
        prof_span_begin("outer");
        prof_span_begin("inner");
        prof_span_end();
        prof_span_end();
    }
}
