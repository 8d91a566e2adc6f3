/* Ordinary frames: small, large, and recursive. */
#include "stacks/leaf.h"

enum { LARGE_FRAME_BYTES = 100000, RECURSIONS = 2 };

FRAME void recursive(int depth)
{
    if (depth > 0)
        recursive(depth - 1);
    else
        leaf();
    USE(depth);
}

FRAME void large_frame(void)
{
    char buffer[LARGE_FRAME_BYTES];
    USE(&buffer);
    recursive(RECURSIONS);
}

int main(void)
{
    large_frame();
    return 0;
}
