/* A thread for each request, most of them over before any look. A few run at once.
 * Some requests wait for long instead, and must not be given the others' time. */
#include <poll.h>
#include <stdbool.h>

#include "wall/stopwatch.h"

enum { ROUNDS = 150, THREADS = 4, POLL_MS = 1, ROUNDS_PER_LONG_WAIT = 15 };

FRAME void first_wait(void)
{
    doze(around(3 * MILLISECOND_NS));
}

FRAME void work(void)
{
    burn(around(MILLISECOND_NS));
}

FRAME void second_wait(void)
{
    CHECK(poll(NULL, 0, POLL_MS) == 0);
}

FRAME void long_wait(void)
{
    doze(150 * MILLISECOND_NS);
}

FRAME void *serve(void *is_slow)
{
    if (is_slow) {
        MEASURE_WALL(long_wait);
        stopwatch_close();
        return NULL;
    }
    CHECK(pthread_setname_np(pthread_self(), "request") == 0);
    MEASURE_WALL(first_wait);
    MEASURE_WALL(work);
    MEASURE_WALL(second_wait);
    stopwatch_close();
    return NULL;
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++) {
            bool is_slow = i == 0 && round % ROUNDS_PER_LONG_WAIT == 0;
            CHECK(pthread_create(&threads[i], NULL, serve, is_slow ? threads : NULL) == 0);
        }
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_join(threads[i], NULL) == 0);
    }
}
