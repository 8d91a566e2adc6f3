/* As `strace -f` does, it follows a child, that child's child, and their threads. */
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "target.h"

static void run_traced(void)
{
    CHECK(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
    raise(SIGSTOP);
    pid_t child = fork();
    CHECK(child == 0 || waitpid(child, NULL, 0) == child);
}

int main(void)
{
    pid_t pid = fork();
    if (pid == 0) {
        run_traced();
        return 0;
    }
    for (int status; (pid = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status)) {
            CHECK(status == 0);
            continue;
        }
        long number = WSTOPSIG(status);
        ptrace(PTRACE_SETOPTIONS, pid, NULL, (long)(PTRACE_O_TRACEFORK | PTRACE_O_TRACECLONE));
        ptrace(PTRACE_CONT, pid, NULL, number == SIGSTOP || number == SIGTRAP ? 0 : number);
    }
}
