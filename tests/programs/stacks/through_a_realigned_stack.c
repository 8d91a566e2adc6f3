/* Frames that round the stack pointer down. With alloca as well, gcc gives the frame's address as
 * an expression that loads from the stack. */
#include <alloca.h>

#include "stacks/leaf.h"

enum { ALIGNMENT = 256 };

FRAME void realigned(void)
{
    _Alignas(ALIGNMENT) char buffer[ALIGNMENT];
    USE(&buffer);
    leaf();
}

FRAME void realigned_and_resized(size_t size_bytes)
{
    _Alignas(ALIGNMENT) char buffer[ALIGNMENT];
    USE(&buffer);
    USE(alloca(size_bytes));
    realigned();
}

int main(void)
{
    realigned_and_resized((size_t)around(ALIGNMENT));
    return 0;
}
