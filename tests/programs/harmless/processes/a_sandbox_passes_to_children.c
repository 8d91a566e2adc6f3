/* Threads, forks and new programs under an inherited filter make none of the shim's calls. */
#include "harmless/parts/sandbox.h"

static void *allocate(void *unused)
{
    spin_and_allocate();
    return unused;
}

static void replace(void)
{
    execlp("true", "true", NULL);
    _exit(1);
}

/* It is not known to the shim when it enters its sandbox. */
static void clone_and_replace(void)
{
    static const int calls[] = {SYS_access};
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) {
        enter_sandbox(calls, LENGTH(calls), true);
        execl("/no such program", "", NULL);
        _exit(0);
    }
    CHECK(status_of(child) == 0);
}

int main(void)
{
    static const int calls[] = {SYS_timer_create, SYS_timer_delete, SYS_process_vm_readv,
                                SYS_socket,       SYS_getpid,       SYS_gettid,
                                SYS_geteuid,      SYS_uname,        SYS_munlock,
                                SYS_sigaltstack};
    at_first();
    clone_and_replace();
    enter_sandbox(calls, LENGTH(calls), true);
    join(start_thread(allocate));
    CHECK(run_in_child(replace) == 0);
    SAY("warns seccomp");
}
