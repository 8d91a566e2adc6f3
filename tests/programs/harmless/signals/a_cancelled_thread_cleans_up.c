/* Threads are cancelled in a hooked wait, and at any instruction. */
#include <poll.h>

#include "harmless/witness.h"

static pthread_barrier_t ready;
static _Atomic int cleanups;

static void clean_up(void *unused)
{
    USE(unused);
    cleanups++;
}

static void *wait_or_spin(void *spins)
{
    pthread_cleanup_push(clean_up, NULL);
    pthread_barrier_wait(&ready);
    if (!spins)
        ppoll(NULL, 0, NULL, NULL);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        USE(spins);
    pthread_cleanup_pop(0);
    return NULL;
}

int main(void)
{
    enum { ROUNDS = 20 };
    pthread_barrier_init(&ready, NULL, 2);
    for (uintptr_t round = 0; round < ROUNDS; round++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, wait_or_spin, (void *)(round % 2)) == 0);
        pthread_barrier_wait(&ready);
        burn(MILLISECOND_NS);
        pthread_cancel(thread);
        join(thread);
    }
    CHECK(cleanups == ROUNDS);
    join(start_thread(witness_thread));
}
