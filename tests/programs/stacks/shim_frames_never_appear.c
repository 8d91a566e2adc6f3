/* Spends its time inside the functions that the shim stands in for, and in code that they call. */
#include <pthread.h>
#include <signal.h>

#include "target.h"

enum { CALLS_A_ROUND = 100, BLOCK_BYTES = 64 };

static const int64_t run_ns = 600 * MILLISECOND_NS;

FRAME void handler(int signal_number)
{
    (void)signal_number;
    burn(20 * MICROSECOND_NS);
}

FRAME void *call_hooks(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    for (int call = 0; call < CALLS_A_ROUND; call++) {
        void *block = realloc(calloc(1, BLOCK_BYTES), 2 * BLOCK_BYTES);
        USE(block);
        free(block);
        CHECK(pthread_sigmask(SIG_BLOCK, &none, NULL) == 0);
    }
    CHECK(signal(SIGUSR1, handler) != SIG_ERR);
    CHECK(signal(SIGURG, handler) != SIG_ERR);
    CHECK(raise(SIGUSR1) == 0);
    CHECK(raise(SIGURG) == 0);
    return unused;
}

FRAME void *keep_calling(void *unused)
{
    while (clock_ns(CLOCK_PROCESS_CPUTIME_ID) < run_ns)
        call_hooks(NULL);
    return unused;
}

int main(void)
{
    pthread_t lasting;
    CHECK(pthread_create(&lasting, NULL, keep_calling, NULL) == 0);
    while (clock_ns(CLOCK_PROCESS_CPUTIME_ID) < run_ns) {
        pthread_t brief;
        CHECK(pthread_create(&brief, NULL, call_hooks, NULL) == 0);
        call_hooks(NULL);
        CHECK(pthread_join(brief, NULL) == 0);
    }
    CHECK(pthread_join(lasting, NULL) == 0);
}
