/* The exec and spawn families. libc's members call one another directly, so each has a hook. */
#include "hooks/exec.h"

#include <alloca.h>
#include <stdarg.h>

#include "hooks/lifecycle.h"
#include "hooks/next.h"
#include "hooks/signals.h"
#include "stream/helper.h"

struct exec_attempt exec_begin(const char *path, char *const arguments[])
{
    /* Shells try each folder of PATH in turn, and a flush for each would slow them. */
    bool hopeless = path && *path == '/' && sys(SYS_access, path, F_OK) == -ENOENT;
    struct exec_attempt attempt = {.ended_stream = lifecycle_is_active() && !hopeless};
    (void)arguments;
    if (attempt.ended_stream)
        helper_finish(WIRE_END_EXEC, 0, NULL);
    signal_action_hand_over();
    attempt.blocked_signal = signal_mask_hand_over();
    return attempt;
}

int exec_failed(struct exec_attempt attempt)
{
    int saved_errno = errno;
    signal_mask_take_back(attempt.blocked_signal);
    signal_action_take_back();
    if (attempt.ended_stream)
        helper_resume();
    errno = saved_errno;
    return -1;
}

PROF_EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    struct exec_attempt attempt = exec_begin(path, arguments);
    NEXT(execve)(path, arguments, environment);
    return exec_failed(attempt);
}

PROF_EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    struct exec_attempt attempt = exec_begin(file, arguments);
    NEXT(execvpe)(file, arguments, environment);
    return exec_failed(attempt);
}

PROF_EXPORT int fexecve(int fd, char *const arguments[], char *const environment[])
{
    struct exec_attempt attempt = exec_begin(NULL, arguments);
    NEXT(fexecve)(fd, arguments, environment);
    return exec_failed(attempt);
}

PROF_EXPORT int execveat(int folder_fd, const char *path, char *const arguments[],
                         char *const environment[], int flags)
{
    struct exec_attempt attempt = exec_begin(path, arguments);
    NEXT(execveat)(folder_fd, path, arguments, environment, flags);
    return exec_failed(attempt);
}

PROF_EXPORT int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

PROF_EXPORT int execvp(const char *file, char *const arguments[])
{
    return execvpe(file, arguments, environ);
}

typedef int exec_function(const char *, char *const[], char *const[]);

/* The list ends with a null pointer, after which comes the environment if has_environment. */
static int exec_list(exec_function *exec, const char *path, const char *first, va_list rest,
                     bool has_environment)
{
    va_list counting;
    size_t count = 1;
    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);

    char **arguments = alloca(count * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(path, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define LIST_HOOK(name, exec, has_environment)                                                     \
    PROF_EXPORT int name(const char *path, const char *first, ...)                                 \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, path, first, rest, has_environment);                          \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LIST_HOOK(execl, execve, false)
LIST_HOOK(execle, execve, true)
LIST_HOOK(execlp, execvpe, false)

static int spawn(__typeof__(posix_spawn) *real, pid_t *pid, const char *path,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const arguments[], char *const environment[])
{
    bool blocked_signal = signal_mask_hand_over();
    int error = real(pid, path, actions, attributes, arguments, environment);
    signal_mask_take_back(blocked_signal);
    return error;
}

PROF_EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                            const posix_spawnattr_t *attributes, char *const arguments[],
                            char *const environment[])
{
    return spawn(NEXT(posix_spawn), pid, path, actions, attributes, arguments, environment);
}

PROF_EXPORT int posix_spawnp(pid_t *pid, const char *file,
                             const posix_spawn_file_actions_t *actions,
                             const posix_spawnattr_t *attributes, char *const arguments[],
                             char *const environment[])
{
    return spawn(NEXT(posix_spawnp), pid, file, actions, attributes, arguments, environment);
}
