/* It shares the parent's memory while it resets signals, fails an exec and leaves. */
#include "harmless/witness.h"

static void handle(int number)
{
    _exit(number);
}

/* NOLINTBEGIN(clang-analyzer-*vfork,clang-analyzer-*Vfork): real programs do this. */
FRAME pid_t start_child(const char *program)
{
    static const sigset_t none;
    pid_t child = vfork();
    if (child != 0)
        return child;
    signal(SIGURG, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execlp(program, program, NULL);
    _exit(1);
}
/* NOLINTEND(clang-analyzer-*vfork,clang-analyzer-*Vfork) */

int main(void)
{
    sigset_t mask;
    signal(SIGURG, handle);
    block_every_signal();
    CHECK(status_of(start_child("true")) == 0);
    CHECK(WEXITSTATUS(status_of(start_child("no such program"))) == 1);
    CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, SIGURG));
    at_last();
    CHECK(signal(SIGURG, SIG_DFL) == handle);
}
