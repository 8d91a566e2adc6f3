#include "ingest/orphans.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ingest/child.h"

void orphans_adopt(struct orphans *orphans)
{
    /* A shell leaves its own children to a program that it becomes, as in `> >(gzip)`. */
    *orphans = (struct orphans){.strangers = offspring_of(getpid(), &(struct pids){.list = {0}})};
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void orphans_free(struct orphans *orphans)
{
    array_free(&orphans->strangers.list);
}

static bool is_stranger(const struct orphans *orphans, pid_t pid)
{
    for (size_t i = 0; i < orphans->strangers.list.count; i++) {
        if (orphans->strangers.list.items[i] == pid)
            return true;
    }
    return false;
}

/* Gives a child that has ended and leaves it unreaped; 0 if all are running, -1 if there is none.
 */
static pid_t peek(void)
{
    siginfo_t ended = {0};
    return waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 ? ended.si_pid : -1;
}

void orphans_reap(struct orphans *orphans, pid_t command)
{
    for (pid_t pid; (pid = peek()) > 0 && pid != command;) {
        struct rusage usage;
        if (wait4(pid, NULL, 0, &usage) == pid && !is_stranger(orphans, pid))
            orphans->cpu_us += child_cpu_us(&usage);
    }
}

bool orphans_are_running(struct orphans *orphans)
{
    orphans_reap(orphans, 0);
    if (!orphans->strangers.list.count)
        return peek() >= 0;
    struct pids running = offspring_of(getpid(), &orphans->strangers);
    bool has_any = running.list.count > 0;
    array_free(&running.list);
    orphans_reap(orphans, 0);
    return has_any;
}
