#include "ingest/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/array.h"

int signals_open(struct error *error)
{
    static const int always[] = {SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t i = 0; i < LENGTH_OF(always); i++)
        sigaddset(&watched, always[i]);
    /* Under nohup, a hang-up must go on being ignored. */
    struct sigaction on_hang_up;
    if (sigaction(SIGHUP, NULL, &on_hang_up) == 0 && on_hang_up.sa_handler != SIG_IGN)
        sigaddset(&watched, SIGHUP);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    int descriptor = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    if (descriptor < 0) {
        error_set(error, "cannot watch for signals: %s", strerror(errno));
        error_advise(error, "Raise the limit on open files, with `ulimit -n`.");
    }
    return descriptor;
}

enum signals_event signals_next(int descriptor)
{
    struct signalfd_siginfo received;
    if (read(descriptor, &received, sizeof received) != sizeof received)
        return SIGNALS_NONE;
    if (received.ssi_signo == SIGWINCH)
        return SIGNALS_RESIZE;
    return received.ssi_signo == SIGTSTP ? SIGNALS_SUSPEND : SIGNALS_END;
}

void signals_suspend_self(void)
{
    sigset_t suspend;
    sigemptyset(&suspend);
    sigaddset(&suspend, SIGTSTP);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &suspend, NULL);
    pthread_sigmask(SIG_BLOCK, &suspend, NULL);
}

void signals_harden_self(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}
