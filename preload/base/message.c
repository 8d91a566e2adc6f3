#include "base/message.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/descriptor.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"

enum { LINE_BYTES = 1024, ASCII_DELETE = 0x7f, QUEUED_LINES = 64 };

static struct stat first_stderr;
static _Thread_local bool borrows_stderr;

/* The helper's lines that wait for a thread of the target's to write them. */
static struct queued_line {
    size_t length;
    char bytes[LINE_BYTES];
} * queue;
static _Atomic uint32_t lines_queued;
static _Atomic uint32_t lines_taken;

void message_init(void)
{
    sys(SYS_fstat, STDERR_FILENO, &first_stderr);
}

void message_borrow_stderr(void)
{
    borrows_stderr = true;
}

static bool is_first_stderr_file(const struct stat *file)
{
    return file->st_dev == first_stderr.st_dev && file->st_ino == first_stderr.st_ino;
}

static bool is_first_stderr(int fd)
{
    struct stat now = {0};
    return sys(SYS_fstat, fd, &now) == 0 && is_first_stderr_file(&now);
}

static void write_without_signal(int fd, const char *bytes, size_t length)
{
    uint64_t mask = sys_block_signals();
    long result = sys(SYS_write, fd, bytes, length);
    if (result == -EPIPE || result == -EFBIG) {
        uint64_t raised = sys_signal_bit(result == -EPIPE ? SIGPIPE : SIGXFSZ);
        struct timespec at_once = {0};
        sys(SYS_rt_sigtimedwait, &raised, NULL, &at_once, sizeof raised);
    }
    sys_restore_mask(mask);
}

static void queue_line(const char *bytes, size_t length)
{
    uint32_t count = atomic_load(&lines_queued);
    /* The line that was taken last may still be in use. */
    if (count - atomic_load(&lines_taken) >= QUEUED_LINES - 1 ||
        (!queue && !(queue = arena_allocate(QUEUED_LINES * sizeof *queue))))
        return;
    queue[count % QUEUED_LINES].length = length;
    memcpy(queue[count % QUEUED_LINES].bytes, bytes, length);
    atomic_store(&lines_queued, count + 1);
}

void message_flush(void)
{
    uint32_t taken = atomic_load(&lines_taken);
    while (taken != atomic_load(&lines_queued) && !target.is_sandboxed) {
        if (!atomic_compare_exchange_strong(&lines_taken, &taken, taken + 1))
            continue;
        const struct queued_line *line = &queue[taken++ % QUEUED_LINES];
        if (is_first_stderr(STDERR_FILENO))
            write_without_signal(STDERR_FILENO, line->bytes, line->length);
    }
}

void message_after_fork(void)
{
    atomic_store(&lines_taken, atomic_load(&lines_queued));
}

/* A socket cannot be opened again, and a file would have a position of its own, so that the target
 * would write over the line. */
static int reopen_stderr(void)
{
    static const char path[] = "/proc/self/fd/2";
    struct stat now = {0};
    if (sys(SYS_stat, path, &now) != 0 || !is_first_stderr_file(&now) ||
        !(S_ISFIFO(now.st_mode) || S_ISCHR(now.st_mode)))
        return -1;
    return (int)sys(SYS_open, path, O_WRONLY | O_NOCTTY | O_NONBLOCK);
}

/* Docker's default seccomp profile lends the helper no descriptor. */
static void write_from_helper(const char *bytes, size_t length)
{
    int fd = descriptor_borrow(STDERR_FILENO);
    if (fd < 0 && (fd = reopen_stderr()) < 0)
        queue_line(bytes, length);
    else if (is_first_stderr(fd))
        write_without_signal(fd, bytes, length);
    sys_close(&fd);
}

static void write_line(bool with_pid, const char *format, va_list arguments)
{
    char buffer[LINE_BYTES];
    struct text line = text_over(buffer, sizeof buffer);
    text_add(&line, with_pid ? "prof[%ld]: " : "prof: ", sys(SYS_getpid));
    text_add_list(&line, format, arguments);
    /* Paths and settings must not steer the terminal. */
    for (size_t i = 0; i < line.length; i++) {
        if ((unsigned char)buffer[i] < ' ' || buffer[i] == ASCII_DELETE)
            buffer[i] = '?';
    }
    buffer[line.length] = '\n';

    if (borrows_stderr) {
        write_from_helper(buffer, line.length + 1);
        return;
    }
    message_flush();
    if (is_first_stderr(STDERR_FILENO))
        write_without_signal(STDERR_FILENO, buffer, line.length + 1);
}

void message_say(const char *format, ...)
{
    if (target.settings.quiet && !target.settings.debug)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line(false, format, arguments);
    va_end(arguments);
}

void message_debug(const char *format, ...)
{
    if (!target.settings.debug)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line(true, format, arguments);
    va_end(arguments);
}

const char *message_cause(long result)
{
    const char *words = strerrordesc_np((int)-result);
    return words ? words : "unknown error";
}
