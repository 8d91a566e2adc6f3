/* A library that stands in for the function of glibc 2.39. As libc's does, it passes no hook. */
#include <dlfcn.h>
#include <spawn.h>

#include "harmless/witness.h"

int pidfd_spawnp(int *fd, const char *file, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[],
                 char *const environment[])
{
    __typeof__(posix_spawnp) *spawn = dlsym(dlopen("libc.so.6", RTLD_NOW), "posix_spawnp");
    pid_t child;
    int error = spawn(&child, file, actions, attributes, arguments, environment);
    if (!error)
        *fd = (int)syscall(SYS_pidfd_open, child, 0);
    return error;
}
