/* Spans and tags of every length, timed by the program too: from inside them, which the profile
 * cannot be below, and from outside, which it cannot be above. */
#include <pthread.h>

#include "prof.h"
#include "truth.h"

enum { REQUESTS = 200, CUSTOMERS = 50, BRIEF_THREADS = 20, NAME_BYTES = 16 };

struct timing {
    const char *name;
    int64_t outer_ns;
    int64_t inner_ns;
};

static void stop_inside(struct timing timing)
{
    truth_add(timing.name, "inner_ns", clock_ns(CLOCK_MONOTONIC) - timing.inner_ns);
}

static void stop_outside(struct timing timing)
{
    truth_add(timing.name, "outer_ns", clock_ns(CLOCK_MONOTONIC) - timing.outer_ns);
    truth_add(timing.name, "runs", 1);
}

static struct timing begin(const char *name)
{
    struct timing timing = {name, clock_ns(CLOCK_MONOTONIC), 0};
    prof_span_begin(name);
    timing.inner_ns = clock_ns(CLOCK_MONOTONIC);
    return timing;
}

static void end(struct timing timing)
{
    stop_inside(timing);
    prof_span_end();
    stop_outside(timing);
}

FRAME void render(void)
{
    burn(around(MILLISECOND_NS));
}

FRAME void ask_database(void)
{
    struct timing query = begin("query");
    doze(around(2 * MILLISECOND_NS));
    end(query);
}

FRAME void serve(int number)
{
    char customer[NAME_BYTES];
    snprintf(customer, sizeof customer, "%d", number % CUSTOMERS);
    struct timing tagged = {"customer", clock_ns(CLOCK_MONOTONIC), 0};
    prof_tag("customer", customer);
    tagged.inner_ns = clock_ns(CLOCK_MONOTONIC);

    struct timing request = begin("request");
    render();
    ask_database();
    end(request);

    if (number % CUSTOMERS == 0)
        stop_inside(tagged);
    prof_tag("customer", NULL);
    if (number % CUSTOMERS == 0)
        stop_outside(tagged);
}

FRAME void *run_briefly(void *unused)
{
    struct timing brief = begin("brief_thread");
    doze(MILLISECOND_NS);
    end(brief);
    return unused;
}

int main(void)
{
    struct timing once = begin("once");
    doze(100 * MICROSECOND_NS);
    end(once);
    for (int i = 0; i < REQUESTS; i++) {
        serve(i);
        burn(around(500 * MICROSECOND_NS));
    }
    for (int i = 0; i < BRIEF_THREADS; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, run_briefly, NULL) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
    struct timing traced = {"trace", clock_ns(CLOCK_MONOTONIC), 0};
    prof_trace("4bf92f35", NULL);
    traced.inner_ns = clock_ns(CLOCK_MONOTONIC);
    doze(3 * MILLISECOND_NS);
    stop_inside(traced);
    prof_trace(NULL, NULL);
    stop_outside(traced);

    struct timing unended = begin("unended");
    doze(30 * MILLISECOND_NS);
    stop_inside(unended);
    stop_outside(unended);
}
