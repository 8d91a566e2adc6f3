/* The innermost frames are kept, and the stack is marked as cut. */
#include "harmless/witness.h"

FRAME void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        at_last();
}

int main(void)
{
    enum { DEPTH = 10000 };
    descend(DEPTH);
    SAY("samples [truncated] descend at_last");
}
