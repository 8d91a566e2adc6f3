/* Also valid C++. */
#include <pthread.h>
#include <string.h>

#include "phase.h"

PHASE(unlabelled, 150)
PHASE(in_request, 150)
PHASE(in_query, 150)
PHASE(on_other_thread, 150)

static void *run_other_thread(void *unused)
{
    on_other_thread();
    return unused;
}

int main(void)
{
    char name[] = "request";
    pthread_t other;
    prof_tag("user", "a<b>");
    prof_span_begin(name);
    memset(name, 'x', strlen(name));
    CHECK(pthread_create(&other, NULL, run_other_thread, NULL) == 0);
    in_request();

    prof_span_begin("query");
    prof_tag("pod", "inner");
    prof_trace("4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7");
    in_query();
    prof_trace(NULL, NULL);
    prof_tag("pod", NULL);
    prof_span_end();

    prof_span_end();
    prof_tag("user", NULL);
    CHECK(pthread_join(other, NULL) == 0);
    unlabelled();
    CHECK(!dlerror());
    puts("done");
    return 0;
}
