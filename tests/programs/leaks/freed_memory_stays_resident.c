/* Shrinks each block to a stub that fences in what it gave up, and then asks for larger ones.
 * Resident memory grows, and the live heap barely does. */
#include "node.h"

enum { BATCH = 16 };

static struct node *volatile stubs;

int main(void)
{
    for (size_t size_bytes = 16384; size_bytes < 64000; size_bytes += 512) {
        struct node *blocks[BATCH];
        for (int i = 0; i < BATCH; i++)
            blocks[i] = memset(node_new(size_bytes, NULL), 1, size_bytes);
        for (int i = 0; i < BATCH; i++) {
            blocks[i]->next = stubs;
            stubs = realloc(blocks[i], sizeof *stubs);
        }
        doze(60 * MILLISECOND_NS);
    }
    return 0;
}
