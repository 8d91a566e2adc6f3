/* The functions that the hooks stand in front of. */
#ifndef PROF_HOOKS_NEXT_H
#define PROF_HOOKS_NEXT_H

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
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
#include <sys/stat.h>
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
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);
int __openat_2(int folder_fd, const char *path, int flags);
int __openat64_2(int folder_fd, const char *path, int flags);
ssize_t __read_chk(int fd, void *buffer, size_t size_bytes, size_t room_bytes);
ssize_t __pread_chk(int fd, void *buffer, size_t size_bytes, off_t offset, size_t room_bytes);
ssize_t __pread64_chk(int fd, void *buffer, size_t size_bytes, off_t offset, size_t room_bytes);
int __xstat(int version, const char *path, struct stat *status);
int __xstat64(int version, const char *path, struct stat64 *status);
int __lxstat(int version, const char *path, struct stat *status);
int __lxstat64(int version, const char *path, struct stat64 *status);
int __fxstat(int version, int fd, struct stat *status);
int __fxstat64(int version, int fd, struct stat64 *status);
int __fxstatat(int version, int fd, const char *path, struct stat *status, int flags);
int __fxstatat64(int version, int fd, const char *path, struct stat64 *status, int flags);
__typeof__(posix_spawn) pidfd_spawn;
__typeof__(posix_spawnp) pidfd_spawnp;

/* clang-format off */
#define NEXT_FUNCTIONS(X) \
    X(malloc) X(free) X(calloc) X(realloc) X(memalign) X(aligned_alloc) X(posix_memalign) \
    X(valloc) X(pvalloc) X(mmap) X(munmap) X(mremap) \
    X(open) X(open64) X(openat) X(openat64) X(__open_2) X(__open64_2) X(__openat_2) X(__openat64_2) \
    X(fopen) X(fopen64) X(freopen) X(freopen64) X(dup) X(dup2) X(dup3) \
    X(read) X(pread) X(pread64) X(__read_chk) X(__pread_chk) X(__pread64_chk) \
    X(stat) X(stat64) X(lstat) X(lstat64) X(fstat) X(fstat64) X(fstatat) X(fstatat64) X(statx) \
    X(__xstat) X(__xstat64) X(__lxstat) X(__lxstat64) X(__fxstat) X(__fxstat64) \
    X(__fxstatat) X(__fxstatat64) X(readdir) X(readdir64) X(scandir) X(scandir64) X(getdents64) \
    X(pthread_exit) X(thrd_exit) \
    X(pthread_create) X(thrd_create) \
    X(sigaction) X(signal) X(sysv_signal) X(sigaltstack) \
    X(pthread_sigmask) X(sigwait) X(sigtimedwait) X(sigsuspend) X(signalfd) \
    X(ppoll) X(__ppoll_chk) X(pselect) X(epoll_pwait) X(epoll_pwait2) \
    X(exit) X(_exit) X(quick_exit) X(execve) X(execvpe) X(fexecve) X(execveat) \
    X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(_Fork) X(daemon) X(wait4) X(waitid) \
    X(setuid) X(seteuid) X(setreuid) X(setresuid) X(setgid) X(setegid) X(setregid) X(setresgid) \
    X(setgroups) X(initgroups) X(capset) X(prctl) X(unshare) X(setns) X(syscall) X(pipe2) \
    X(setrlimit) X(prlimit) X(mlockall) X(dlopen) X(dlmopen)
/* clang-format on */

/* Only a newer glibc has these, and a dlsym that fails allocates. Start-up looks for them. */
#define NEXT_RECENT_FUNCTIONS(X) X(pidfd_spawn) X(pidfd_spawnp)

struct next_functions {
#define NEXT_MEMBER(name) __typeof__(name) *(name);
    NEXT_FUNCTIONS(NEXT_MEMBER)
    NEXT_RECENT_FUNCTIONS(NEXT_MEMBER)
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
