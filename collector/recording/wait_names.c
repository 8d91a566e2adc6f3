#include "recording/wait_names.h"

#include <stdio.h>
#include <sys/syscall.h>

enum {
    LABEL_MAX_BYTES = 96,
    CALL_EPOLL_PWAIT2 = 441,
    CALL_FUTEX_WAITV = 449,
    CALL_FUTEX_WAIT = 455
};

static const char *const actions[] = {
    [SYS_nanosleep] = "sleep",
    [SYS_clock_nanosleep] = "sleep",
    [SYS_futex] = WAIT_LOCK,
    [CALL_FUTEX_WAITV] = WAIT_LOCK,
    [CALL_FUTEX_WAIT] = WAIT_LOCK,
    [SYS_semop] = WAIT_LOCK,
    [SYS_semtimedop] = WAIT_LOCK,
    [SYS_flock] = WAIT_LOCK,
    [SYS_fcntl] = WAIT_LOCK,
    [SYS_read] = "read",
    [SYS_readv] = "read",
    [SYS_pread64] = "read",
    [SYS_preadv] = "read",
    [SYS_preadv2] = "read",
    [SYS_recvfrom] = "read",
    [SYS_recvmsg] = "read",
    [SYS_recvmmsg] = "read",
    [SYS_getdents64] = "read",
    [SYS_write] = "write",
    [SYS_writev] = "write",
    [SYS_pwrite64] = "write",
    [SYS_pwritev] = "write",
    [SYS_pwritev2] = "write",
    [SYS_sendto] = "write",
    [SYS_sendmsg] = "write",
    [SYS_sendmmsg] = "write",
    [SYS_sendfile] = "write",
    [SYS_splice] = "copy",
    [SYS_copy_file_range] = "copy",
    [SYS_accept] = WAIT_ACCEPT,
    [SYS_accept4] = WAIT_ACCEPT,
    [SYS_connect] = "connect",
    [SYS_poll] = "poll",
    [SYS_ppoll] = "poll",
    [SYS_select] = "poll",
    [SYS_pselect6] = "poll",
    [SYS_epoll_wait] = "poll",
    [SYS_epoll_pwait] = "poll",
    [CALL_EPOLL_PWAIT2] = "poll",
    [SYS_io_getevents] = "poll",
    [SYS_io_uring_enter] = "poll",
    [SYS_wait4] = WAIT_CHILD,
    [SYS_waitid] = WAIT_CHILD,
    [SYS_vfork] = WAIT_CHILD,
    [SYS_clone] = WAIT_CHILD,
    [SYS_clone3] = WAIT_CHILD,
    [SYS_pause] = WAIT_SIGNAL,
    [SYS_rt_sigsuspend] = WAIT_SIGNAL,
    [SYS_rt_sigtimedwait] = WAIT_SIGNAL,
    [SYS_fsync] = "sync",
    [SYS_fdatasync] = "sync",
    [SYS_sync] = "sync",
    [SYS_syncfs] = "sync",
    [SYS_msync] = "sync",
    [SYS_sync_file_range] = "sync",
    [SYS_open] = "open",
    [SYS_openat] = "open",
    [SYS_close] = "close",
    [SYS_stat] = "file system",
    [SYS_newfstatat] = "file system",
    [SYS_statx] = "file system",
    [SYS_rename] = "file system",
    [SYS_renameat] = "file system",
    [SYS_unlink] = "file system",
    [SYS_unlinkat] = "file system",
    [SYS_mkdir] = "file system",
    [SYS_ftruncate] = "file system",
    [SYS_fallocate] = "file system",
    [SYS_mmap] = "memory map",
    [SYS_munmap] = "memory map",
    [SYS_mremap] = "memory map",
    [SYS_mprotect] = "memory map",
    [SYS_madvise] = "memory map",
    [SYS_brk] = "memory map",
    [SYS_msgrcv] = "message queue",
    [SYS_msgsnd] = "message queue",
    [SYS_mq_timedreceive] = "message queue",
    [SYS_mq_timedsend] = "message queue",
    [SYS_ioctl] = "ioctl",
    [SYS_execve] = "exec",
    [SYS_restart_syscall] = "resumed call",
};

const char *wait_action(struct profile *profile, uint32_t call_number)
{
    if (!call_number)
        return code_name(&profile->code, "page fault");
    uint32_t call = call_number - 1;
    if (call < LENGTH_OF(actions) && actions[call])
        return code_name(&profile->code, actions[call]);
    char action[LABEL_MAX_BYTES];
    snprintf(action, sizeof action, "system call %u", call);
    return code_name(&profile->code, action);
}

void wait_name(struct profile *profile, struct wait wait, uint32_t *stack, uint32_t *index)
{
    *index = profile_wait(profile, wait);
    struct wait *known = &profile->waits.items[*index];
    if (!known->label) {
        const char *kind = wait_object_noun(wait.object_kind);
        char label[LABEL_MAX_BYTES];
        snprintf(label, sizeof label, "[wait: %s%s%s]", wait.action, *kind ? " " : "", kind);
        known->label = code_label(&profile->code, label);
    }
    *stack = code_stack(&profile->code, *stack, known->label);
}

void wait_name_plain(struct profile *profile, const char *action, uint32_t *stack, uint32_t *index)
{
    struct wait wait = profile->waits.items[0];
    wait.action = code_name(&profile->code, action);
    wait_name(profile, wait, stack, index);
}
