#include "base/message.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"

enum { LINE_BYTES = 1024, ASCII_DELETE = 0x7f };

static struct stat first_stderr;
static _Thread_local bool borrows_stderr;

void message_init(void)
{
    sys(SYS_fstat, STDERR_FILENO, &first_stderr);
}

void message_borrow_stderr(void)
{
    borrows_stderr = true;
}

static bool is_first_stderr(int fd)
{
    struct stat now = {0};
    return sys(SYS_fstat, fd, &now) == 0 && now.st_dev == first_stderr.st_dev &&
           now.st_ino == first_stderr.st_ino;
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

    int fd = borrows_stderr ? descriptor_borrow(STDERR_FILENO) : STDERR_FILENO;
    if (is_first_stderr(fd))
        write_without_signal(fd, buffer, line.length + 1);
    if (borrows_stderr)
        sys_close(&fd);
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
