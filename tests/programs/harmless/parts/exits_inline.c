/* Its last thread ends by an inline system call, with status 7. The argument says which thread that
 * is: "main" or "worker". */
#include "harmless/witness.h"

enum { STATUS = 7 };

static pthread_t main_thread;

static void *exit_inline(void *unused)
{
    if (!pthread_equal(pthread_self(), main_thread))
        join(main_thread);
    at_last();
    __asm__ volatile("syscall" : : "a"(SYS_exit), "D"(STATUS));
    return unused;
}

int main(int argc, char **argv)
{
    main_thread = pthread_self();
    if (argc > 1 && strcmp(argv[1], "worker") == 0) {
        start_thread(exit_inline);
        pthread_exit(NULL);
    }
    join(start_thread(witness_thread));
    exit_inline(NULL);
}
