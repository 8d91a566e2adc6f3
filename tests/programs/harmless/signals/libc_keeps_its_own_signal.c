/* The program takes every signal before its first thread, as Go does. glibc then passes each
 * change of user to the other threads by a signal of its own, and cancels them by another. */
#include "harmless/witness.h"

enum { CHANGES = 100 };

static pthread_barrier_t has_worked;

static void must_not_run(int number)
{
    _exit(number);
}

static void *work_until_cancelled(void *unused)
{
    block_every_signal();
    witness_thread(unused);
    pthread_barrier_wait(&has_worked);
    for (;;)
        doze(MICROSECOND_NS);
    return unused;
}

int main(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, must_not_run);
    at_first();
    pthread_barrier_init(&has_worked, NULL, 2);
    pthread_t worker = start_thread(work_until_cancelled);
    for (int i = 0; i < CHANGES; i++)
        CHECK(seteuid(geteuid()) == 0);
    pthread_barrier_wait(&has_worked);
    CHECK(pthread_cancel(worker) == 0);
    join(worker);
    at_last();
}
