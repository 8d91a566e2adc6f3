/* The wait family. Only a parent learns which signal killed a child, and what its exit cost. */
#include "base/clock.h"
#include "base/sys.h"
#include "base/target.h"
#include "hooks/next.h"
#include "sample/children.h"

/* The process that was last seen to trace another. A forked child inherits no tracees. */
static _Atomic int tracer_pid;

static void note_tracing(void)
{
    if (target_is_known())
        atomic_store(&tracer_pid, target.pid);
}

static void note_reaped(pid_t pid, int status, uint64_t cpu_us)
{
    if (target_is_known() && (WIFEXITED(status) || WIFSIGNALED(status)))
        children_add(&(struct child_event){WIRE_REAPED, pid, clock_now_us(), .wait_status = status,
                                           .is_tracer = atomic_load(&tracer_pid) == target.pid,
                                           .cpu_us = cpu_us},
                     NULL, NULL);
}

PROF_EXPORT pid_t wait4(pid_t wanted, int *status, int options, struct rusage *usage)
{
    int own_status;
    struct rusage own_usage;
    status = status ? status : &own_status;
    usage = usage ? usage : &own_usage;
    pid_t pid = NEXT(wait4)(wanted, status, options, usage);
    /* Only a tracer hears of a stop without asking. */
    if (pid > 0 && WIFSTOPPED(*status) && !(options & WUNTRACED))
        note_tracing();
    if (pid > 0)
        note_reaped(pid, *status, clock_usage_us(usage));
    return pid;
}

PROF_EXPORT pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

PROF_EXPORT pid_t waitpid(pid_t wanted, int *status, int options)
{
    return wait4(wanted, status, options, NULL);
}

PROF_EXPORT pid_t wait(int *status)
{
    return wait4(-1, status, 0, NULL);
}

/* Only the system call gives the child's CPU time, and only libc's function can be cancelled. So
 * libc waits, and leaves the child for the system call to take, unless another thread is quicker.
 */
PROF_EXPORT int waitid(idtype_t kind, id_t id, siginfo_t *info, int options)
{
    if (!info || (options & WNOWAIT) || !target_is_known() || target.is_sandboxed)
        return NEXT(waitid)(kind, id, info, options);
    struct rusage usage = {0};
    do {
        int result = NEXT(waitid)(kind, id, info, options | WNOWAIT);
        if (result != 0 || !info->si_pid)
            return result;
        if (NEXT(syscall)(SYS_waitid, kind, id, info, options | WNOHANG, &usage) != 0)
            return -1;
    } while (!info->si_pid);
    if (info->si_code == CLD_TRAPPED)
        note_tracing();
    else if (info->si_code == CLD_EXITED)
        note_reaped(info->si_pid, W_EXITCODE(info->si_status, 0), clock_usage_us(&usage));
    else if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
        note_reaped(info->si_pid, W_EXITCODE(0, info->si_status), clock_usage_us(&usage));
    return 0;
}
