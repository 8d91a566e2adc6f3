/* Runs its arguments in a child, and exits with the child's status. With none it does some work. */
#include "harmless/witness.h"

int main(int argc, char **argv)
{
    if (argc == 1) {
        in_child();
        return 0;
    }
    pid_t child = fork();
    if (child == 0) {
        execv(argv[1], argv + 1);
        _exit(EXIT_FAILURE);
    }
    return WEXITSTATUS(status_of(child));
}
