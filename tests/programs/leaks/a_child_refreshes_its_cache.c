/* A forked child replaces the entries of a full cache that it inherited. With an argument, it keeps
 * the old ones too. */
#include <stdbool.h>
#include <sys/wait.h>

#include "node.h"

enum { ENTRIES = 600, ENTRY_BYTES = 60000, PAUSE_US = 5000 };

static struct node *volatile cache[ENTRIES];

FRAME void put(int slot, bool keeps_old)
{
    if (!keeps_old)
        free(cache[slot]);
    cache[slot] = node_new(ENTRY_BYTES, keeps_old ? cache[slot] : NULL);
    memset(cache[slot] + 1, 1, ENTRY_BYTES - sizeof(struct node));
}

int main(int count, char **arguments)
{
    (void)arguments;
    for (int i = 0; i < ENTRIES; i++)
        put(i, false);
    if (fork())
        return wait(NULL) < 0;
    for (int i = 0; i < ENTRIES; i++, usleep(PAUSE_US))
        put(i, count > 1);
    return 0;
}
