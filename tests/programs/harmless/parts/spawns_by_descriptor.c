/* Says whether pidfd_spawn and pidfd_spawnp exist, and runs its arguments with the second if so. */
#include <dlfcn.h>
#include <spawn.h>

#include "harmless/witness.h"

extern __typeof__(posix_spawn) pidfd_spawn __attribute__((weak));
extern __typeof__(posix_spawnp) pidfd_spawnp __attribute__((weak));

int main(int argc, char **argv)
{
    int fd;
    siginfo_t info;
    printf("weak: %d %d\n", pidfd_spawn != NULL, pidfd_spawnp != NULL);
    printf("dlsym: %d %d\n", !!dlsym(RTLD_DEFAULT, "pidfd_spawn"),
           !!dlsym(RTLD_DEFAULT, "pidfd_spawnp"));
    fflush(stdout);
    if (argc > 1 && pidfd_spawnp) {
        CHECK(pidfd_spawnp(&fd, argv[1], NULL, NULL, argv + 1, environ) == 0);
        CHECK(waitid(P_PIDFD, (id_t)fd, &info, WEXITED) == 0);
    }
}
