/* Stacks that reach malloc with the same pc and sp, and differ only far up, or only in where a
 * frame of varying size ends. The dead part of that frame holds the other stack's words. */
#include <alloca.h>

#include "target.h"

FRAME void leaf(size_t size_bytes)
{
    USE(malloc(size_bytes));
}

FRAME void descend(int depth, size_t size_bytes)
{
    if (depth)
        descend(depth - 1, size_bytes);
    else
        leaf(size_bytes);
}

FRAME void from_fixed_depth(const char *bottom, size_t size_bytes)
{
    USE(alloca((size_t)((const char *)__builtin_frame_address(0) - bottom)));
    leaf(size_bytes);
}

FRAME void left(void)
{
    descend(30, 1);
}

FRAME void right(void)
{
    descend(30, 10);
}

FRAME void shallow(const char *bottom)
{
    from_fixed_depth(bottom, 100);
}

FRAME void deep(const char *bottom)
{
    char padding[4096];
    USE(padding);
    from_fixed_depth(bottom, 1000);
}

int main(void)
{
    const char *bottom = (const char *)__builtin_frame_address(0) - 65536;
    for (int i = 0; i < 100; i++) {
        left();
        right();
        deep(bottom);
        shallow(bottom);
    }
    return 0;
}
