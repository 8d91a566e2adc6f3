/* One span is open from start to end. Each line of input runs another inside it. */
#include "prof.h"
#include "target.h"

int main(void)
{
    char line[BUFSIZ];
    prof_span_begin("outer");
    while (puts("ready") >= 0 && fflush(stdout) == 0 && fgets(line, sizeof line, stdin)) {
        doze(100 * MILLISECOND_NS);
        prof_span_begin("inner");
        doze(20 * MILLISECOND_NS);
        prof_span_end();
        puts("did");
    }
}
