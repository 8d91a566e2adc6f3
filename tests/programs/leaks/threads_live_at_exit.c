/* Exits while other threads do what the argument names. Each has lost a block of 1,000 bytes, and
 * keeps another in a register or on its stack. A call that is cut short fails the program. */
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>

#include "node.h"

#ifndef THREADS
#define THREADS 3
#endif

enum { SLOTS = 1024, HOUR_MS = 3600000 };

static const char *task;
static sem_t ready;
static void *_Atomic slots[SLOTS];

FRAME void lose(void)
{
    USE(node_new(1000, NULL));
}

FRAME void resize(void)
{
    void **table = calloc(SLOTS, sizeof *table);
    for (size_t i = 0; i < SLOTS; i++)
        table[i] = node_new(64, NULL);
    for (size_t round = 0;; round++) {
        void *obstacle = malloc(5000);
        USE(obstacle);
        table = realloc(table, (1 + round % 8) * SLOTS * sizeof *table);
        free(obstacle);
    }
}

FRAME void swap(void)
{
    void *held = NULL;
    for (unsigned seed = (unsigned)gettid();;)
        held = atomic_exchange(&slots[rand_r(&seed) % SLOTS], held);
}

FRAME void wait_in_handler(int number)
{
    void *volatile held = node_new(400, NULL);
    sem_post(&ready);
    CHECK(pause() && !number && held);
}

FRAME void block_all_inline(void)
{
    uint64_t all = UINT64_MAX;
    long number = SYS_rt_sigprocmask;
    register long size_bytes __asm__("r10") = sizeof all;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(SIG_BLOCK), "S"(&all), "d"(0), "r"(size_bytes)
                     : "rcx", "r11", "memory");
}

FRAME void *work(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    lose();
    void *held = node_new(300, NULL);
    if (strcmp(task, "handler") == 0)
        raise(SIGUSR1);
    if (strcmp(task, "masked") == 0)
        pthread_sigmask(SIG_BLOCK, &all, NULL);
    if (strcmp(task, "deaf") == 0)
        block_all_inline();
    sem_post(&ready);
    if (strcmp(task, "resize") == 0)
        resize();
    if (strcmp(task, "swap") == 0)
        swap();
    while (strcmp(task, "spin") == 0)
        USE(held);
    while (strcmp(task, "nap") == 0)
        CHECK(usleep(50) == 0);
    CHECK(strcmp(task, "poll") == 0 ? poll(NULL, 0, HOUR_MS) == 0 : sleep(HOUR_MS) == 0);
    free(held);
    return unused;
}

/* libc flushes its streams after the scan, so the threads have time to notice a cut. */
FRAME ssize_t flush_slowly(void *cookie, const char *bytes, size_t size_bytes)
{
    USE(cookie);
    USE(bytes);
    usleep(1500000);
    return (ssize_t)size_bytes;
}

int main(int count, char **arguments)
{
    pthread_t thread;
    CHECK(count >= 2 && sem_init(&ready, 0, 0) == 0);
    task = arguments[1];
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = wait_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    for (size_t i = 0; i < SLOTS; i++)
        slots[i] = node_new(64, NULL);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && sem_wait(&ready) == 0);
    if (count > 2)
        fputs("late", fopencookie(NULL, "w", (cookie_io_functions_t){.write = flush_slowly}));
    return 0;
}
