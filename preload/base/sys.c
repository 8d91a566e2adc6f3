#include "base/sys.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/resource.h>

#include "base/clock.h"

uint64_t sys_change_mask(int how, uint64_t signals)
{
    uint64_t before = 0;
    sys(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

uint64_t sys_block_signals(void)
{
    return sys_change_mask(SIG_SETMASK, UINT64_MAX);
}

void sys_restore_mask(uint64_t mask)
{
    sys_change_mask(SIG_SETMASK, mask);
}

void sys_sleep(uint64_t time_us)
{
    struct timespec time = clock_timespec(time_us);
    sys(SYS_nanosleep, &time, NULL);
}

/* Not the private kind: that would miss the kernel's wake-up when a thread exits. */
void sys_futex_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t timeout_us)
{
    struct timespec timeout = clock_timespec(timeout_us);
    sys(SYS_futex, word, FUTEX_WAIT, expected, timeout_us == SYS_FOREVER ? NULL : &timeout);
}

void sys_futex_wake(_Atomic uint32_t *word)
{
    sys(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

bool sys_thread_exists(int tid)
{
    return sys(SYS_tgkill, sys(SYS_getpid), tid, 0) == 0;
}

long sys_read_text(const char *path, char *text, size_t capacity)
{
    text[0] = '\0';
    long fd = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fd;
    long length = sys(SYS_read, fd, text, capacity - 1);
    sys(SYS_close, fd);
    text[length > 0 ? length : 0] = '\0';
    return length;
}

uint64_t sys_file_limit_bytes(void)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    sys(SYS_getrlimit, RLIMIT_FSIZE, &limit);
    return limit.rlim_cur;
}

void sys_close(int *fd)
{
    if (*fd >= 0)
        sys(SYS_close, *fd);
    *fd = -1;
}
