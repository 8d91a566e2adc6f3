#include "sample/thread_files.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "base/lines.h"
#include "base/task_path.h"
#include "base/text.h"

/* For sockets, and for files that are opened for one read. */
enum { SPARE_DESCRIPTORS = 32 };

static int open_file(const struct thread *thread, const char *name)
{
    struct task_path path = task_path_of(thread->tid, name);
    return (int)sys(SYS_open, path.text, O_RDONLY | O_CLOEXEC);
}

static int open_to_keep(const struct thread *thread, const char *name)
{
    struct rlimit limit = {0};
    int fd = open_file(thread, name);
    sys(SYS_getrlimit, RLIMIT_NOFILE, &limit);
    if (fd < 0 || (rlim_t)fd + SPARE_DESCRIPTORS >= limit.rlim_cur)
        sys_close(&fd);
    return fd;
}

void thread_files_open(struct thread *thread)
{
    thread->watch.syscall_fd = open_to_keep(thread, "syscall");
    thread->watch.schedstat_fd = open_to_keep(thread, "schedstat");
}

void thread_files_close(struct thread *thread)
{
    sys_close(&thread->watch.syscall_fd);
    sys_close(&thread->watch.schedstat_fd);
}

static bool read_file(const struct thread *thread, int kept_fd, const char *name,
                      char line[THREAD_FILES_LINE_BYTES])
{
    int fd = kept_fd >= 0 ? kept_fd : open_file(thread, name);
    long length = sys(SYS_pread64, fd, line, THREAD_FILES_LINE_BYTES - 1, 0);
    if (fd != kept_fd)
        sys_close(&fd);
    line[GREATER(length, 0)] = '\0';
    return length > 0;
}

bool thread_files_read_system_call(const struct thread *thread, char line[THREAD_FILES_LINE_BYTES])
{
    return read_file(thread, thread->watch.syscall_fd, "syscall", line);
}

bool thread_files_read_queued_ns(const struct thread *thread, uint64_t *queued_ns)
{
    char line[THREAD_FILES_LINE_BYTES];
    const char *cursor = line;
    if (!read_file(thread, thread->watch.schedstat_fd, "schedstat", line))
        return false;
    text_skip_words(&cursor, 1);
    *queued_ns = text_read_decimal(&cursor);
    return true;
}

static bool find_sleeps(const char *line, void *count)
{
    if (!text_starts_with(line, "voluntary_ctxt_switches:"))
        return true;
    text_skip_words(&line, 1);
    *(uint64_t *)count = text_read_decimal(&line);
    return false;
}

bool thread_files_read_sleeps(const struct thread *thread, uint64_t *count)
{
    struct task_path path = task_path_of(thread->tid, "status");
    return lines_walk(path.text, find_sleeps, count);
}

/* "SigQ: PENDING/LIMIT" */
static bool find_signal_room(const char *line, void *count)
{
    if (!text_starts_with(line, "SigQ:"))
        return true;
    text_skip_words(&line, 1);
    uint64_t pending = text_read_decimal(&line);
    line += *line == '/';
    uint64_t limit = text_read_decimal(&line);
    *(uint64_t *)count = limit - LESSER(pending, limit);
    return false;
}

bool thread_files_read_signal_room(const struct thread *thread, uint64_t *count)
{
    struct task_path path = task_path_of(thread->tid, "status");
    return lines_walk(path.text, find_signal_room, count);
}

bool thread_files_read_name(const struct thread *thread, char name[TASK_NAME_BYTES])
{
    char line[THREAD_FILES_LINE_BYTES];
    if (!read_file(thread, -1, "comm", line))
        return false;
    line[strlen(line) - (line[0] != '\0')] = '\0';
    text_format(name, TASK_NAME_BYTES, "%s", line);
    return true;
}
