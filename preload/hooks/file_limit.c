/* The calls that limit the size of files, which the recording must keep to as well. */
#include <sys/resource.h>

#include "base/target.h"
#include "hooks/lifecycle.h"
#include "hooks/next.h"
#include "stream/helper.h"
#include "stream/recording_file.h"
#include "stream/session.h"

/* If the recording is past the coming limit, the second flush ends it with a note that says so. */
static void flush_before_limit(void *context)
{
    const rlim_t *limit_bytes = context;
    session_flush();
    recording_file_expect_limit(*limit_bytes);
    session_flush();
    recording_file_expect_limit(UINT64_MAX);
}

static void before_limit(int resource, const struct rlimit *limit)
{
    if (resource != RLIMIT_FSIZE || !limit || !target.file_path || !lifecycle_is_active())
        return;
    rlim_t limit_bytes = limit->rlim_cur;
    if (limit_bytes < target.settings.max_size_bytes)
        helper_run(flush_before_limit, &limit_bytes);
}

PROF_EXPORT int setrlimit(__rlimit_resource_t resource, const struct rlimit *limit)
{
    before_limit((int)resource, limit);
    return NEXT(setrlimit)(resource, limit);
}

PROF_EXPORT int prlimit(pid_t pid, enum __rlimit_resource resource, const struct rlimit *limit,
                        struct rlimit *before)
{
    if (pid == 0 || pid == target.pid)
        before_limit((int)resource, limit);
    return NEXT(prlimit)(pid, resource, limit, before);
}

PROF_EXPORT int setrlimit64(__rlimit_resource_t resource, const struct rlimit64 *limit)
    __attribute__((alias("setrlimit")));
PROF_EXPORT int prlimit64(pid_t pid, enum __rlimit_resource resource, const struct rlimit64 *limit,
                          struct rlimit64 *before) __attribute__((alias("prlimit")));
