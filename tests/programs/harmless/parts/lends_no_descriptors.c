/* Runs its arguments under a filter that denies pidfd_getfd, as Docker's default profile does. */
#include "harmless/parts/sandbox.h"

int main(int argc, char **argv)
{
    static const int calls[] = {SYS_pidfd_getfd};
    CHECK(argc > 1);
    install_filter(calls, LENGTH(calls), SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
    execvp(argv[1], argv + 1);
    return EXIT_FAILURE;
}
