/* Arguments: the milliseconds to burn, the milliseconds to doze, and how many threads doze at once.
 * With no threads, the first one dozes. */
#include "target.h"

#include <pthread.h>

enum { MOST_THREADS = 16 };

static int64_t doze_ns;

FRAME void *rest(void *unused)
{
    doze(doze_ns);
    return unused;
}

int main(int count, char **arguments)
{
    CHECK(count == 4);
    burn(strtol(arguments[1], NULL, 0) * MILLISECOND_NS);
    doze_ns = strtol(arguments[2], NULL, 0) * MILLISECOND_NS;
    long thread_count = strtol(arguments[3], NULL, 0);
    CHECK(thread_count <= MOST_THREADS);
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < thread_count; i++)
        CHECK(pthread_create(&threads[i], NULL, rest, NULL) == 0);
    for (long i = 0; i < thread_count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    if (!thread_count)
        rest(NULL);
    return 0;
}
