/* A block with a mapping of its own is lost, with the block that only it points to. */
#include "node.h"

FRAME void lose(void)
{
    USE(node_new(1 << 20, node_new(48, NULL)));
}

int main(void)
{
    lose();
    return 0;
}
