/* Its stack and its guard, as without the shim. vm.max_map_count limits their number. */
#include "harmless/witness.h"

enum { THREADS = 500, SPARE_MAPPINGS = 100, STACK_BYTES = 64 << 10 };

static pthread_barrier_t counted;

static int count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    CHECK(maps);
    for (int character; (character = getc(maps)) != EOF;)
        count += character == '\n';
    fclose(maps);
    return count;
}

static void *wait_to_be_counted(void *unused)
{
    pthread_barrier_wait(&counted);
    return unused;
}

int main(void)
{
    static pthread_t threads[THREADS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    pthread_barrier_init(&counted, NULL, THREADS + 1);
    at_first();
    int before = count_mappings();
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], &small, wait_to_be_counted, NULL) == 0);
    CHECK(count_mappings() - before <= 2 * THREADS + SPARE_MAPPINGS);
    pthread_barrier_wait(&counted);
    for (int i = 0; i < THREADS; i++)
        join(threads[i]);
}
