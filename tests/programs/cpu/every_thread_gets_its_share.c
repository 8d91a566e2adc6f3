/* The main thread, a thread and that thread's own thread all work at once. */
#include "truth.h"

FRAME void main_work(int64_t duration_ns)
{
    burn(duration_ns);
}

FRAME void child_work(int64_t duration_ns)
{
    burn(duration_ns);
}

FRAME void grandchild_work(int64_t duration_ns)
{
    burn(duration_ns);
}

FRAME void *run_grandchild(void *unused)
{
    MEASURE_CPU(grandchild_work, 600 * MILLISECOND_NS);
    return unused;
}

FRAME void *run_child(void *unused)
{
    pthread_t grandchild;
    CHECK(pthread_create(&grandchild, NULL, run_grandchild, NULL) == 0);
    MEASURE_CPU(child_work, 300 * MILLISECOND_NS);
    CHECK(pthread_join(grandchild, NULL) == 0);
    return unused;
}

int main(void)
{
    pthread_t child;
    CHECK(pthread_create(&child, NULL, run_child, NULL) == 0);
    MEASURE_CPU(main_work, 100 * MILLISECOND_NS);
    CHECK(pthread_join(child, NULL) == 0);
}
