#include "hooks/api.h"

#include <errno.h>
#include <signal.h>

#define PROF_API_ONLY
#include "include/prof.h"

#include "base/message.h"
#include "hooks/allocation.h"
#include "hooks/lifecycle.h"
#include "hooks/next.h"
#include "sample/gate.h"
#include "sample/heap.h"
#include "stream/helper.h"

static bool is_ready;

static void set_started(bool is_started)
{
    if (is_ready && lifecycle_is_active() && gate_set_started(is_started))
        helper_catch_up(false);
}

static void start(void)
{
    set_started(true);
}

static void stop(void)
{
    set_started(false);
}

static void flush(void)
{
    if (is_ready && lifecycle_is_active())
        helper_catch_up(true);
}

static PROF_NOINLINE struct thread *meet_thread(void)
{
    int saved_errno = errno;
    struct thread *thread = allocation_enter();
    allocation_leave(thread);
    errno = saved_errno;
    return thread;
}

struct change {
    struct thread *thread; /* NULL if this thread can have no labels. */
    bool is_timed;
};

/* A new name may need memory, which a sandbox may forbid. */
PROF_INLINE struct change begin_change(void)
{
    if (unlikely(!is_ready || target.is_sandboxed))
        return (struct change){0};
    struct thread *thread = likely(current_thread) ? current_thread : meet_thread();
    return (struct change){
        thread, thread && label_clock_before_change(&thread->label_clock, &thread->labels)};
}

PROF_INLINE void end_change(struct change change, enum label_change kind)
{
    if (change.is_timed)
        label_clock_after_change(&change.thread->label_clock, &change.thread->labels, kind);
}

static void span_begin(const char *name)
{
    struct change change = begin_change();
    if (change.thread)
        labels_begin_span(&change.thread->labels, name);
    end_change(change, LABEL_CHANGE_SPAN_BEGIN);
}

static void span_end(void)
{
    struct change change = begin_change();
    if (change.thread)
        labels_end_span(&change.thread->labels);
    end_change(change, LABEL_CHANGE_OTHER);
}

static void tag(const char *key, const char *value)
{
    struct change change = begin_change();
    if (change.thread)
        labels_set_tag(&change.thread->labels, key, value);
    end_change(change, LABEL_CHANGE_OTHER);
}

static void trace(const char *trace_id, const char *span_id)
{
    struct change change = begin_change();
    if (change.thread)
        labels_set_trace(&change.thread->labels, trace_id, span_id);
    end_change(change, LABEL_CHANGE_TRACE);
}

/* Stands in for the allocator, whose work the program has done itself. */
static void *give_back(size_t block, size_t unused, size_t also_unused)
{
    (void)unused;
    (void)also_unused;
    return (void *)block;
}

static allocator_function *const pool_allocator = give_back;

static void pool_alloc(void *block, size_t size)
{
    if (block && unlikely(heap_sample_due(size)))
        allocate_and_record((uintptr_t)block | LIVE_POOL_MARK, 0, 0, &pool_allocator, size);
}

static void pool_free(void *block)
{
    if (block && unlikely(live_table_may_hold(block)))
        forget_and_free((void *)((uintptr_t)block | LIVE_POOL_MARK), 0, 0, &pool_allocator);
}

PROF_EXPORT extern const struct prof_api prof_shim_api;
const struct prof_api prof_shim_api = {sizeof prof_shim_api, start,    stop, flush,
                                       span_begin,           span_end, tag,  trace,
                                       pool_alloc,           pool_free};

static void toggle(int signal)
{
    (void)signal;
    if (!lifecycle_is_active())
        return;
    gate_toggle();
    helper_wake();
}

void api_init(void)
{
    is_ready = true;
    struct sigaction action = {.sa_handler = toggle, .sa_flags = SA_RESTART | SA_ONSTACK};
    if (target.settings.toggle_signal &&
        NEXT(sigaction)(target.settings.toggle_signal, &action, NULL) == 0)
        message_debug("signal %d stops and starts sampling", target.settings.toggle_signal);
}
