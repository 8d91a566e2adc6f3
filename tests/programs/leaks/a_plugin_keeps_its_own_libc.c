/* Opens the plugin by its bare name, which only this program's RUNPATH finds, in the way that the
 * argument names. Prints what the plugin sees. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 3, GIVEN_BYTES = 1 << 20 };

static void *open_plugin(const char *way)
{
    int flags = strstr(way, "lazy") ? RTLD_LAZY : RTLD_NOW;
    return strstr(way, "dlmopen") ? dlmopen(LM_ID_NEWLM, "plugin", flags)
                                  : dlopen("plugin", flags | RTLD_DEEPBIND);
}

int main(int argc, char **argv)
{
    for (int round = 0; round < ROUNDS; round++) {
        void *plugin = open_plugin(argv[1]);
        if (!plugin) {
            puts(dlerror());
            return 1;
        }
        printf("%d\n", ((int (*)(void))dlsym(plugin, "plugin_work"))());
        if (argc > 2)
            ((void (*)(void *))dlsym(plugin, "plugin_free"))(malloc(GIVEN_BYTES));
        /* The next round takes the place of the first, and the last goes beside it. */
        if (round == 0)
            dlclose(plugin);
    }
}
