#include "unwind/lock.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/sys.h"

/* A holder on another core is done within some tens of microseconds. One that was preempted needs
 * the core, which only a hook or the helper may give up. */
enum {
    WORK_STACK_BYTES = 64 << 10,
    SPIN_US = 100,
    YIELD_US = 5 * US_PER_MS,
    FORK_YIELD_US = US_PER_SECOND
};

static atomic_flag taken = ATOMIC_FLAG_INIT;
static char *work_stack;
static _Thread_local volatile bool held_for_fork;
_Thread_local bool in_unwind_lock;

/* Runs function(argument) with sp at top. */
void call_on_stack(void (*function)(void *), void *argument, void *top);
__asm__(".text\n"
        ".globl call_on_stack\n"
        ".hidden call_on_stack\n"
        ".type call_on_stack, @function\n"
        "call_on_stack:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    mov %rdx, %rsp\n"
        "    mov %rdi, %rax\n"
        "    mov %rsi, %rdi\n"
        "    call *%rax\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size call_on_stack, . - call_on_stack\n");

bool unwind_lock_init(void)
{
    work_stack = arena_allocate_stack(WORK_STACK_BYTES);
    return work_stack != NULL;
}

static bool take(uint64_t patience_us)
{
    uint64_t since_us = 0;
    while (atomic_flag_test_and_set(&taken)) {
        uint64_t now_us = clock_now_us();
        since_us = since_us ? since_us : now_us;
        if (now_us - since_us >= patience_us)
            return false;
        if (now_us - since_us >= SPIN_US)
            sys(SYS_sched_yield);
    }
    return true;
}

bool unwind_lock_run(enum unwind_caller caller, void (*work)(void *), void *argument)
{
    uint64_t mask = caller == UNWIND_IN_HOOK ? sys_block_signals() : 0;
    /* The time that fork takes is sampled just as it returns, with the lock still held. */
    bool admitted = held_for_fork || take(caller == UNWIND_IN_HANDLER ? SPIN_US : YIELD_US);
    if (admitted) {
        int saved_errno = errno;
        in_unwind_lock = true;
        call_on_stack(work, argument, work_stack + WORK_STACK_BYTES);
        in_unwind_lock = false;
        errno = saved_errno;
        if (!held_for_fork)
            atomic_flag_clear(&taken);
    }
    if (caller == UNWIND_IN_HOOK)
        sys_restore_mask(mask);
    return admitted;
}

void unwind_lock_before_fork(void)
{
    held_for_fork = take(FORK_YIELD_US);
}

/* In a child whose parent never got the lock, it stays taken: only cached rules are used. */
void unwind_lock_after_fork(void)
{
    if (!held_for_fork)
        return;
    held_for_fork = false;
    atomic_flag_clear(&taken);
}
