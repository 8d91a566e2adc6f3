/* Starts a child in each way that there is. Each child uses some CPU time and exits with its own
 * status, or is killed. With arguments, it is one of those children. */
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "target.h"

static void reap(const char *way, pid_t pid)
{
    struct rusage usage;
    CHECK(wait4(pid, NULL, 0, &usage) == pid);
    long cpu_us = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
                  usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
    dprintf(STDOUT_FILENO, "%s pid %d\n%s cpu %ld\n", way, pid, way, cpu_us);
}

static pid_t spawn(char *program, char *way, char *status, char **environment)
{
    pid_t pid;
    CHECK(posix_spawn(&pid, program, NULL, NULL, (char *[]){program, way, status, NULL},
                      environment) == 0);
    return pid;
}

static pid_t run_by_vfork(char *program, char *way, char *status)
{
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (pid == 0) {
        execl("/dev/null", "no program", NULL);
        execl(program, program, way, status, NULL);
        _exit(1);
    }
    return pid;
}

static pid_t run_by_fork(char *program, char *way, char *status)
{
    pid_t pid = fork();
    if (pid == 0) {
        if (program)
            execl(program, program, way, status, NULL);
        _exit(atoi(status));
    }
    return pid;
}

int main(int count, char **arguments)
{
    if (count == 3) {
        burn(30 * MILLISECOND_NS);
        if (strcmp(arguments[2], "killed") == 0)
            raise(SIGKILL);
        return atoi(arguments[2]);
    }
    CHECK(count == 2);
    char *self = arguments[0];
    char *static_copy = arguments[1];
    reap("fork", run_by_fork(NULL, "fork", "2"));
    reap("exec", run_by_fork(self, "exec", "3"));
    reap("vfork", run_by_vfork(self, "vfork", "4"));
    reap("spawn", spawn(self, "spawn", "5", environ));
    reap("killed", spawn(self, "killed", "killed", environ));
    reap("cleared", spawn(self, "cleared", "6", (char *[]){NULL}));
    reap("static-exec", run_by_fork(static_copy, "static-exec", "7"));
    reap("static-vfork", run_by_vfork(static_copy, "static-vfork", "8"));
    return 0;
}
