/* Runs a plugin that has no name left, until its input ends.
 * usage: loses_its_files PLUGIN deleted|memfd|replaced */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "target.h"

FRAME void linger(void)
{
    void *block = malloc(100000);
    USE(block);
    getchar();
}

FRAME void replace(const char *path)
{
    CHECK(unlink(path) == 0 && symlink("/bin/sh", path) == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", argv[1]);
    int copy = strcmp(argv[2], "memfd") == 0 ? memfd_create("plugin", 0) : -1;
    if (copy >= 0) {
        CHECK(sendfile(copy, open(path, O_RDONLY), NULL, INT_MAX) > 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    }
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    close(copy);
    if (strcmp(argv[2], "replaced") == 0) {
        replace(argv[0]);
        replace(argv[1]);
    } else {
        CHECK(unlink(argv[0]) == 0 && unlink(argv[1]) == 0);
    }
    void (*entry)(void (*)(void)) = dlsym(plugin, "plugin_entry");
    entry(linger);
    return 0;
}
