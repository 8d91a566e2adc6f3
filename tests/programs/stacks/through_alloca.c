/* Frames whose size is known only at run time. */
#include <alloca.h>

#include "stacks/leaf.h"

enum { MEAN_BYTES = 3000 };

FRAME void with_variable_array(size_t size_bytes)
{
    char buffer[size_bytes];
    USE(&buffer[0]);
    leaf();
}

FRAME void with_alloca(size_t size_bytes)
{
    USE(alloca(size_bytes));
    with_variable_array(size_bytes);
}

int main(void)
{
    with_alloca((size_t)around(MEAN_BYTES));
    return 0;
}
