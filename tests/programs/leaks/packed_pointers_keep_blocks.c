/* Keeps blocks behind pointers at every offset, and loses one of 77 bytes. */
#include "node.h"

enum { ENTRIES = 1000 };

struct __attribute__((packed)) entry {
    char kind;
    void *value;
};

static volatile struct entry globals[8];
static volatile struct entry *volatile table;

int main(void)
{
    table = calloc(ENTRIES, sizeof *table);
    for (size_t i = 0; i < ENTRIES; i++)
        table[i] = (struct entry){'x', node_new(32, NULL)};
    for (size_t i = 0; i < LENGTH(globals); i++)
        globals[i] = (struct entry){'x', node_new(32, NULL)};
    USE(node_new(77, NULL));
    return 0;
}
