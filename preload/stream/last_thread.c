#include "stream/last_thread.h"

#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "base/listing.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"
#include "sample/thread.h"
#include "stream/helper_thread.h"

enum {
    MAX_WATCHED = 32,
    STAT_BYTES = 1024,
    FIELDS_FROM_STATE_TO_THREADS = 17,
    FIELDS_FROM_THREADS_TO_EXIT_CODE = 31,
    PIDFD_FOR_THREAD = O_EXCL,
    INFO_HAS_EXIT = 1 << 3
};

/* The kernel's struct pidfd_info. It has an ended thread's status since Linux 6.15. */
struct pidfd_report {
    uint64_t mask;
    uint32_t identity[13];
    int32_t wait_status;
};
#define GET_PIDFD_REPORT _IOWR(0xff, 11, struct pidfd_report)

static struct {
    int tid;
    int fd;
} watched[MAX_WATCHED];
static size_t watched_count;
static int latest_status; /* Of the watched threads that ended last, or -1. */

void last_thread_reset(void)
{
    watched_count = 0;
    latest_status = -1;
}

/* Which of several ended last cannot be told, but only an inline call gives a status above 0. */
static void collect_statuses(void)
{
    int highest = -1;
    for (size_t i = watched_count; i-- > 0;) {
        struct pidfd_report report = {.mask = INFO_HAS_EXIT};
        if (sys_thread_exists(watched[i].tid))
            continue;
        sys(SYS_ioctl, watched[i].fd, GET_PIDFD_REPORT, &report);
        highest = GREATER(highest, WEXITSTATUS(report.wait_status));
        sys_close(&watched[i].fd);
        watched[i] = watched[--watched_count];
    }
    latest_status = highest < 0 ? latest_status : highest;
}

static void watch(int folder_fd, const char *name, void *unused)
{
    int tid = (int)text_read_decimal(&name);
    (void)folder_fd;
    (void)unused;
    for (size_t i = 0; i < watched_count; i++) {
        if (watched[i].tid == tid)
            return;
    }
    if (tid != target.pid && tid != helper_thread_id() && watched_count < MAX_WATCHED) {
        watched[watched_count].tid = tid;
        watched[watched_count++].fd = (int)sys(SYS_pidfd_open, tid, PIDFD_FOR_THREAD);
    }
}

/* By the kernel's list, because a thread that has not run yet has no id in its record. */
void last_thread_watch(void)
{
    listing_walk("/proc/self/task", watch, NULL);
}

/* A main thread that has exited stays, as a zombie with no memory, until the last one has gone. */
static long probe_main_thread(void)
{
    char byte;
    struct iovec own = {&byte, sizeof byte};
    return sys(SYS_process_vm_readv, target.pid, &own, 1, &own, 1, 0);
}

static bool any_known_thread_lives(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        int state = atomic_load(&thread->state);
        if (state == THREAD_STARTING || (state == THREAD_RUNNING && thread->tid != target.pid &&
                                         sys_thread_exists(thread->tid)))
            return true;
    }
    return false;
}

bool last_thread_has_ended(int *status)
{
    char line[STAT_BYTES];
    long probed = probe_main_thread();
    if (probed > 0)
        return false;
    sys_read_text("/proc/self/stat", line, sizeof line);
    const char *cursor = strrchr(line, ')');
    *status = 0;
    if (!cursor)
        return probed == -ESRCH && !any_known_thread_lives();
    text_skip_words(&cursor, 1);
    if (*cursor != 'Z')
        return false;

    text_skip_words(&cursor, FIELDS_FROM_STATE_TO_THREADS);
    bool is_alone = text_read_decimal(&cursor) == 2;
    collect_statuses();
    last_thread_watch();
    text_skip_words(&cursor, FIELDS_FROM_THREADS_TO_EXIT_CODE);
    *status = latest_status < 0 ? WEXITSTATUS((int)text_read_decimal(&cursor)) : latest_status;
    return is_alone;
}
