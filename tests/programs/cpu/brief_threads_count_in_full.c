/* Each request has a thread, or with an argument a process, that lives for about half a tick. */
#include <sys/mman.h>
#include <sys/wait.h>

#include "truth.h"

enum { REQUESTS = 1200 };

static int64_t steps;
static int64_t *request_ns;

INLINE void take_steps(int64_t count)
{
    for (int64_t step = 0; step < count; step++)
        USE(step);
}

FRAME void *request(void *count)
{
    int64_t before_ns = thread_cpu_ns();
    take_steps(*(int64_t *)count);
    *request_ns += thread_cpu_ns() - before_ns;
    return NULL;
}

FRAME void dispatch(void)
{
    take_steps(around(steps / 3));
}

static void serve_in_thread(int64_t count)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, request, &count) == 0 && pthread_join(thread, NULL) == 0);
}

static void serve_in_process(int64_t count)
{
    pid_t child = fork();
    if (child == 0) {
        request(&count);
        _exit(0);
    }
    CHECK(waitpid(child, NULL, 0) == child);
}

int main(int count, char **arguments)
{
    USE(arguments);
    request_ns =
        mmap(NULL, sizeof *request_ns, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    steps = steps_in(2 * MILLISECOND_NS);
    for (int i = 0; i < REQUESTS; i++) {
        (count > 1 ? serve_in_process : serve_in_thread)(around(steps));
        MEASURE_CPU(dispatch);
    }
    truth_add("request", "cpu_ns", *request_ns);
}
