/* Keeps blocks in the last word that malloc_usable_size grants, across realloc too, and loses one
 * of 77 bytes. */
#include <malloc.h>

#include "node.h"

static const size_t sizes[] = {8, 100, 1032, 20000, 300000, 5000000};
static void **volatile tables[LENGTH(sizes)][2];

int main(void)
{
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        for (size_t grows = 0; grows < 2; grows++) {
            void **table = malloc(sizes[i]);
            size_t last = malloc_usable_size(table) / sizeof *table - 1;
            table[last] = node_new(200, NULL);
            tables[i][grows] = grows ? realloc(table, 3 * sizes[i] + 100) : table;
            CHECK(tables[i][grows][last]);
        }
    }
    USE(node_new(77, NULL));
    return 0;
}
