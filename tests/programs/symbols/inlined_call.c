/* An allocation gives an exact stack: main, outer, then two inlined calls. */
#include "target.h"

INLINE void innermost(void)
{
    USE(malloc(1000)); /* innermost allocates */
}

INLINE void middle(void)
{
    innermost();
}

FRAME void outer(void)
{
    middle();
    USE(malloc(500)); /* outer allocates */
}

int main(void)
{
    outer();
    return 0;
}
