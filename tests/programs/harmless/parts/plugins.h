/* Every program is given the two builds of plugin.c as its arguments. */
#ifndef PROF_TESTS_HARMLESS_PLUGINS_H
#define PROF_TESTS_HARMLESS_PLUGINS_H

#include <dlfcn.h>

#include "harmless/witness.h"

/* Loads the plugin, has it call back, and unloads it. Gives the address that it had. */
FRAME void *call_through(const char *path, void (*callback)(void))
{
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    void *call = dlsym(plugin, "plugin_call");
    ((void (*)(void (*)(void)))call)(callback);
    CHECK(dlclose(plugin) == 0);
    return call;
}

#endif
