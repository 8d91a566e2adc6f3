/* Serves as many requests as its argument says, on two threads, each with a trace of its own. */
#include <pthread.h>

#include "prof.h"
#include "target.h"

enum { STEP_NS = 100000, ID_BYTES = 33, BLOCK_BYTES = 4096, CUSTOMERS = 3 };

static int request_count;

FRAME void read_rows(void)
{
    burn(2 * STEP_NS);
}

FRAME void render(void)
{
    burn(STEP_NS);
    void *page = malloc(BLOCK_BYTES);
    USE(page);
}

FRAME void serve(int number)
{
    static const char *const customers[CUSTOMERS] = {"acme", "a=b&c", "<i>"};
    char trace[ID_BYTES];
    snprintf(trace, sizeof trace, "%032x", number);
    prof_trace(trace, "00f067aa0ba902b7");
    prof_tag("customer", customers[number % CUSTOMERS]);
    prof_span_begin(number < request_count / 2 ? "GET /cart" : "POST /pay (v2)");
    prof_span_begin("query");
    read_rows();
    prof_span_end();
    render();
    prof_span_end();
}

static void *serve_every_other(void *first)
{
    for (int number = *(int *)first; number < request_count; number += 2)
        serve(number);
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    request_count = (int)strtol(argv[1], NULL, 0);
    pthread_t other;
    CHECK(pthread_create(&other, NULL, serve_every_other, &(int){1}) == 0);
    serve_every_other(&(int){0});
    CHECK(pthread_join(other, NULL) == 0);
    return 0;
}
