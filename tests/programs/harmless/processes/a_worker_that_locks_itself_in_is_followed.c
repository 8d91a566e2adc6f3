/* Straight after the fork it gives up the file system, or the right to open anything. */
#include "harmless/witness.h"

WITNESS(without_descriptors)

static void change_root(void)
{
    CHECK(chroot(".") == 0);
    in_child();
}

static void forbid_descriptors(void)
{
    set_limit(RLIMIT_NOFILE, 0);
    without_descriptors();
}

int main(void)
{
    SKIP_UNLESS(chroot("/") == 0, "only root can change its root");
    CHECK(run_in_child(change_root) == 0);
    CHECK(run_in_child(forbid_descriptors) == 0);
}
