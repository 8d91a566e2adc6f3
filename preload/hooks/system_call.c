/* syscall(), by which a target can do anything that the other hooks watch for. */
#include <stdarg.h>

#include "hooks/confinement.h"
#include "hooks/exec.h"
#include "hooks/exit.h"
#include "hooks/lifecycle.h"
#include "hooks/next.h"
#include "hooks/signals.h"
#include "hooks/task_folder.h"

static long pass_on(const struct system_call *call)
{
    const long *argument = call->arguments;
    return NEXT(syscall)(call->number, argument[0], argument[1], argument[2], argument[3],
                         argument[4], argument[5]);
}

static long pass_on_exec(const struct system_call *call)
{
    const long *path_on = call->arguments + (call->number == SYS_execveat);
    struct exec_attempt attempt =
        exec_begin((const char *)path_on[0], (char *const *)path_on[1], (char *const *)path_on[2]);
    pass_on(call);
    return exec_failed(attempt);
}

PROF_EXPORT long syscall(long number, ...)
{
    struct system_call call = {.number = number};
    va_list rest;
    va_start(rest, number);
    for (int i = 0; i < SYS_ARGUMENTS; i++)
        call.arguments[i] = va_arg(rest, long);
    va_end(rest);

    if (likely(number == SYS_futex))
        return pass_on(&call);
    if (number == SYS_execve || number == SYS_execveat)
        return pass_on_exec(&call);
    if (number == SYS_rt_sigaction)
        return signal_action_system_call(call.arguments);
    if (number == SYS_exit_group)
        exit_now((int)call.arguments[0]);
    if (number == SYS_exit)
        lifecycle_exit_thread((int)call.arguments[0]);
    enum confinement confinement = confinement_begin(&call);
    signal_wait_see_system_call(number, call.arguments);
    long result = pass_on(&call);
    confinement_end(confinement, &call, result >= 0);
    return task_folder_correct(&call, result);
}
