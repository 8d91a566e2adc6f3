#include "stream/request.h"

#include "base/clock.h"
#include "base/message.h"
#include "base/sys.h"
#include "sample/own_wait.h"
#include "stream/doorbell.h"
#include "stream/helper_thread.h"

/* A helper that exits by itself may leave a request undone. */
enum { RECHECK_US = 50 * US_PER_MS };

static _Atomic uint32_t requester_lock;
static _Atomic uint32_t is_pending;
static _Atomic bool helper_is_leaving;
static struct request current;

static void hand_over(struct request request)
{
    current = request;
    atomic_store(&is_pending, 1);
    doorbell_ring();
    while (atomic_load(&is_pending) && helper_thread_id())
        sys_futex_wait(&is_pending, 1, RECHECK_US);
    atomic_store(&is_pending, 0);
    if (atomic_load(&helper_is_leaving))
        helper_thread_join();
}

bool request_make(struct request request)
{
    uint64_t mask = sys_block_signals();
    own_wait_begin();
    while (atomic_exchange(&requester_lock, 1))
        sys_futex_wait(&requester_lock, 1, SYS_FOREVER);
    bool has_helper = helper_thread_id() != 0;
    if (has_helper)
        hand_over(request);
    message_flush();
    atomic_store(&requester_lock, 0);
    sys_futex_wake(&requester_lock);
    own_wait_end();
    sys_restore_mask(mask);
    return has_helper;
}

void request_expect_helper(void)
{
    atomic_store(&helper_is_leaving, false);
}

void request_after_fork(void)
{
    atomic_store(&requester_lock, 0);
    atomic_store(&is_pending, 0);
}

const struct request *request_pending(void)
{
    return atomic_load(&is_pending) ? &current : NULL;
}

void request_finish(void)
{
    atomic_store(&is_pending, 0);
    sys_futex_wake(&is_pending);
}

void request_announce_leaving(void)
{
    atomic_store(&helper_is_leaving, true);
}
