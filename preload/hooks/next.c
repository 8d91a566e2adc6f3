#include "hooks/next.h"

#include <dlfcn.h>

static void free_before_start(void *block)
{
    if (block)
        NEXT(free)(block);
}

struct next_functions next = {.free = free_before_start};

/* dlvsym passes over another library's hook, which has no version and stands in for both. */
static void look_up_pthread_kill(void)
{
    void *first = dlsym(RTLD_NEXT, "pthread_kill");
    void *newer = dlvsym(RTLD_NEXT, "pthread_kill", "GLIBC_2.34");
    void *older = dlvsym(RTLD_NEXT, "pthread_kill", "GLIBC_2.2.5");
    bool is_libcs = first == newer || first == older;
    next.new_pthread_kill = is_libcs ? newer : first;
    next.old_pthread_kill = is_libcs ? older : first;
}

/* dlsym allocates only when it fails, and the allocator's functions are found first. */
void next_resolve(void)
{
    static bool resolving;
    if (resolving)
        return;
    resolving = true;
#define NEXT_LOOK_UP(name) next.name = dlsym(RTLD_NEXT, #name);
    NEXT_FUNCTIONS(NEXT_LOOK_UP)
    NEXT_LOOK_UP(sigset)
    NEXT_LOOK_UP(sigignore)
#undef NEXT_LOOK_UP
    look_up_pthread_kill();
    next.resolved = true;
}
