/* The least that a preloaded profiler does if it makes its helper with pthread_create. */
#include <pthread.h>
#include <unistd.h>

static void *idle(void *nothing)
{
    pause();
    return nothing;
}

__attribute__((constructor)) static void start_helper(void)
{
    pthread_t helper;
    pthread_create(&helper, NULL, idle, NULL);
}
