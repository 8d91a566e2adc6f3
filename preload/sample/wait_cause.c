#include "sample/wait_cause.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/compiler.h"
#include "base/peek.h"
#include "base/task_path.h"
#include "base/text.h"
#include "sample/socket_name.h"
#include "unwind/module.h"

enum { MUTEX_CONTENDED = 2, LINE_BYTES = 64 };

/* The calls that can block on the descriptor in their first argument. */
static const short descriptor_calls[] = {
    SYS_read,      SYS_write,           SYS_pread64,    SYS_pwrite64,  SYS_readv,
    SYS_writev,    SYS_preadv,          SYS_pwritev,    SYS_preadv2,   SYS_pwritev2,
    SYS_recvfrom,  SYS_sendto,          SYS_recvmsg,    SYS_sendmsg,   SYS_recvmmsg,
    SYS_sendmmsg,  SYS_accept,          SYS_accept4,    SYS_connect,   SYS_ioctl,
    SYS_flock,     SYS_fcntl,           SYS_fsync,      SYS_fdatasync, SYS_sync_file_range,
    SYS_ftruncate, SYS_fallocate,       SYS_getdents64, SYS_sendfile,  SYS_splice,
    SYS_tee,       SYS_copy_file_range,
};

static bool takes_descriptor(long system_call)
{
    for (size_t i = 0; i < LENGTH_OF(descriptor_calls); i++) {
        if (descriptor_calls[i] == system_call)
            return true;
    }
    return false;
}

/* Nothing marks a futex as a mutex, so the holder counts only if it is one of our threads. */
static int find_holder(const struct wait_cause *cause)
{
    pthread_mutex_t mutex;
    int operation = (int)cause->arguments[1] & FUTEX_CMD_MASK;
    bool contended = (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
                     (uint32_t)cause->arguments[2] == MUTEX_CONTENDED;
    if ((!contended && operation != FUTEX_LOCK_PI) ||
        !peek(&mutex, cause->arguments[0], sizeof mutex))
        return 0;
    return mutex.__data.__nusers > 0 && sys_thread_exists(mutex.__data.__owner)
               ? mutex.__data.__owner
               : 0;
}

void wait_cause_capture(struct wait_cause *cause)
{
    cause->object_kind = WIRE_OBJECT_NONE;
    cause->object[0] = '\0';
    cause->lock = 0;
    cause->holder_tid = 0;
    if (cause->system_call == SYS_open || cause->system_call == SYS_openat) {
        cause->object_kind = WIRE_OBJECT_FILE;
        peek_text(cause->object, cause->arguments[cause->system_call == SYS_openat],
                  sizeof cause->object);
    }
}

static void describe_lock(struct wait_cause *cause)
{
    cause->holder_tid = find_holder(cause);
    cause->lock = module_frame_of_global(cause->arguments[0]);
}

static void describe_descriptor(struct wait_cause *cause, int tid)
{
    struct statx status = {0};
    int fd = (int)cause->arguments[0];
    struct task_path link = task_path_of_descriptor(tid, "fd", fd);
    long length = sys(SYS_readlink, link.text, cause->object, sizeof cause->object - 1);
    cause->object[GREATER(length, 0)] = '\0';
    if (length <= 0)
        return;

    if (text_starts_with(cause->object, "socket:")) {
        cause->object_kind = WIRE_OBJECT_SOCKET;
        socket_name(tid, fd, cause->object, sizeof cause->object);
    } else if (text_starts_with(cause->object, "pipe:")) {
        cause->object_kind = WIRE_OBJECT_PIPE;
        cause->object[0] = '\0';
    } else if (text_starts_with(cause->object, "/dev/pts/") ||
               text_starts_with(cause->object, "/dev/tty")) {
        cause->object_kind = WIRE_OBJECT_TERMINAL;
    } else if (cause->object[0] != '/') {
        cause->object_kind = WIRE_OBJECT_OTHER;
    } else {
        /* Cached attributes will do; asking a slow file system would stall the helper. */
        sys(SYS_statx, AT_FDCWD, link.text, AT_STATX_DONT_SYNC, STATX_TYPE, &status);
        cause->object_kind = S_ISFIFO(status.stx_mode) ? WIRE_OBJECT_PIPE : WIRE_OBJECT_FILE;
    }
}

/* 0 unless the thread has just one. */
static int only_child(int tid)
{
    char line[LINE_BYTES];
    const char *cursor = line;
    struct task_path path = task_path_of(tid, "children");
    sys_read_text(path.text, line, sizeof line);
    int pid = (int)text_read_decimal(&cursor);
    return text_read_decimal(&cursor) ? 0 : pid;
}

static void describe_child(struct wait_cause *cause, int tid)
{
    bool by_id = cause->system_call == SYS_waitid;
    int pid = (int)cause->arguments[by_id];
    if (pid <= 0 || (by_id && cause->arguments[0] != P_PID))
        pid = only_child(tid);
    if (pid > 0)
        text_format(cause->object, sizeof cause->object, "%d", pid);
}

void wait_cause_describe(struct wait_cause *cause, int tid)
{
    if (cause->system_call == SYS_futex)
        describe_lock(cause);
    else if (cause->system_call == SYS_wait4 || cause->system_call == SYS_waitid)
        describe_child(cause, tid);
    else if (takes_descriptor(cause->system_call))
        describe_descriptor(cause, tid);
}
