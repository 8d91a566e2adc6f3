/* One record for each of the target's threads.
 * A thread fills in its own, and the helper reads them all. Records are reused but never freed. */
#ifndef PROF_SAMPLE_THREAD_H
#define PROF_SAMPLE_THREAD_H

#include "base/target.h"
#include "python/stack.h"
#include "sample/label_clock.h"
#include "sample/ledger.h"
#include "unwind/walk.h"

enum thread_state {
    THREAD_VACANT,
    THREAD_STARTING,
    THREAD_RUNNING,
    THREAD_ENDED,  /* Its last totals are for the helper to report. */
    THREAD_RETIRED /* Vacant once the kernel is done with it: destructors still allocate. */
};

enum { THREAD_SIGNAL_STACK_BYTES = 128 << 10, THREAD_WINDOW_BYTES = 2048, NO_TIMER = -1 };

/* The helper's own notes on a thread. */
struct thread_watch {
    uint32_t thread_id; /* Whom they are about; 0 for nobody. */
    int syscall_fd;
    int schedstat_fd;
    uint32_t idle_ticks;
    uint64_t accounted_us;
    uint64_t still_until_us;
    uint64_t cpu_ns;
    uint64_t queued_ns;
    uint64_t own_waits_ns;
    uint64_t labels_reported_us;
    uint64_t labels_owed_us; /* The wall records' time since then. */
    uint64_t next_labels_us;
    uint64_t next_name_us;
    uintptr_t brief_wait_sp; /* Where it last woke during a look; 0 if it never has. */
    uint64_t reviewed_us;    /* These seven are for its perf event. */
    uint64_t deserved_us;
    uint64_t reviewed_cpu_ns;
    uint64_t reviewed_sleeps;
    uint64_t compared_cpu_ns; /* From here on, the CPU clock is compared with that of the ticks. */
    uint64_t compared_ticks_ns;
    bool has_event;
    bool announced; /* Readers know the thread, and its time is being accounted for. */
    bool blocked;
    char name[TASK_NAME_BYTES];
};

/* How often a thread's timer fires. */
struct thread_pace {
    _Atomic uint64_t interval_us;
    int64_t lead_us; /* A period for each of its samples, less its CPU time. */
    uint64_t cpu_ns; /* Its clock at the last sample. */
    _Atomic bool is_dense;
};

struct thread {
    struct thread *next;
    _Atomic int state;
    _Atomic bool is_being_claimed;
    uint32_t id;
    int tid;
    _Atomic int timer;
    struct address_range stack; /* Empty if unknown. */
    uintptr_t pointer;          /* The thread pointer. */
    uint64_t start_us;
    uint64_t start_cpu_ns;
    uint64_t end_us;
    uint64_t end_cpu_ns;
    char end_name[TASK_NAME_BYTES];
    bool never_slept;                 /* From its birth to its end. */
    _Atomic uint64_t sampled_cpu_ns;  /* Its CPU clock, as far as CPU records cover it. */
    _Atomic bool reads_clock;         /* A sample has found it in the vdso. */
    _Atomic uint64_t event_period_ns; /* 0 while it has no perf event. */
    _Atomic int event_fd; /* The helper's. It outlasts the event, whose last signal may be late. */
    uint64_t random;
    char *signal_stack;
    uintptr_t targets_signal_stack; /* Perhaps the only pointer to it; 0 if there is none. */
    struct thread_pace pace;

    /* What its creator hands over. */
    void *(*routine)(void *);
    void *argument;
    size_t stack_bytes;
    bool seen_from_birth; /* So the kernel's totals for it are all ours to report. */

    /* The gap to its next heap sample, beyond what the countdown holds. */
    uint64_t heap_gap_rest_bytes;
    unsigned heap_level;
    uint64_t heap_credited_cpu_ns;
    int64_t heap_unshared_bytes; /* Change in live bytes, not yet in the process's total. */
    uint16_t heap_unshared_epoch;
    _Atomic uint32_t pinned_in;    /* A grace period, or 0; see pin.h. */
    struct stack_memo *stack_memo; /* NULL until it is needed. */

    int moving_mapping; /* What its mremap is moving; the table of mappings owns this. */

    struct labels labels;
    struct label_clock label_clock;
    struct stopwatch own_waits; /* These two are own_wait.h's. */
    unsigned own_wait_depth;
    struct python_thread python;
    struct thread_watch watch;
    struct thread *next_restless; /* These two belong to the helper's rota. */
    bool is_restless;
    struct ledger ledger;

    /* Two of each, because a CPU sample can interrupt a heap sample. */
    struct walk heap_walk;
    struct walk cpu_walk;
    struct python_stack *heap_python; /* NULL until they are needed. */
    struct python_stack *cpu_python;
    uint8_t heap_window[THREAD_WINDOW_BYTES];
    uint8_t cpu_window[THREAD_WINDOW_BYTES];
};

/* NULL on the helper, and on a thread that the shim has not met. */
extern PROF_HIDDEN _Thread_local struct thread *current_thread;

/* A record in the state THREAD_STARTING, or NULL when there is no memory. */
struct thread *thread_new(bool seen_from_birth);

/* For a thread that could not be started. */
void thread_free(struct thread *thread);

/* The calling thread takes the record. It runs on that stack, which is empty if unknown. */
void thread_begin(struct thread *thread, struct address_range stack);

void thread_end(struct thread *thread);

/* For the helper, when it has no more use for the record. */
void thread_retire(struct thread *thread);

/* The first of all records, vacant ones too. */
struct thread *threads_first(void);

/* Changes after any thread has begun or ended. */
uint64_t threads_change_count(void);

/* Whether the helper reports threads that end. When it does not, they retire at once. */
void threads_set_watched(bool watched);

/* In a forked child: the caller is a new thread, and the only one. */
void threads_after_fork(void);

/* False on a thread whose runtime has replaced libc's thread block, as Go does without cgo. None of
 * the shim's thread-local variables exists there. The block's first and third words point to it. */
PROF_INLINE bool thread_pointer_is_libcs(void)
{
    uintptr_t first;
    uintptr_t third;
    __asm__ volatile("mov %%fs:0, %0\nmov %%fs:16, %1" : "=r"(first), "=r"(third));
    return first && first == third;
}

/* For the thread itself. NULL if it runs no Python. */
PROF_INLINE struct python_stack *thread_read_python(struct thread *thread, uintptr_t sp,
                                                    bool is_in_hook)
{
    if (!python.is_known)
        return NULL;
    struct address_range own_stack = {sp, range_holds(thread->stack, sp) ? thread->stack.end : sp};
    return python_stack_read(is_in_hook ? &thread->heap_python : &thread->cpu_python,
                             &thread->python, thread->pointer, own_stack, is_in_hook);
}

/* Points a walk at the calling thread's stack, from the sp in its registers. */
PROF_INLINE void thread_aim_walk(const struct thread *thread, struct walk *walk)
{
    uintptr_t lowest = walk->registers.value[REGISTER_SP] - RED_ZONE_BYTES;
    bool on_own_stack = range_holds(thread->stack, lowest);
    stack_reader_trust(&walk->stack,
                       (struct address_range){lowest, on_own_stack ? thread->stack.end : lowest});
}

#endif
