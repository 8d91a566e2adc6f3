/* Exits from inside a function that still holds a block, after another lost one. */
#include <err.h>

#include "node.h"

static void (*volatile leave_through_libc)(int, const char *, ...) = errx;

/* The copies lie where libc's exit will put its frames, and below where leave() will put its own:
 * no scan can tell a live frame's padding from its variables. */
FRAME void lose(void)
{
    enum { SPARED = 8 };
    struct node *volatile copies[64] = {node_new(200, NULL)};
    for (size_t i = 1; i < LENGTH(copies) - SPARED; i++)
        copies[i] = copies[0];
}

FRAME void leave(const char *how)
{
    if (strcmp(how, "exit") == 0)
        exit(0);
    if (strcmp(how, "_exit") == 0)
        _exit(0);
}

int main(int count, char **arguments)
{
    struct node *held = node_new(300, NULL);
    CHECK(count == 2);
    if (strcmp(arguments[1], "errx") == 0)
        leave_through_libc(0, "leaving");
    lose();
    leave(arguments[1]);
    free(held);
    return 1;
}
