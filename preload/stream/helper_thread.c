#include "stream/helper_thread.h"

#include <sched.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/message.h"
#include "base/sys.h"
#include "base/target.h"
#include "sample/own_wait.h"
#include "stream/task_status.h"
#include "wire/control.h"

enum {
    STACK_BYTES = 128 << 10,
    USUAL_DESCRIPTORS = 1024,
    OPEN_PATIENCE_US = 50 * US_PER_MS,
    LEAVE_PAUSE_US = 50,
    LEAVE_PAUSES = 20000
};

/* The start of glibc's thread block on x86-64. Thread-local variables lie below it. */
struct thread_block {
    void *self;
    void *dynamic_tls;
    void *thread;
    uint64_t unused[2];
    uint64_t stack_canary;
    uint64_t pointer_guard;
};

enum progress { PROGRESS_NONE, PROGRESS_CLOSED_COPIES, PROGRESS_OPENED_OWN };

static char *stack;
static struct thread_block *block;
static void (*thread_opener)(void);
static int (*thread_routine)(void);
static _Atomic uint32_t running_tid; /* The kernel clears it when the thread exits. */
static _Atomic uint32_t progress;
static int last_tid;

/* Only our variables and errno are ever touched, but a program's own may lie in between. */
static bool make_thread_block(void)
{
    const struct thread_block *callers = __builtin_thread_pointer();
    uintptr_t lowest = LESSER((uintptr_t)&errno, (uintptr_t)&inside_shim);
    size_t variables_bytes = ROUND_UP((uintptr_t)callers - lowest, PAGE_BYTES) + PAGE_BYTES;
    char *memory = arena_allocate(variables_bytes + PAGE_BYTES);
    if (!memory)
        return false;
    block = (struct thread_block *)(memory + variables_bytes);
    *block = (struct thread_block){.self = block,
                                   .thread = block,
                                   .stack_canary = callers->stack_canary,
                                   .pointer_guard = callers->pointer_guard};
    return true;
}

static void close_every_descriptor(void)
{
    if (sys(SYS_close_range, 0, ~0U, 0) == 0)
        return;
    /* Some container policies do not know that call. */
    sys(SYS_close, 0);
    uint64_t table_size = task_status_number("FDSize");
    for (uint64_t fd = 1; fd < GREATER(table_size, USUAL_DESCRIPTORS); fd++)
        sys(SYS_close, fd);
}

static int thread_main(void *unused)
{
    (void)unused;
    close_every_descriptor();
    sys(SYS_prctl, PR_SET_NAME, CONTROL_HELPER_NAME);
    atomic_store(&progress, PROGRESS_CLOSED_COPIES);
    message_borrow_stderr();
    thread_opener();
    atomic_store(&progress, PROGRESS_OPENED_OWN);
    sys_futex_wake(&progress);
    /* With slack, the kernel would wake it together with the target's own timers. */
    sys(SYS_prctl, PR_SET_TIMERSLACK, 1);
    return thread_routine();
}

/* Only the opening can stall, on a slow file system, and that is not waited out. */
static void wait_until_started(void)
{
    uint64_t deadline_us = SYS_FOREVER;
    for (uint32_t seen; (seen = atomic_load(&progress)) != PROGRESS_OPENED_OWN;) {
        if (seen == PROGRESS_CLOSED_COPIES)
            deadline_us = LESSER(deadline_us, clock_now_us() + OPEN_PATIENCE_US);
        if (clock_now_us() >= deadline_us)
            return;
        sys_futex_wait(&progress, seen, OPEN_PATIENCE_US);
    }
}

long helper_thread_start(void (*opener)(void), int (*routine)(void))
{
    /* Sharing the root and the working directory makes it follow chroot, and pin no mount. */
    const int flags = CLONE_VM | CLONE_THREAD | CLONE_SIGHAND | CLONE_FS | CLONE_SETTLS |
                      CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    if ((!stack && !(stack = arena_allocate_stack(STACK_BYTES))) ||
        (!block && !make_thread_block()))
        return -ENOMEM;
    thread_routine = routine;
    thread_opener = opener;
    atomic_store(&progress, PROGRESS_NONE);

    int saved_errno = errno;
    uint64_t mask = sys_block_signals();
    own_wait_begin();
    last_tid =
        clone(thread_main, stack + STACK_BYTES, flags, NULL, &running_tid, block, &running_tid);
    long result = last_tid < 0 ? -errno : 0;
    if (result == 0)
        wait_until_started();
    message_flush();
    own_wait_end();
    sys_restore_mask(mask);
    errno = saved_errno;
    return result;
}

int helper_thread_id(void)
{
    return (int)atomic_load(&running_tid);
}

void helper_thread_join(void)
{
    for (uint32_t tid; (tid = atomic_load(&running_tid));)
        sys_futex_wait(&running_tid, tid, SYS_FOREVER);
    /* That word is cleared a little before the thread leaves the process. Under a tracer it stays
     * until the tracer has seen it go, which may be never. */
    for (int i = 0; i < LEAVE_PAUSES && last_tid > 0 && sys_thread_exists(last_tid); i++)
        sys_sleep(LEAVE_PAUSE_US);
    last_tid = 0;
}

void helper_thread_after_fork(void)
{
    message_after_fork();
    atomic_store(&running_tid, 0);
    last_tid = 0;
}
