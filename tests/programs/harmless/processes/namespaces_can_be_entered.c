/* A user namespace needs a single thread. After a pid namespace, only children can have more. */
#include <sched.h>

#include "harmless/witness.h"

static void probe(void)
{
    _exit(unshare(CLONE_NEWUSER | CLONE_NEWPID));
}

int main(void)
{
    SKIP_UNLESS(run_in_child(probe) == 0, "user namespaces are not allowed");
    CHECK(unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET) == 0);
    at_first();
    CHECK(unshare(CLONE_NEWPID) == 0);
    CHECK(run_in_child(in_child) == 0);
    SAY("warns namespace");
}
