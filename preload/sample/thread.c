#include "sample/thread.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/drops.h"
#include "base/hash.h"
#include "sample/stack_memo.h"

/* Looking no further keeps thread creation quick, and the records few beyond the most needed. */
enum { REUSE_SEARCH = 32 };

/* If the helper falls behind by this many more threads than have ever run at once, a thread's last
 * moments go unreported. Otherwise the records would grow for as long as it was held up. */
enum { MAX_AWAITING_REPORT = 2048 };

_Thread_local struct thread *current_thread;

static struct thread *_Atomic first;
static struct thread *_Atomic search_from;
static _Atomic uint32_t last_id;
static _Atomic bool watched;
static _Atomic int awaiting_report;
static _Atomic int running_count;
static _Atomic int most_running;
static _Atomic uint64_t change_count;

struct thread *threads_first(void)
{
    return atomic_load(&first);
}

uint64_t threads_change_count(void)
{
    return atomic_load(&change_count);
}

/* While one thread looks at a record, no other may claim it. Otherwise it could be reused, and be
 * back in the same state for a thread that still lives, by the time of the swap. */
static bool claim(struct thread *thread)
{
    if (atomic_exchange(&thread->is_being_claimed, true))
        return false;
    int state = atomic_load(&thread->state);
    /* A thread that was first met on its way out runs no destructor of ours. */
    bool may_be_gone = state == THREAD_RETIRED ||
                       (state == THREAD_RUNNING && !thread->stack.end && !atomic_load(&watched));
    bool is_free = state == THREAD_VACANT || (may_be_gone && !sys_thread_exists(thread->tid));
    bool has_claimed =
        is_free && atomic_compare_exchange_strong(&thread->state, &state, THREAD_STARTING);
    atomic_store(&thread->is_being_claimed, false);
    return has_claimed;
}

static struct thread *reuse(void)
{
    struct thread *thread = atomic_load(&search_from);
    bool claimed = false;
    for (int looked = 0; !claimed && looked < REUSE_SEARCH && threads_first(); looked++) {
        thread = thread && thread->next ? thread->next : threads_first();
        claimed = claim(thread);
    }
    atomic_store(&search_from, thread);
    return claimed ? thread : NULL;
}

static void prepare_walk(struct walk *walk, enum unwind_caller caller, uint8_t *window)
{
    walk->caller = caller;
    walk->pc_is_return_address = caller == UNWIND_IN_HOOK;
    walk->stack.window = window;
    walk->stack.window_bytes = THREAD_WINDOW_BYTES;
}

static struct thread *create(void)
{
    struct thread *thread = arena_allocate(sizeof *thread);
    if (!thread)
        return NULL;
    thread->signal_stack = arena_allocate_stack(THREAD_SIGNAL_STACK_BYTES);
    prepare_walk(&thread->heap_walk, UNWIND_IN_HOOK, thread->heap_window);
    prepare_walk(&thread->cpu_walk, UNWIND_IN_HANDLER, thread->cpu_window);
    atomic_store(&thread->timer, NO_TIMER);
    atomic_store(&thread->state, THREAD_STARTING);
    thread->next = threads_first();
    while (!atomic_compare_exchange_weak(&first, &thread->next, thread))
        continue;
    ledger_allow_bytes(PAGE_BYTES);
    return thread;
}

struct thread *thread_new(bool seen_from_birth)
{
    struct thread *thread = reuse();
    if (!thread && !(thread = create())) {
        drops_add(WIRE_DROP_NO_MEMORY, 1);
        return NULL;
    }
    thread->seen_from_birth = seen_from_birth;
    thread->routine = NULL;
    thread->argument = NULL;
    thread->labels = (struct labels){0};
    thread->python = (struct python_thread){0};
    thread->stack_bytes = 0;
    thread->start_us = clock_now_us();
    return thread;
}

void thread_free(struct thread *thread)
{
    atomic_store(&thread->state, THREAD_VACANT);
}

void thread_begin(struct thread *thread, struct address_range stack)
{
    thread->id = atomic_fetch_add(&last_id, 1) + 1;
    thread->tid = (int)sys(SYS_gettid);
    thread->stack = stack;
    thread->pointer = (uintptr_t)__builtin_thread_pointer();
    thread->start_us = thread->seen_from_birth ? thread->start_us : clock_now_us();
    thread->start_cpu_ns = thread->seen_from_birth ? 0 : clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    thread->random = hash_mix(target.stream_id, thread->id);
    label_clock_reset(&thread->label_clock);
    thread->own_waits = (struct stopwatch){0};
    thread->own_wait_depth = 0;
    thread->heap_gap_rest_bytes = 0;
    thread->heap_level = 0;
    thread->pace = (struct thread_pace){.cpu_ns = thread->start_cpu_ns, .is_dense = true};
    if (thread->stack_memo)
        stack_memo_clear(thread->stack_memo);
    thread->heap_credited_cpu_ns = thread->start_cpu_ns;
    atomic_store(&thread->sampled_cpu_ns, thread->start_cpu_ns);
    atomic_store(&thread->event_period_ns, 0);
    atomic_store(&thread->event_fd, -1);
    atomic_store(&thread->reads_clock, false);
    int running = atomic_fetch_add(&running_count, 1) + 1;
    if (running > atomic_load(&most_running))
        atomic_store(&most_running, running);
    current_thread = thread;
    atomic_store(&thread->state, THREAD_RUNNING);
    atomic_fetch_add(&change_count, 1);
}

static bool has_slept(void)
{
    struct rusage usage = {0};
    return sys(SYS_getrusage, RUSAGE_THREAD, &usage) != 0 || usage.ru_nvcsw != 0;
}

void thread_end(struct thread *thread)
{
    thread->never_slept = thread->seen_from_birth && atomic_load(&watched) && !has_slept();
    sys(SYS_prctl, PR_GET_NAME, thread->end_name);
    thread->end_cpu_ns = clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    thread->end_us = clock_now_us();
    bool awaits = atomic_load(&watched) &&
                  atomic_load(&awaiting_report) < atomic_load(&most_running) + MAX_AWAITING_REPORT;
    atomic_fetch_sub(&running_count, 1);
    atomic_fetch_add(&awaiting_report, awaits);
    atomic_store(&thread->state, awaits ? THREAD_ENDED : THREAD_RETIRED);
    atomic_fetch_add(&change_count, 1);
}

void thread_retire(struct thread *thread)
{
    if (atomic_exchange(&thread->state, THREAD_RETIRED) == THREAD_ENDED)
        atomic_fetch_sub(&awaiting_report, 1);
}

void threads_set_watched(bool now_watched)
{
    atomic_store(&watched, now_watched);
}

void threads_after_fork(void)
{
    atomic_store(&awaiting_report, 0);
    atomic_store(&running_count, 0);
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        ledger_reset(&thread->ledger);
        thread->watch = (struct thread_watch){0};
        thread->seen_from_birth = false;
        atomic_store(&thread->is_being_claimed, false);
        atomic_store(&thread->timer, NO_TIMER);
        if (thread != current_thread)
            thread_free(thread);
    }
    if (current_thread)
        thread_begin(current_thread, current_thread->stack);
}
