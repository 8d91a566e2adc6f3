/* The registers of x86-64, and the places where the kernel leaves them. */
#ifndef PROF_UNWIND_REGISTERS_H
#define PROF_UNWIND_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#include "base/compiler.h"
#include "base/sys.h"
#include "unwind/stack_reader.h"

/* Numbered as in DWARF. */
enum { REGISTER_BP = 6, REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT = 17 };

enum {
    RED_ZONE_BYTES = 128, /* Below sp, and still the function's own. */
    SIGNAL_FRAME_SP_OFFSET = offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP]),
    SIGNAL_FRAME_PC_OFFSET = offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP])
};

struct registers {
    uint64_t value[REGISTER_COUNT];
    uint32_t known; /* A bit for each. */
};

static inline void registers_set(struct registers *registers, int number, uint64_t value)
{
    registers->value[number] = value;
    registers->known |= 1U << number;
}

static inline bool registers_know(const struct registers *registers, int number)
{
    return registers->known >> number & 1U;
}

void registers_from_context(struct registers *registers, const ucontext_t *context);

/* From the context that the kernel saved at this stack address. */
bool registers_from_signal_frame(struct registers *registers, struct stack_reader *stack,
                                 uintptr_t address);

/* Adds the registers that held a system call's arguments. */
void registers_add_arguments(struct registers *registers, const uint64_t arguments[SYS_ARGUMENTS]);

enum { KEPT_REGISTERS = 6 };

/* Copies the registers that a function keeps for its caller, and returns sp. What the function
 * has already moved out of them lies above that. */
PROF_INLINE uintptr_t registers_save_kept(uint64_t saved[KEPT_REGISTERS])
{
    uintptr_t sp;
    __asm__ volatile("mov %%rbx, (%1)\n"
                     "mov %%rbp, 8(%1)\n"
                     "mov %%r12, 16(%1)\n"
                     "mov %%r13, 24(%1)\n"
                     "mov %%r14, 32(%1)\n"
                     "mov %%r15, 40(%1)\n"
                     "mov %%rsp, %0"
                     : "=r"(sp)
                     : "a"(saved)
                     : "memory");
    return sp;
}

/* Whether a signal found the thread returning from a system call or a page fault. */
bool context_is_leaving_kernel(const ucontext_t *context);

/* Whether it found the thread returning from a system call, or about to make it again. */
bool context_is_in_call(const ucontext_t *context);

/* Whether it made a system call fail with EINTR. */
bool context_call_was_interrupted(const ucontext_t *context);

/* Has such a call made again when the handler returns. */
void context_repeat_call(ucontext_t *context, long number);

/* Where the kernel saved them. */
struct address_range context_vector_registers(const ucontext_t *context);

/* Whether it found the thread returning from rt_sigprocmask, which has just unblocked it. */
bool context_is_leaving_mask_call(const ucontext_t *context);

/* Signals that are pending together are delivered one on top of another. This gives where the
 * thread was before any handler that has yet to run its first instruction. */
const ucontext_t *context_before_handlers(const ucontext_t *context);

#endif
