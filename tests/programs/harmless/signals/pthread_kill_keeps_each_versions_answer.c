/* Programs built before glibc 2.34 ask pthread_kill whether a thread has ended. */
#include "harmless/witness.h"

int old_pthread_kill(pthread_t thread, int number);
__asm__(".symver old_pthread_kill, pthread_kill@GLIBC_2.2.5");

static _Atomic pid_t tid;

static void *end_at_once(void *unused)
{
    tid = gettid();
    return unused;
}

int main(void)
{
    pthread_t thread = start_thread(end_at_once);
    while (!tid || tgkill(getpid(), tid, 0) == 0)
        doze(MILLISECOND_NS);
    CHECK(old_pthread_kill(thread, 0) == ESRCH && old_pthread_kill(thread, SIGURG) == ESRCH);
    CHECK(pthread_kill(thread, 0) == 0 && pthread_kill(thread, SIGURG) == 0);
    join(thread);
    at_last();
}
