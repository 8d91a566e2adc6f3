/* _exit, quick_exit, the bare system call and exec each follow the work at once. */
#include "harmless/witness.h"

WITNESS(before_quick_exit)
WITNESS(before_exit_group)

static void exit_quickly(void)
{
    before_quick_exit();
    quick_exit(0);
}

static void exit_by_system_call(void)
{
    before_exit_group();
    syscall(SYS_exit_group, 0);
}

static void *replace(void *unused)
{
    in_thread();
    execlp("true", "true", NULL);
    return unused;
}

int main(void)
{
    CHECK(run_in_child(in_child) == 0);
    CHECK(run_in_child(exit_quickly) == 0);
    CHECK(run_in_child(exit_by_system_call) == 0);
    join(start_thread(replace));
    return 1;
}
