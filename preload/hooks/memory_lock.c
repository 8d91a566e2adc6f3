/* mlockall, which locks the target's memory and not the shim's. The kernel sets all that is locked
 * against one limit, which the shim's memory alone can exceed. */
#include <sys/resource.h>

#include "base/arena.h"
#include "base/maps.h"
#include "base/message.h"
#include "base/pages.h"
#include "hooks/lifecycle.h"
#include "hooks/next.h"
#include "hooks/unwinder.h"
#include "stream/helper.h"

struct locking {
    int flags;
    bool is_over_limit; /* With the shim's memory. */
    uint64_t target_bytes;
    bool is_counting;
    bool succeeded;
};

static void keep_first(struct address_range *first, struct address_range own,
                       struct address_range within)
{
    if (own.end > within.start && own.start < first->start)
        *first = (struct address_range){GREATER(own.start, within.start),
                                        LESSER(ROUND_UP(own.end, PAGE_BYTES), within.end)};
}

/* The kernel joins mappings that touch, so one may be partly the target's and partly the shim's. */
static struct address_range first_own_in(struct address_range range)
{
    struct address_range first = {range.end, range.end};
    struct address_range own;
    for (size_t i = 0; arena_region(i, &own); i++)
        keep_first(&first, own, range);
    for (size_t i = 0; unwinder_own_image(i, &own); i++)
        keep_first(&first, own, range);
    return first;
}

/* As mlockall does, it passes over what cannot be brought in, such as guard pages. */
static bool lock_mapping(const struct mapping *mapping, void *context)
{
    struct locking *locking = context;
    for (uintptr_t start = mapping->start; start < mapping->end;) {
        struct address_range own = first_own_in((struct address_range){start, mapping->end});
        if (locking->is_counting) {
            locking->target_bytes += own.start - start;
        } else {
            sys(SYS_mlock2, start, own.start - start,
                locking->flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
            sys(SYS_munlock, own.start, own.end - own.start);
        }
        start = own.end;
    }
    return true;
}

static void lock_target_memory(void *context)
{
    struct locking *locking = context;
    struct rlimit limit = {0};
    sys(SYS_getrlimit, RLIMIT_MEMLOCK, &limit);
    locking->is_counting = true;
    if (locking->is_over_limit &&
        (!maps_walk(lock_mapping, locking) || locking->target_bytes > limit.rlim_cur))
        return;
    /* Nothing else ends an earlier MCL_FUTURE. */
    if (locking->is_over_limit && !(locking->flags & MCL_FUTURE))
        sys(SYS_munlockall);
    locking->is_counting = false;
    locking->succeeded = maps_walk(lock_mapping, locking);
}

PROF_EXPORT int mlockall(int flags)
{
    int saved_errno = errno;
    if (flags & MCL_FUTURE)
        pages_expect_locking();
    if (!(flags & MCL_CURRENT) || !lifecycle_is_active())
        return NEXT(mlockall)(flags);
    /* The kernel judges the request, but brings none of the shim's pages in. */
    struct locking locking = {flags, .is_over_limit = next.mlockall(flags | MCL_ONFAULT) != 0};
    if (locking.is_over_limit && errno != ENOMEM)
        return -1;
    errno = saved_errno;
    helper_run(lock_target_memory, &locking);
    if (!locking.succeeded)
        return next.mlockall(flags);
    message_debug("locked the program's memory, and left the shim's out");
    return flags & MCL_FUTURE ? next.mlockall(flags & ~MCL_CURRENT) : 0;
}
