#include "scan/halt.h"

#include <string.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/listing.h"
#include "base/task_path.h"
#include "base/text.h"
#include "sample/cpu_signal.h"
#include "sample/own_wait.h"
#include "sample/thread.h"
#include "scan/layout.h"

enum {
    MAX_THREADS = 1 << 15,
    REQUEST_MARK = 0x68616c74,
    POLL_US = 500,
    SLEEPER_PATIENCE_US = 250 * US_PER_MS,
    RUNNER_PATIENCE_US = 5 * US_PER_SECOND,
    LINGER_US = US_PER_SECOND,
    MAX_STRAY_STACK_BYTES = 8 << 20,
    LINE_BYTES = 256,
    NO_CALL = -1
};

enum slot_state { SLOT_TO_ASK, SLOT_ASKED, SLOT_STOPPED };

/* Where a thread was blocked just before it was asked. */
struct call {
    long number;
    uintptr_t sp;
    uintptr_t pc;
};

struct slot {
    int tid;
    _Atomic int state;
    struct call call;
    struct halted halted;
};

_Thread_local volatile struct halt_deferral halt_deferral;

/* Never freed, since a request can arrive late. */
static struct slot *slots;
static _Atomic size_t slot_count;
static _Atomic uint32_t is_on;

static struct slot *slot_of(int tid)
{
    for (size_t i = 0; i < atomic_load(&slot_count); i++) {
        if (slots[i].tid == tid)
            return &slots[i];
    }
    return NULL;
}

static bool send_request(int tid)
{
    siginfo_t info = {
        .si_signo = CPU_SIGNAL_RESERVED, .si_errno = REQUEST_MARK, .si_code = SI_QUEUE};
    return sys(SYS_rt_tgsigqueueinfo, target.pid, tid, CPU_SIGNAL_RESERVED, &info) == 0;
}

void halt_pay(void)
{
    halt_deferral.is_owed = false;
    if (atomic_load(&is_on))
        send_request((int)sys(SYS_gettid));
}

/* What lies below sp, or in a vector register, is dead once libc has been called. */
static struct halted describe(const ucontext_t *context, bool has_libcs_block)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    const struct thread *thread = has_libcs_block ? current_thread : NULL;
    bool is_in_libc = context_is_in_call(context) && range_holds(layout.libc, saved[REG_RIP]);
    uintptr_t lowest = saved[REG_RSP] - (is_in_libc ? 0 : RED_ZONE_BYTES);
    uintptr_t top = has_libcs_block ? (uintptr_t)__builtin_thread_pointer() : 0;
    struct address_range signal_stack = {(uintptr_t)context->uc_stack.ss_sp,
                                         (uintptr_t)context->uc_stack.ss_sp +
                                             context->uc_stack.ss_size};
    struct halted halted = {.registers = {(uintptr_t)saved, (uintptr_t)&saved[REG_RIP]}};
    if (!is_in_libc)
        halted.vector_registers = context_vector_registers(context);
    if (range_holds(signal_stack, lowest))
        halted.stray_frames = (struct address_range){lowest, signal_stack.end};
    else if (thread && range_holds(thread->stack, lowest))
        halted.dead_frames = (struct address_range){thread->stack.start, lowest};
    else if ((!thread || !thread->stack.end) && top - lowest < MAX_STRAY_STACK_BYTES)
        halted.stray_frames = (struct address_range){lowest, top};
    return halted;
}

/* A handler cuts sleeps, polls and long writes short. False if the program could notice. */
static bool resume_call(struct call call, ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    bool is_same = call.number != NO_CALL && call.sp == (uintptr_t)saved[REG_RSP] &&
                   call.pc == (uintptr_t)saved[REG_RIP];
    if (!context_call_was_interrupted(context))
        return !is_same;
    if (!is_same || call.number == SYS_restart_syscall)
        return false;
    context_repeat_call(context, call.number);
    return true;
}

bool halt_obey(const siginfo_t *info, ucontext_t *context)
{
    if (info->si_signo != CPU_SIGNAL_RESERVED || info->si_code != SI_QUEUE ||
        info->si_errno != REQUEST_MARK)
        return false;
    struct slot *slot = slot_of((int)sys(SYS_gettid));
    bool has_libcs_block = thread_pointer_is_libcs();
    if (!slot)
        return true;
    bool is_unnoticed = resume_call(slot->call, context);
    if (has_libcs_block && (halt_deferral.is_deferred || inside_shim)) {
        halt_deferral.is_owed = true;
        atomic_store(&slot->state, SLOT_TO_ASK);
        return true;
    }
    if (has_libcs_block)
        own_wait_begin();
    slot->halted = describe(context, has_libcs_block);
    atomic_store(&slot->state, SLOT_STOPPED);
    while (atomic_load(&is_on))
        sys_futex_wait(&is_on, true, SYS_FOREVER);
    /* The process should be gone by then. But the thread may hold a lock that exit needs. */
    if (!is_unnoticed)
        sys_sleep(LINGER_US);
    if (has_libcs_block)
        own_wait_end();
    return true;
}

/* The line is "NUMBER ARGUMENT*6 SP PC" if the thread is blocked in a call. */
static struct call call_of(int tid)
{
    char line[LINE_BYTES] = {0};
    const char *cursor = line;
    struct task_path path = task_path_of(tid, "syscall");
    sys_read_text(path.text, line, sizeof line);
    if (*line < '0' || *line > '9')
        return (struct call){.number = NO_CALL};
    struct call call = {.number = (long)text_read_decimal(&cursor)};
    text_skip_blanks(&cursor);
    text_skip_words(&cursor, SYS_ARGUMENTS);
    call.sp = text_read_hex(&cursor);
    call.pc = text_read_hex(&cursor);
    return call;
}

/* The letter that ps shows, or 0 for a thread that has ended or is io_uring's. */
static char state_of(int tid)
{
    char line[LINE_BYTES] = {0};
    struct task_path path = task_path_of(tid, "stat");
    sys_read_text(path.text, line, sizeof line);
    const char *name_end = strrchr(line, ')');
    if (!name_end || text_starts_with(strchr(line, '('), "(iou-") || strchr("ZX", name_end[2]))
        return 0;
    return name_end[2];
}

struct round {
    int own_tid;
    int exiting_tid;
    uint32_t missing_count;
    bool has_runner;
};

static void ask(int folder_fd, const char *name, void *context)
{
    struct round *round = context;
    int tid = (int)text_read_decimal(&name);
    struct slot *slot = slot_of(tid);
    (void)folder_fd;
    if (tid == round->own_tid || tid == round->exiting_tid ||
        (slot && atomic_load(&slot->state) == SLOT_STOPPED))
        return;
    char state = state_of(tid);
    round->missing_count += state != 0;
    round->has_runner |= state == 'R';
    if (state && !slot && atomic_load(&slot_count) < MAX_THREADS) {
        slot = &slots[atomic_load(&slot_count)];
        *slot = (struct slot){.tid = tid};
        atomic_fetch_add(&slot_count, 1);
    }
    if (slot && atomic_compare_exchange_strong(&slot->state, &(int){SLOT_TO_ASK}, SLOT_ASKED)) {
        slot->call = call_of(tid);
        send_request(tid);
    }
}

/* A thread can start another just before it stops, so it takes two rounds that miss none. One that
 * sleeps on has the signal blocked; one that could run may only be waiting for a core. */
uint32_t halt_begin(int exiting_tid)
{
    int own_tid = (int)sys(SYS_gettid);
    uint64_t began_us = clock_now_us();
    uint64_t runner_us = began_us;
    if (!slots && !(slots = arena_allocate(MAX_THREADS * sizeof *slots)))
        return 1;
    atomic_store(&slot_count, 0);
    atomic_store(&is_on, true);
    cpu_signal_handle_reserved();
    for (bool was_complete = false;;) {
        struct round round = {own_tid, exiting_tid, 0, false};
        if (!listing_walk("/proc/self/task", ask, &round))
            return 1;
        uint64_t now_us = clock_now_us();
        runner_us = round.has_runner ? now_us : runner_us;
        if ((was_complete && !round.missing_count) || now_us > runner_us + SLEEPER_PATIENCE_US ||
            now_us > began_us + RUNNER_PATIENCE_US)
            return round.missing_count;
        was_complete = !round.missing_count;
        if (!was_complete)
            sys_sleep(POLL_US);
    }
}

void halt_end(void)
{
    if (atomic_exchange(&is_on, false))
        sys_futex_wake(&is_on);
}

void halt_walk(void (*visit)(const struct halted *thread, void *context), void *context)
{
    for (size_t i = 0; atomic_load(&is_on) && i < atomic_load(&slot_count); i++) {
        if (atomic_load(&slots[i].state) == SLOT_STOPPED)
            visit(&slots[i].halted, context);
    }
}

void halt_after_fork(void)
{
    atomic_store(&is_on, false);
    atomic_store(&slot_count, 0);
}
