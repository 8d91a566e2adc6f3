/* When it is stripped, only the function that it exports keeps a name. */
#include "target.h"

FRAME void grow_buffer(void)
{
    USE(malloc(1 << 20));
}

void handle_request(void)
{
    grow_buffer();
}

int main(void)
{
    handle_request();
    return 0;
}
