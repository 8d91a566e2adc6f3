/* The wait family, with and without places for its results. */
#include "harmless/witness.h"

static pid_t child_that_raises(int number)
{
    pid_t child = fork();
    if (child == 0)
        _exit(raise(number));
    return child;
}

int main(void)
{
    struct rusage usage = {0};
    siginfo_t info;
    int status;
    CHECK(wait(NULL) == -1 && errno == ECHILD);
    pid_t child = child_that_raises(SIGSTOP);
    CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    CHECK(waitpid(child, &status, WNOHANG) == 0 && WIFSTOPPED(status));
    CHECK(waitid(P_ALL, 0, &info, WEXITED | WNOHANG) == 0 && info.si_pid == 0);
    kill(child, SIGCONT);
    CHECK(waitid(P_PID, child, &info, WEXITED | WNOWAIT) == 0 && info.si_code == CLD_EXITED);
    CHECK(wait3(NULL, 0, &usage) == child && usage.ru_maxrss > 0);
    CHECK(WTERMSIG(status_of(child_that_raises(SIGKILL))) == SIGKILL);
    child_that_raises(SIGTERM);
    CHECK(waitid(P_ALL, 0, NULL, WEXITED) == 0);
    CHECK(waitpid(-1, NULL, __WALL) == -1 && errno == ECHILD);
    at_last();
}
