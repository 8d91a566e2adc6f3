/* Frames of a library that is loaded after start-up, and unloaded before exit.
 * usage: through_a_plugin PLUGIN */
#include <dlfcn.h>

#include "stacks/leaf.h"

FRAME void call_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    void (*entry)(void (*)(void)) = dlsym(plugin, "plugin_entry");
    CHECK(entry);
    entry(leaf);
    CHECK(dlclose(plugin) == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    call_plugin(argv[1]);
    return 0;
}
