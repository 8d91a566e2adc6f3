#include <string.h>

#include "phase.h"

enum { HUGE_BYTES = 1 << 20, DEEP = 1000, VALUES = 100000, EXTRA_ENDS = 3 };

PHASE(under_bad_labels, 30)
PHASE(afterwards, 30)

int main(void)
{
    static char text[HUGE_BYTES];
    for (int i = 0; i < EXTRA_ENDS; i++)
        prof_span_end();
    for (int i = 0; i < VALUES; i++) {
        snprintf(text, sizeof text, "%d", i);
        prof_tag("request", text);
        prof_tag(text, "many keys");
        prof_tag(text, NULL);
    }
    memset(text, 'h', sizeof text - 1);
    prof_tag(NULL, NULL);
    prof_trace(text, NULL);
    prof_span_begin(NULL);
    prof_span_begin(text);
    under_bad_labels();
    for (int i = 0; i < DEEP; i++)
        prof_span_begin("deep");
    for (int i = 0; i < DEEP + 2; i++)
        prof_span_end();

    prof_span_begin("sound");
    afterwards();
    return 0;
}
