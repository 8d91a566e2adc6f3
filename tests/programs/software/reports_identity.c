/* Works for a while, then says who it runs as. For launchers and debuggers to start. */
#include "target.h"

FRAME void checkpoint(int answer)
{
    USE(answer);
}

int main(void)
{
    BURN_UNTIL_SAMPLED(150 * MILLISECOND_NS);
    checkpoint(42);
    BURN_UNTIL_SAMPLED(150 * MILLISECOND_NS);
    printf("uid %d, gid %d, %d groups\n", getuid(), getgid(), getgroups(0, NULL));
    return 3;
}
