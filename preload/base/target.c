#include "base/target.h"

#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/sys.h"

static bool before_start;
struct target target = {.known = &before_start};
_Thread_local bool inside_shim;

bool target_begin(void)
{
    if (target.known == &before_start) {
        bool *page = arena_allocate(PAGE_BYTES);
        if (!page)
            return false;
        sys(SYS_madvise, page, PAGE_BYTES, MADV_WIPEONFORK);
        target.known = page;
    }
    uint64_t entropy = 0;
    sys(SYS_getrandom, &entropy, sizeof entropy, GRND_NONBLOCK);
    target.pid = (int)sys(SYS_getpid);
    target.starts_tree = false;
    target.parent_pid = (int)sys(SYS_getppid);
    /* Only a process whose parent is out of its sight can be in another namespace than its fork. */
    struct stat pids = {0};
    if ((!target.stream_id || !target.parent_pid) && sys(SYS_stat, "/proc/self/ns/pid", &pids) == 0)
        target.pid_namespace = (uint32_t)pids.st_ino;
    target.start_us = clock_now_us();
    target.start_unix_us = clock_unix_us();
    target.parent_stream_id = target.stream_id;
    target.stream_id = hash_mix(hash_mix(entropy, target.start_unix_us), (uint64_t)target.pid) | 1;
    *target.known = true;
    return true;
}

bool target_is_caller(void)
{
    return target_is_known() && (target.is_sandboxed || sys(SYS_getpid) == target.pid);
}
