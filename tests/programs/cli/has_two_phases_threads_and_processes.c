/* Each part allocates a known amount, so that a query's answer is exact. */
#include <pthread.h>
#include <sys/wait.h>

#include "target.h"

FRAME void early(void)
{
    USE(malloc(1000));
    BURN_UNTIL_SAMPLED(100 * MILLISECOND_NS);
}

FRAME void late(void)
{
    USE(malloc(2000));
    BURN_UNTIL_SAMPLED(100 * MILLISECOND_NS);
}

FRAME void *in_thread(void *unused)
{
    CHECK(pthread_setname_np(pthread_self(), "side\033[31m") == 0);
    USE(malloc(4000));
    BURN_UNTIL_SAMPLED(100 * MILLISECOND_NS);
    return unused;
}

FRAME void in_child(void)
{
    USE(malloc(8000));
}

int main(int count, char **arguments)
{
    if (count == 2) {
        in_child();
        return 0;
    }
    early();
    doze(SECOND_NS);
    late();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, in_thread, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    pid_t child = fork();
    if (!child)
        CHECK(execl(arguments[0], arguments[0], "as-child", NULL) == 0);
    CHECK(waitpid(child, NULL, 0) == child);
    return 0;
}
