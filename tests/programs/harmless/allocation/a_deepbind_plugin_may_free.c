/* It frees by a name that has no hook. The next block at that address must retire the old record.
 */
#include "harmless/parts/plugins.h"

enum { BLOCK_BYTES = 256 << 20, ROUNDS = 10 };

FRAME void *freed_unseen(void)
{
    return malloc(BLOCK_BYTES);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    void (*plugin_free)(void *) = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_DEEPBIND), "plugin_free");
    for (int round = 0; round < ROUNDS; round++)
        plugin_free(freed_unseen());
    at_last();
    SAY("freed freed_unseen");
}
