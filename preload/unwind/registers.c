#include "unwind/registers.h"

#include <signal.h>

enum { CALL_INSTRUCTION_BYTES = 2 };

static const int context_slots[REGISTER_COUNT] = {
    REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
    REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
};

void registers_from_context(struct registers *registers, const ucontext_t *context)
{
    for (int number = 0; number < REGISTER_COUNT; number++)
        registers_set(registers, number, context->uc_mcontext.gregs[context_slots[number]]);
}

bool registers_from_signal_frame(struct registers *registers, struct stack_reader *stack,
                                 uintptr_t address)
{
    uintptr_t slots = address + offsetof(ucontext_t, uc_mcontext.gregs);
    for (int number = 0; number < REGISTER_COUNT; number++) {
        uint64_t value;
        if (!stack_reader_load(stack, slots + (size_t)context_slots[number] * WORD_BYTES, &value))
            return false;
        registers_set(registers, number, value);
    }
    return true;
}

void registers_add_arguments(struct registers *registers, const uint64_t arguments[SYS_ARGUMENTS])
{
    static const int rdi_rsi_rdx_r10_r8_r9[SYS_ARGUMENTS] = {5, 4, 1, 10, 8, 9};
    for (int i = 0; i < SYS_ARGUMENTS; i++)
        registers_set(registers, rdi_rsi_rdx_r10_r8_r9[i], arguments[i]);
}

/* A system call leaves its return address in rcx, and a fault sets the resume flag. */
bool context_is_leaving_kernel(const ucontext_t *context)
{
    enum { RESUME_FLAG = 1 << 16 };
    const greg_t *saved = context->uc_mcontext.gregs;
    return saved[REG_RCX] == saved[REG_RIP] || (saved[REG_EFL] & RESUME_FLAG);
}

bool context_is_in_call(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return saved[REG_RCX] == saved[REG_RIP] ||
           saved[REG_RCX] == saved[REG_RIP] + CALL_INSTRUCTION_BYTES;
}

bool context_call_was_interrupted(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return saved[REG_RCX] == saved[REG_RIP] && saved[REG_RAX] == -EINTR;
}

void context_repeat_call(ucontext_t *context, long number)
{
    context->uc_mcontext.gregs[REG_RIP] -= CALL_INSTRUCTION_BYTES;
    context->uc_mcontext.gregs[REG_RAX] = number;
}

/* The legacy area ends with the size of the whole, if there is more. */
struct address_range context_vector_registers(const ucontext_t *context)
{
    uintptr_t start = (uintptr_t)context->uc_mcontext.fpregs;
    uintptr_t end = start + sizeof *context->uc_mcontext.fpregs;
    if (!start)
        return (struct address_range){0};
    const struct _fpx_sw_bytes *more = (const struct _fpx_sw_bytes *)end - 1;
    return (struct address_range){
        start, more->magic1 == FP_XSTATE_MAGIC1 ? start + more->xstate_size : end};
}

/* The call's number is gone, but its arguments are still there. */
bool context_is_leaving_mask_call(const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    return saved[REG_RCX] == saved[REG_RIP] && saved[REG_RAX] == 0 &&
           saved[REG_R10] == sizeof(uint64_t) &&
           (saved[REG_RDI] == SIG_UNBLOCK || saved[REG_RDI] == SIG_SETMASK);
}

/* The kernel passes a handler the context, which follows its return address, and then the info. */
const ucontext_t *context_before_handlers(const ucontext_t *context)
{
    enum { KERNEL_CONTEXT_BYTES = offsetof(ucontext_t, uc_sigmask) + sizeof(uint64_t) };
    for (;;) {
        const greg_t *saved = context->uc_mcontext.gregs;
        if (saved[REG_RDX] != saved[REG_RSP] + WORD_BYTES || saved[REG_RAX] != 0 ||
            saved[REG_RSI] != saved[REG_RDX] + KERNEL_CONTEXT_BYTES || saved[REG_RDI] <= 0 ||
            saved[REG_RDI] >= NSIG)
            return context;
        context = (const ucontext_t *)saved[REG_RDX];
    }
}
