/* The exec and spawn families. libc's members call one another directly, so each has a hook. */
#include "hooks/exec.h"

#include <alloca.h>
#include <stdarg.h>

#include "base/clock.h"
#include "base/message.h"
#include "base/target.h"
#include "base/task_path.h"
#include "base/text.h"
#include "hooks/lifecycle.h"
#include "hooks/next.h"
#include "hooks/preload_variable.h"
#include "hooks/signals.h"
#include "hooks/tree_variable.h"
#include "sample/children.h"
#include "stream/helper.h"

static bool is_announcing(void)
{
    return target_is_known() && children_are_watched();
}

static void announce(int pid, uint64_t time_us, const char *path, char *const arguments[],
                     char *const environment[])
{
    uint32_t flags = tree_variable_is_passed_on(environment) ? 0 : WIRE_PROGRAM_NO_PRELOAD;
    flags |= (uint32_t)sys(SYS_geteuid) == target.first_uid ? 0 : WIRE_PROGRAM_OTHER_USER;
    if (flags & WIRE_PROGRAM_NO_PRELOAD)
        message_debug("process %d will not be profiled: its environment lacks the shim", pid);
    children_add(&(struct child_event){WIRE_PROGRAM, pid, time_us, .flags = flags}, path,
                 arguments);
}

/* Shells try each folder of PATH in turn, and a flush for each would slow them. The kernel reads
 * the path first, as it may be a bad pointer. */
static bool is_hopeless(const char *path)
{
    return path && !target.is_sandboxed && sys(SYS_access, path, F_OK) == -ENOENT && *path == '/';
}

struct exec_attempt exec_begin(const char *path, char *const arguments[], char *const environment[])
{
    bool hopeless = is_hopeless(path);
    struct exec_attempt attempt = {.ended_stream = lifecycle_is_active() && !hopeless};
    attempt.was_announced = !hopeless && is_announcing();
    if (attempt.was_announced)
        announce((int)sys(SYS_getpid), clock_now_us(), path ? path : "", arguments, environment);
    if (attempt.ended_stream) {
        message_debug("ending the stream: exec");
        helper_finish(WIRE_END_EXEC, 0, NULL);
    }
    signal_action_hand_over();
    attempt.blocked_signal = signal_mask_hand_over();
    return attempt;
}

int exec_failed(struct exec_attempt attempt)
{
    int saved_errno = errno;
    signal_action_take_back();
    signal_mask_take_back(attempt.blocked_signal);
    if (attempt.was_announced)
        children_add(&(struct child_event){WIRE_PROGRAM, (int)sys(SYS_getpid), clock_now_us(),
                                           .flags = WIRE_PROGRAM_FAILED},
                     NULL, NULL);
    if (attempt.ended_stream) {
        message_debug("going on: the exec failed: %s", message_cause(-saved_errno));
        helper_resume();
    }
    errno = saved_errno;
    return -1;
}

PROF_EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    struct exec_attempt attempt = exec_begin(path, arguments, environment);
    NEXT(execve)(path, arguments, LOADABLE(environment));
    return exec_failed(attempt);
}

PROF_EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    struct exec_attempt attempt = exec_begin(file, arguments, environment);
    NEXT(execvpe)(file, arguments, LOADABLE(environment));
    return exec_failed(attempt);
}

PROF_EXPORT int fexecve(int fd, char *const arguments[], char *const environment[])
{
    struct exec_attempt attempt = exec_begin(NULL, arguments, environment);
    NEXT(fexecve)(fd, arguments, LOADABLE(environment));
    return exec_failed(attempt);
}

PROF_EXPORT int execveat(int folder_fd, const char *path, char *const arguments[],
                         char *const environment[], int flags)
{
    struct exec_attempt attempt = exec_begin(path, arguments, environment);
    NEXT(execveat)(folder_fd, path, arguments, LOADABLE(environment), flags);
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

static pid_t pid_of_descriptor(int pidfd)
{
    enum { DESCRIPTION_BYTES = 256 };
    static const char label[] = "\nPid:";
    char description[DESCRIPTION_BYTES];
    struct task_path path = task_path_of_descriptor((int)sys(SYS_gettid), "fdinfo", pidfd);
    sys_read_text(path.text, description, sizeof description);
    const char *cursor = strstr(description, label);
    cursor = cursor ? cursor + strlen(label) : "";
    return (pid_t)text_read_decimal(&cursor);
}

/* `child` takes the child's pid, or a descriptor for it. */
static int spawn(__typeof__(posix_spawn) *real, int *child, const char *path,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const arguments[], char *const environment[])
{
    bool blocked_signal = signal_mask_hand_over();
    uint64_t began_us = is_announcing() ? clock_now_us() : 0;
    bool gives_descriptor = real == next.pidfd_spawn || real == next.pidfd_spawnp;
    pid_t own_pid = 0;
    child = child || gives_descriptor ? child : &own_pid;
    int error = real(child, path, actions, attributes, arguments, LOADABLE(environment));
    signal_mask_take_back(blocked_signal);
    if (error || !began_us || !child)
        return error;
    pid_t pid = gives_descriptor ? pid_of_descriptor(*child) : *child;
    if (pid)
        announce(pid, began_us, path, arguments, environment);
    return error;
}

#define SPAWN_HOOK(name)                                                                           \
    PROF_EXPORT int name(int *child, const char *path, const posix_spawn_file_actions_t *actions,  \
                         const posix_spawnattr_t *attributes, char *const arguments[],             \
                         char *const environment[])                                                \
    {                                                                                              \
        return spawn(NEXT(name), child, path, actions, attributes, arguments, environment);        \
    }

SPAWN_HOOK(posix_spawn)
SPAWN_HOOK(posix_spawnp)
SPAWN_HOOK(pidfd_spawn)
SPAWN_HOOK(pidfd_spawnp)

PROF_EXPORT int system(const char *command)
{
    bool blocked_signal = signal_mask_hand_over();
    preload_variable_mend_own();
    int status = NEXT(system)(command);
    signal_mask_take_back(blocked_signal);
    return status;
}

PROF_EXPORT FILE *popen(const char *command, const char *mode)
{
    bool blocked_signal = signal_mask_hand_over();
    preload_variable_mend_own();
    FILE *stream = NEXT(popen)(command, mode);
    signal_mask_take_back(blocked_signal);
    return stream;
}
