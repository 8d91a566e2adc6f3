/* _Fork runs no fork handlers. A bare clone cannot be followed, and must only be unharmed. */
#include "harmless/witness.h"

int main(void)
{
    pid_t child = _Fork();
    if (child == 0) {
        in_child();
        exit(0);
    }
    CHECK(status_of(child) == 0);
    child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) {
        spin_and_allocate();
        exit(0);
    }
    CHECK(status_of(child) == 0);
    at_last();
}
