/* Pins each batch of freed memory with one small block, so resident memory grows and the heap
 * barely does. */
#include "node.h"

enum { BATCH = 64 };

static struct node *volatile pins;

int main(void)
{
    for (size_t size_bytes = 4096; size_bytes < 60000; size_bytes += 512) {
        void *blocks[BATCH];
        for (int i = 0; i < BATCH; i++) {
            blocks[i] = memset(node_new(size_bytes, NULL), 1, size_bytes);
            pins = node_new(16, pins);
        }
        doze(30 * MILLISECOND_NS);
        for (int i = 0; i < BATCH; i++)
            free(blocks[i]);
    }
    return 0;
}
