/* The kernel would drop a SIGURG that was sent while a sample was pending on that signal. */
#include <stdatomic.h>

#include "harmless/witness.h"

enum { VALUE = 42 };
enum way { RAISE, PTHREAD_KILL, OLD_PTHREAD_KILL, TGKILL, SYSTEM_CALL, PTHREAD_SIGQUEUE, WAYS };

int old_pthread_kill(pthread_t thread, int number);
__asm__(".symver old_pthread_kill, pthread_kill@GLIBC_2.2.5");

static pthread_t receiver;
static _Atomic int way;
static _Atomic int arrivals;

static void *send_signal(void *unused)
{
    CHECK(way != RAISE || raise(SIGURG) == 0);
    CHECK(way != PTHREAD_KILL || pthread_kill(receiver, SIGURG) == 0);
    CHECK(way != OLD_PTHREAD_KILL || old_pthread_kill(receiver, SIGURG) == 0);
    CHECK(way != TGKILL || tgkill(getpid(), getpid(), SIGURG) == 0);
    CHECK(way != SYSTEM_CALL || syscall(SYS_tgkill, getpid(), getpid(), SIGURG) == 0);
    union sigval value = {.sival_int = VALUE};
    CHECK(way != PTHREAD_SIGQUEUE || pthread_sigqueue(receiver, SIGURG, value) == 0);
    return unused;
}

static void receive(int number, siginfo_t *info, void *context)
{
    USE(context);
    CHECK(number == SIGURG && gettid() == getpid());
    CHECK(info->si_pid == getpid() && info->si_uid == getuid());
    CHECK(info->si_code == (way == PTHREAD_SIGQUEUE ? SI_QUEUE : SI_TKILL));
    CHECK(way != PTHREAD_SIGQUEUE || info->si_value.sival_int == VALUE);
    arrivals++;
}

/* The handler's mask keeps a sample pending. */
static void send_behind_sample(int number)
{
    USE(number);
    spin();
    if (way == RAISE)
        send_signal(NULL);
    else
        join(start_thread(send_signal));
}

int main(void)
{
    struct sigaction masked = {.sa_handler = send_behind_sample};
    sigfillset(&masked.sa_mask);
    sigaction(SIGUSR1, &masked, NULL);
    sigaction(SIGURG, &(struct sigaction){.sa_sigaction = receive, .sa_flags = SA_SIGINFO}, NULL);
    receiver = pthread_self();
    for (way = 0; way < WAYS; way++) {
        raise(SIGUSR1);
        CHECK(arrivals == way + 1);
    }
    at_last();
    CHECK(arrivals == WAYS);
}
