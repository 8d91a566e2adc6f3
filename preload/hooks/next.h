/* The functions that the hooks stand in front of. */
#ifndef PROF_HOOKS_NEXT_H
#define PROF_HOOKS_NEXT_H

#include <grp.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "base/compiler.h"

/* libc has these, and declares them elsewhere or not at all. */
int capset(void *header, const void *data);
int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                const sigset_t *mask, size_t fds_bytes);
int __sigaction(int number, const struct sigaction *action, struct sigaction *before);
sighandler_t bsd_signal(int number, sighandler_t handler);
sighandler_t libc_sigset(int number, sighandler_t handler) __asm__("sigset");
int libc_sigignore(int number) __asm__("sigignore");

/* clang-format off */
#define NEXT_FUNCTIONS(X) \
    X(malloc) X(free) X(calloc) X(realloc) X(memalign) X(aligned_alloc) X(posix_memalign) \
    X(valloc) X(pvalloc) X(mmap) X(munmap) X(mremap) \
    X(pthread_create) X(thrd_create) \
    X(sigaction) X(signal) X(sysv_signal) X(sigaltstack) \
    X(pthread_sigmask) X(sigwait) X(sigtimedwait) X(sigsuspend) X(signalfd) \
    X(ppoll) X(__ppoll_chk) X(pselect) X(epoll_pwait) X(epoll_pwait2) \
    X(exit) X(_exit) X(quick_exit) X(execve) X(execvpe) X(fexecve) X(execveat) \
    X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(_Fork) X(daemon) X(wait4) X(waitid) \
    X(setuid) X(seteuid) X(setreuid) X(setresuid) X(setgid) X(setegid) X(setregid) X(setresgid) \
    X(setgroups) X(initgroups) X(capset) X(prctl) X(unshare) X(setns) X(syscall) X(pipe2) \
    X(setrlimit) X(prlimit) X(mlockall)
/* clang-format on */

struct next_functions {
#define NEXT_MEMBER(name) __typeof__(name) *(name);
    NEXT_FUNCTIONS(NEXT_MEMBER)
#undef NEXT_MEMBER
    __typeof__(libc_sigset) *sigset;
    __typeof__(libc_sigignore) *sigignore;
    bool resolved;
};

/* Only `free` may be called before next_resolve(). */
extern PROF_HIDDEN struct next_functions next;

/* Looks them all up, at start-up or in the first hook before it: dlsym is not safe later, in a
 * signal handler or after vfork. */
void next_resolve(void);

#define NEXT(name) ((likely(next.resolved) ? (void)0 : next_resolve()), next.name)

#endif
