/* GLib may cut a list's nodes from a slab. The one that is lost leads to the only other block. */
#include <stdlib.h>

void *g_slist_prepend(void *list, void *data);

static void *volatile list;

static __attribute__((noinline)) void lose(void)
{
    list = g_slist_prepend(NULL, malloc(1000));
    list = NULL;
}

int main(void)
{
    lose();
    return 0;
}
