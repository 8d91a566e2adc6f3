/* Keeps a block, and fills one of the shim's tables with what it then has no use for. Says "ready",
 * and at the next byte of input keeps a block from somewhere new.
 * usage: an_old_service_has_room [PLUGIN FOLDER] */
#include <dlfcn.h>
#include <limits.h>

#include "heap/paths.h"

enum { PATHS = 8000, DEPTH = 500, LOADS = 17000, BYTES = 1 << 20 };

FRAME void passing(void)
{
    void *block = malloc(BYTES);
    USE(block);
    free(block);
}

FRAME void kept_early(void)
{
    USE(malloc(BYTES));
}

FRAME void kept_late(void)
{
    USE(malloc(BYTES));
}

/* A library with no build id is another module under each name. */
FRAME void *allocate_in_plugin(const char *plugin, const char *folder, int number)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/%d.so", folder, number);
    CHECK(symlink(plugin, name) == 0);
    void *library = dlopen(name, RTLD_NOW);
    CHECK(library);
    void *block = ((void *(*)(size_t))dlsym(library, "plugin_allocate"))(BYTES);
    CHECK(dlclose(library) == 0);
    CHECK(number == 0 || number == LOADS || unlink(name) == 0);
    return block;
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        USE(allocate_in_plugin(argv[1], argv[2], 0));
        for (int number = 1; number < LOADS; number++)
            free(allocate_in_plugin(argv[1], argv[2], number));
    } else {
        follow_path(0, DEPTH, kept_early);
        for (uint32_t path = 1; path < PATHS; path++)
            follow_path(path, DEPTH, passing);
    }
    puts("ready");
    fflush(stdout);
    getchar();
    if (argc > 2)
        USE(allocate_in_plugin(argv[1], argv[2], LOADS));
    else
        follow_path(PATHS, DEPTH, kept_late);
    puts("done");
    fflush(stdout);
    getchar();
}
