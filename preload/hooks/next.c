#include "hooks/next.h"

#include <dlfcn.h>

static void free_before_start(void *block)
{
    if (block)
        NEXT(free)(block);
}

struct next_functions next = {.free = free_before_start};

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
    /* The target must not find an error of ours. */
    dlerror();
    next.resolved = true;
}
