#include "hooks/threads.h"

#include <sys/resource.h>

#include "hooks/next.h"
#include "hooks/signals.h"

enum {
    /* The kernel keeps other mappings at least this far from the main stack. */
    MAIN_STACK_MAX_BYTES = 64 << 20,
    ENTRY_FRAMES_BYTES = 1024, /* Above a thread's first function. */
    ABOVE_THREAD_POINTER_BYTES = 2 * PAGE_BYTES
};

static pthread_key_t ending_key;
static _Atomic bool taking_threads;

static void end_thread(void *record)
{
    struct thread *thread = record;
    if (!atomic_load(&taking_threads) || atomic_load(&thread->state) != THREAD_RUNNING ||
        !target_is_caller())
        return;
    cpu_stop_thread(thread);
    thread_end(thread);
}

static void begin_thread(struct thread *thread, struct address_range stack)
{
    thread_begin(thread, stack);
    signal_stack_start_thread(thread);
    signal_mask_start_thread();
    cpu_start_thread(thread);
    pthread_setspecific(ending_key, thread);
}

/* Each namespace's libc hands out keys from 0 up, and all of them share a thread's values. So the
 * shim's key is the last of those whose values need no allocation. */
static bool create_ending_key(void)
{
    enum { LAST_INLINE_KEY = 31 };
    pthread_key_t passed_over[LAST_INLINE_KEY];
    size_t count = 0;
    int error;
    while (!(error = pthread_key_create(&ending_key, end_thread)) && ending_key < LAST_INLINE_KEY)
        passed_over[count++] = ending_key;
    while (count)
        pthread_key_delete(passed_over[--count]);
    return !error;
}

bool threads_init(uintptr_t first_sp)
{
    struct rlimit limit = {0};
    struct thread *thread = thread_new(false);
    if (!thread || !create_ending_key())
        return false;
    sys(SYS_getrlimit, RLIMIT_STACK, &limit);
    /* The arguments lie above the first sp, so a word more can be read. */
    begin_thread(thread,
                 (struct address_range){first_sp - LESSER(limit.rlim_cur, MAIN_STACK_MAX_BYTES),
                                        first_sp + WORD_BYTES});
    atomic_store(&taking_threads, true);
    return true;
}

struct thread *threads_adopt(void)
{
    struct thread *thread = atomic_load(&taking_threads) ? thread_new(false) : NULL;
    if (!thread)
        return NULL;
    if (sys(SYS_gettid) != target.pid)
        signal_mask_expect_threads();
    begin_thread(thread, (struct address_range){0});
    return thread;
}

void threads_end_current(void)
{
    if (current_thread)
        end_thread(current_thread);
}

void threads_stand_down(void)
{
    atomic_store(&taking_threads, false);
}

void threads_restart(void)
{
    threads_after_fork();
    signal_mask_after_fork();
    cpu_signal_after_fork();
    if (!current_thread) {
        threads_adopt();
        return;
    }
    signal_action_follow_move();
    signal_mask_start_thread();
    cpu_start_thread(current_thread);
}

/* The stack ends in the thread block, which is where the thread pointer points. */
static PROF_NOINLINE void begin_created_thread(struct thread *thread)
{
    uintptr_t top = (uintptr_t)__builtin_thread_pointer();
    uintptr_t above_entry = (uintptr_t)__builtin_frame_address(0) + ENTRY_FRAMES_BYTES;
    inside_shim = true;
    begin_thread(thread,
                 (struct address_range){top + ABOVE_THREAD_POINTER_BYTES - thread->stack_bytes,
                                        LESSER(top, above_entry)});
    inside_shim = false;
}

/* Ends in a jump, so no frame of the shim's stays on the stack. */
static void *run_thread(void *record)
{
    struct thread *thread = record;
    begin_created_thread(thread);
    return thread->routine(thread->argument);
}

static int run_c11_thread(void *record)
{
    struct thread *thread = record;
    begin_created_thread(thread);
    return ((thrd_start_t)(void (*)(void))thread->routine)(thread->argument);
}

static struct thread *prepare_thread(const pthread_attr_t *attributes, void *(*routine)(void *),
                                     void *argument)
{
    /* Fresh attributes are all zeroes, and report the default size. */
    static const pthread_attr_t defaults;
    if (!atomic_load(&taking_threads) || !target_is_known())
        return NULL;
    signal_mask_expect_threads();
    struct thread *thread = thread_new(true);
    if (!thread)
        return NULL;
    attributes = attributes ? attributes : &defaults;
    thread->routine = routine;
    thread->argument = argument;
    pthread_attr_getstacksize(attributes, &thread->stack_bytes);
    return thread;
}

/* With the first thread that it makes, glibc installs its own handler for the last resort. */
static void finish_creating(struct thread *thread, bool has_failed)
{
    static _Atomic bool has_made_one;
    if (has_failed)
        thread_free(thread);
    if (!atomic_load(&has_made_one))
        cpu_signal_renew();
    atomic_store(&has_made_one, true);
}

PROF_EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                               void *(*routine)(void *), void *argument)
{
    struct thread *thread = prepare_thread(attributes, routine, argument);
    if (!thread)
        return NEXT(pthread_create)(handle, attributes, routine, argument);
    int error = next.pthread_create(handle, attributes, run_thread, thread);
    finish_creating(thread, error != 0);
    return error;
}

PROF_EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    struct thread *thread =
        prepare_thread(NULL, (void *(*)(void *))(void (*)(void))routine, argument);
    if (!thread)
        return NEXT(thrd_create)(handle, routine, argument);
    int result = next.thrd_create(handle, run_c11_thread, thread);
    finish_creating(thread, result != thrd_success);
    return result;
}
