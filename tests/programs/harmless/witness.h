/* How a program tells tests/e2e/harmless_harness.mjs what its recording must hold.
 * It prints "samples FUNCTION", "warns CODE" or "skip REASON", and must exit with 0. */
#ifndef PROF_TESTS_HARMLESS_WITNESS_H
#define PROF_TESTS_HARMLESS_WITNESS_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "target.h"

enum { PAGE_BYTES = 4096, NOBODY = 65534 };

/* With one write and little stack, so that it serves in a handler and in a sandbox. */
#define SAY(line) CHECK(write(STDOUT_FILENO, line "\n", sizeof(line)) == sizeof(line))

#define SKIP_UNLESS(condition, reason)                                                             \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            SAY("skip " reason);                                                                   \
            _exit(0);                                                                              \
        }                                                                                          \
    } while (0)

FRAME void spin(void)
{
    BURN_UNTIL_SAMPLED(35 * MILLISECOND_NS);
}

/* The block is too large for any sampling rate to miss. */
FRAME void spin_and_allocate(void)
{
    enum { BLOCK_BYTES = 256 << 20 };
    void *block = malloc(BLOCK_BYTES);
    USE(block);
    spin();
    free(block);
}

/* Defines a function that the CPU and allocation profiles must both show. */
#define WITNESS(name)                                                                              \
    FRAME void name(void)                                                                          \
    {                                                                                              \
        spin_and_allocate();                                                                       \
        SAY("samples " #name);                                                                     \
    }

WITNESS(at_first)
WITNESS(at_last)
WITNESS(in_thread)
WITNESS(in_child)

FRAME void *witness_thread(void *unused)
{
    in_thread();
    return unused;
}

INLINE pthread_t start_thread(void *(*routine)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
    return thread;
}

INLINE void join(pthread_t thread)
{
    CHECK(pthread_join(thread, NULL) == 0);
}

INLINE int status_of(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    return status;
}

/* Gives the child's wait status. */
INLINE int run_in_child(void (*routine)(void))
{
    pid_t child = fork();
    if (child == 0) {
        routine();
        _exit(0);
    }
    return status_of(child);
}

INLINE sigset_t block_every_signal(void)
{
    sigset_t all;
    sigfillset(&all);
    CHECK(sigprocmask(SIG_SETMASK, &all, NULL) == 0);
    return all;
}

INLINE void set_limit(int resource, rlim_t value)
{
    struct rlimit limit = {value, value};
    CHECK(setrlimit(resource, &limit) == 0);
}

#endif
