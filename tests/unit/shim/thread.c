#include "sample/thread.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test.h"

static void *live_briefly(void *unused)
{
    struct thread *thread = thread_new(true);
    thread_begin(thread, (struct address_range){0});
    thread_end(thread);
    return unused;
}

TEST(records_stay_bounded_while_the_helper_is_held_up)
{
    threads_set_watched(true);
    for (int i = 0; i < 20000; i++) {
        pthread_t handle;
        assert_int_equal(pthread_create(&handle, NULL, live_briefly, NULL), 0);
        pthread_join(handle, NULL);
    }
    size_t count = 0;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        count++;
    assert_in_range(count, 2048, 5000);
}

static struct thread *rivals;

/* Stands in for the call that asks whether a thread lives. Meanwhile a rival comes and goes. */
static void let_a_rival_in(int number, siginfo_t *info, void *context)
{
    static bool has_come;
    (void)number;
    (void)info;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] = -ESRCH;
    if (has_come)
        return;
    has_come = true;
    live_briefly(NULL);
    rivals = current_thread;
}

static bool takes_the_rivals_record(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_tgkill, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_TRAP), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    struct sigaction action = {.sa_sigaction = let_a_rival_in, .sa_flags = SA_SIGINFO | SA_NODEFER};
    live_briefly(NULL);
    sigaction(SIGSYS, &action, NULL);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){LENGTH_OF(steps), steps});
    struct thread *own = thread_new(true);
    return !rivals || own == rivals;
}

TEST(a_record_that_is_reused_during_a_claim_goes_to_one_thread)
{
    int status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(takes_the_rivals_record());
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_that_is_reused_during_a_claim_goes_to_one_thread),
        cmocka_unit_test(records_stay_bounded_while_the_helper_is_held_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
