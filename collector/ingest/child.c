#include "ingest/child.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "ingest/signals.h"

static const int watched_signals[] = {SIGCHLD, SIGINT,  SIGQUIT, SIGTERM,
                                      SIGHUP,  SIGUSR1, SIGUSR2, SIGTSTP};

char *child_path_from_here(const char *folder, const char *path)
{
    return folder && path[0] != '/' ? memory_format("%s/%s", folder, path)
                                    : memory_copy_string(path);
}

/* Shells believe PWD, and other programs may too. */
static bool enter(const char *folder)
{
    char absolute[PATH_MAX];
    return !folder || (chdir(folder) == 0 && getcwd(absolute, sizeof absolute) &&
                       setenv("PWD", absolute, true) == 0);
}

static _Noreturn void run_when_released(int gate, char *const *arguments, const char *folder,
                                        const sigset_t *mask, const struct sigaction *on_child)
{
    char go;
    if (read(gate, &go, 1) != 1)
        _exit(STATUS_CANNOT_RUN);
    sigaction(SIGCHLD, on_child, NULL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (enter(folder))
        execvp(arguments[0], arguments);
    int number = errno;
    send(gate, &number, sizeof number, MSG_NOSIGNAL);
    _exit(STATUS_CANNOT_RUN);
}

static bool cannot_start(struct error *error)
{
    error_set(error, "cannot start a process: %s", strerror(errno));
    return error_advise(error, "Check the limits on processes and files, with `ulimit -a`.");
}

bool child_fork(struct child *child, char *const *arguments, const int *streams, const char *folder,
                struct error *error)
{
    *child = (struct child){.gate = -1, .signals = -1, .name = arguments[0], .folder = folder};
    sigset_t watched;
    sigset_t inherited_mask;
    sigemptyset(&watched);
    for (size_t i = 0; i < LENGTH_OF(watched_signals); i++)
        sigaddset(&watched, watched_signals[i]);
    sigprocmask(SIG_BLOCK, &watched, &inherited_mask);
    /* If SIGCHLD came to us ignored, the command's status would be thrown away. */
    struct sigaction inherited_on_child;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited_on_child);

    int ends[2];
    child->signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    if (child->signals < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_start(error);
    child->gate = ends[0];
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        for (int stream = STDIN_FILENO; streams && stream <= STDERR_FILENO; stream++)
            dup2(streams[stream], stream);
        run_when_released(ends[1], arguments, folder, &inherited_mask, &inherited_on_child);
    }
    bool ok = pid > 0 || cannot_start(error);
    close(ends[1]);
    child->pid = ok ? pid : 0;
    signals_harden_self();
    return ok;
}

static int explain_exec_failure(const struct child *child, int number, struct error *error)
{
    const char *name = child->name;
    char *path = child_path_from_here(child->folder, name);
    bool exists_here = access(path, F_OK) == 0;
    free(path);
    if (number != ENOENT && number != ENOTDIR) {
        error_set(error, "cannot run %s: %s", name, strerror(number));
        error_advise(error, "Check that it is a program, and that it may be run (chmod +x).");
        return STATUS_CANNOT_RUN;
    }
    if (exists_here && strchr(name, '/')) {
        error_set(error, "cannot run %s: its interpreter was not found", name);
        error_advise(error, "Check its #! line, or its loader.");
        return STATUS_NOT_FOUND;
    }
    error_set(error, "%s: command not found", name);
    if (exists_here)
        error_advise(error, "It is not on PATH: write ./%s.", name);
    else if (strchr(name, ' '))
        error_advise(error,
                     "Leave the quotes off a command and its arguments, or use sh -c '...'.");
    else if (child->folder && strchr(name, '/') && name[0] != '/')
        error_advise(error, "Give its path from %s, where it runs.", child->folder);
    else
        error_advise(error, "Check its spelling, or give its path.");
    return STATUS_NOT_FOUND;
}

int child_release(struct child *child, struct error *error)
{
    int number = 0;
    send(child->gate, "", 1, MSG_NOSIGNAL);
    /* A successful exec closes the other end. */
    if (recv(child->gate, &number, sizeof number, MSG_WAITALL) == sizeof number)
        return explain_exec_failure(child, number, error);
    close(child->gate);
    child->gate = -1;
    return 0;
}

int64_t child_cpu_us(const struct rusage *usage)
{
    return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * SECOND_US + usage->ru_utime.tv_usec +
           usage->ru_stime.tv_usec;
}

static bool reap(struct child *child, struct launch *launch)
{
    int status;
    struct rusage usage;
    if (!child->pid || wait4(child->pid, &status, WNOHANG, &usage) != child->pid)
        return false;
    child->pid = 0;
    launch->ending = WIFSIGNALED(status) ? PROCESS_KILLED : PROCESS_EXITED;
    launch->status = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    launch->cpu_us = child_cpu_us(&usage);
    return true;
}

/* The terminal signals its whole foreground group, so the command already has those. A hang-up may
 * go to the session's leader alone. */
static void pass_on(const struct child *child, const struct signalfd_siginfo *received)
{
    int number = (int)received->ssi_signo;
    bool already_has_it =
        received->ssi_code == SI_KERNEL && number != SIGHUP && getpgid(child->pid) == getpgrp();
    /* A command that signals its parent, or its own group, does not expect the signal back. */
    if (child->pid && !already_has_it && (pid_t)received->ssi_pid != child->pid)
        kill(child->pid, number);
}

enum child_event child_next_event(struct child *child, struct launch *launch)
{
    struct signalfd_siginfo received;
    while (read(child->signals, &received, sizeof received) == sizeof received) {
        if (received.ssi_signo == SIGCHLD) {
            if (reap(child, launch))
                return CHILD_ENDED;
            continue;
        }
        pass_on(child, &received);
        child->last_signal = (int)received.ssi_signo;
        return received.ssi_signo == SIGTSTP ? CHILD_SUSPEND : CHILD_SIGNALLED;
    }
    return CHILD_NO_EVENT;
}

void child_close(struct child *child)
{
    if (!child->name)
        return;
    if (child->gate >= 0) {
        close(child->gate);
        if (child->pid)
            waitpid(child->pid, NULL, 0);
    }
    if (child->signals >= 0)
        close(child->signals);
    *child = (struct child){0};
}
