/* The limit is below what the recording already holds. */
#include "harmless/witness.h"

int main(void)
{
    at_first();
    set_limit(RLIMIT_FSIZE, 0);
    spin_and_allocate();
    CHECK(run_in_child(spin_and_allocate) == 0);
    SAY("warns size-limit");
}
