/* mlockall, which must not fail for the sake of the shim's memory. */
#include <sys/resource.h>

#include "base/arena.h"
#include "base/maps.h"
#include "base/message.h"
#include "hooks/lifecycle.h"
#include "hooks/next.h"
#include "stream/helper.h"

struct locking {
    int flags;
    uint64_t size_bytes;
    bool is_counting;
    bool succeeded;
};

/* The kernel joins mappings that touch, so one may be partly the target's and partly an arena's. */
static struct address_range first_arena_in(struct address_range range)
{
    struct address_range first = {range.end, range.end};
    struct address_range arena;
    for (size_t i = 0; arena_region(i, &arena); i++) {
        if (arena.end > range.start && arena.start < first.start)
            first = (struct address_range){GREATER(arena.start, range.start), arena.end};
    }
    return first;
}

/* As mlockall does, it passes over what cannot be brought in, such as guard pages. */
static bool lock_mapping(const struct mapping *mapping, void *context)
{
    struct locking *locking = context;
    for (uintptr_t start = mapping->start; start < mapping->end;) {
        struct address_range arena = first_arena_in((struct address_range){start, mapping->end});
        if (locking->is_counting)
            locking->size_bytes += arena.start - start;
        else
            sys(SYS_mlock2, start, arena.start - start,
                locking->flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
        start = arena.end;
    }
    return true;
}

static void lock_all_but_arenas(void *context)
{
    struct locking *locking = context;
    struct rlimit limit = {0};
    sys(SYS_getrlimit, RLIMIT_MEMLOCK, &limit);
    if (!maps_walk(lock_mapping, locking) || locking->size_bytes > limit.rlim_cur)
        return;
    locking->is_counting = false;
    locking->succeeded = maps_walk(lock_mapping, locking);
}

/* The kernel sets the whole address space against the limit, and the shim's alone can exceed it. */
PROF_EXPORT int mlockall(int flags)
{
    int saved_errno = errno;
    int result = NEXT(mlockall)(flags);
    if (result == 0 || errno != ENOMEM || !lifecycle_is_active())
        return result;
    struct locking locking = {flags, .is_counting = true};
    helper_run(lock_all_but_arenas, &locking);
    if (!locking.succeeded)
        return result;
    message_debug("locked the program's memory, and left the shim's out");
    errno = saved_errno;
    return flags & MCL_FUTURE ? next.mlockall(flags & ~MCL_CURRENT) : 0;
}
