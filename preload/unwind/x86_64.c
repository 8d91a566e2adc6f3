#include "unwind/x86_64.h"

#include <string.h>

#include "base/peek.h"
#include "unwind/module.h"

enum {
    OPCODE_CALL = 0xe8,
    OPCODE_GROUP_5 = 0xff, /* Indirect calls and jumps. */
    OPCODE_PUSH = 0x50,
    OPCODE_PUSH_BP = 0x55,
    OPCODE_RETURN = 0xc3,
    OPCODE_RETURN_AND_POP = 0xc2,
    OPCODE_PUSH_MASK = 0xf8,
    OPCODE_SUBTRACT_BYTE = 0x83,
    OPCODE_SUBTRACT_WORD = 0x81,
    MODRM_REG_MASK = 0x38,
    MODRM_CALL = 0x10,
    MODRM_SUBTRACT_FROM_SP = 0xec,
    MODRM_ADD_TO_SP = 0xc4,
    PREFIX_WIDE = 0x48,
    PREFIX_HIGH_REGISTER = 0x41,
    DIRECT_CALL_BYTES = 5,
    LONGEST_CALL_BYTES = 7,
    PROLOGUE_BYTES = 128,
    STUB_BYTES = 8,
    SEARCH_BYTES = 16384, /* How much alloca() may have put between sp and the frame. */
    FRAME_ALIGNMENT = 16
};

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

/* The length of an instruction from its opcode on, given its operand bytes. */
static size_t indirect_length(uint8_t modrm, uint8_t scale_index_base)
{
    enum { MODE_PLAIN, MODE_BYTE_OFFSET, MODE_WORD_OFFSET, MODE_REGISTER };
    enum { HAS_INDEX = 4, NO_BASE = 5, REGISTER_MASK = 7, MODE_SHIFT = 6 };
    unsigned mode = modrm >> MODE_SHIFT;
    if (mode == MODE_REGISTER)
        return 2;
    bool has_index = (modrm & REGISTER_MASK) == HAS_INDEX;
    unsigned base = (has_index ? scale_index_base : modrm) & REGISTER_MASK;
    if (mode == MODE_WORD_OFFSET || (mode == MODE_PLAIN && base == NO_BASE))
        return 2 + has_index + sizeof(int32_t);
    return 2 + has_index + (mode == MODE_BYTE_OFFSET);
}

/* Sets *callee to where the call goes, or to 0 if only a register or memory says. */
static bool read_call(uintptr_t return_address, uintptr_t *callee)
{
    uint8_t code[LONGEST_CALL_BYTES + 1] = {0};
    const uint8_t *end = code + LONGEST_CALL_BYTES;
    *callee = 0;
    if (!peek(code, return_address - LONGEST_CALL_BYTES, LONGEST_CALL_BYTES))
        return false;
    if (end[-DIRECT_CALL_BYTES] == OPCODE_CALL) {
        int32_t distance;
        memcpy(&distance, end - sizeof distance, sizeof distance);
        *callee = return_address + (uintptr_t)(intptr_t)distance;
        return true;
    }
    for (const uint8_t *start = end - 2; start >= code; start--) {
        if (start[0] == OPCODE_GROUP_5 && (start[1] & MODRM_REG_MASK) == MODRM_CALL &&
            start + indirect_length(start[1], start[2]) == end)
            return true;
    }
    return false;
}

bool code_follows_call(uintptr_t address)
{
    uintptr_t callee;
    return read_call(address, &callee);
}

uintptr_t code_direct_callee(uintptr_t return_address)
{
    uintptr_t callee;
    read_call(return_address, &callee);
    return callee;
}

int code_frameless_offset(uintptr_t address)
{
    /* `mov rbp, rsp` has two encodings. */
    static const uint8_t sets_bp[][3] = {{PREFIX_WIDE, 0x89, 0xe5}, {PREFIX_WIDE, 0x8b, 0xec}};
    uint8_t code[sizeof *sets_bp];
    if (!peek(code, address, sizeof code))
        return -1;
    if (*code == OPCODE_PUSH_BP || *code == OPCODE_RETURN || *code == OPCODE_RETURN_AND_POP)
        return 0;
    bool has_pushed_bp =
        memcmp(code, sets_bp[0], sizeof code) == 0 || memcmp(code, sets_bp[1], sizeof code) == 0;
    return has_pushed_bp ? WORD_BYTES : -1;
}

static const uint8_t *find(const uint8_t *from, const uint8_t *end, const char *wanted)
{
    return memmem(from, (size_t)(end - from), wanted, strlen(wanted));
}

/* Whether the code is a jump through the offset table, which may lead anywhere. */
static bool is_linkage_stub(uintptr_t address)
{
    uint8_t code[STUB_BYTES];
    return peek(code, address, sizeof code) && find(code, code + sizeof code, "\xff\x25");
}

/* How far the prologue lowers sp after `mov rbp, rsp`. Compilers mix other instructions into it,
 * so this looks for patterns, and the caller checks the result. */
static size_t prologue_frame_bytes(uintptr_t function)
{
    uint8_t code[PROLOGUE_BYTES];
    const uint8_t *end = code + peek_some(code, function, sizeof code);
    const uint8_t *first = find(code, end, "\x48\x89\xe5");
    if (!first)
        return 0;
    first += strlen("\x48\x89\xe5");
    size_t pushed_bytes = 0;
    for (const uint8_t *at = first; at + LONGEST_CALL_BYTES <= end && *at != OPCODE_CALL; at++) {
        if (at[0] == PREFIX_WIDE && at[1] == OPCODE_SUBTRACT_WORD &&
            at[2] == MODRM_SUBTRACT_FROM_SP) {
            uint32_t reserved_bytes;
            memcpy(&reserved_bytes, at + 3, sizeof reserved_bytes);
            return pushed_bytes + reserved_bytes;
        }
        if (at[0] == PREFIX_WIDE && at[1] == OPCODE_SUBTRACT_BYTE &&
            (at[2] == MODRM_SUBTRACT_FROM_SP || at[2] == MODRM_ADD_TO_SP))
            return pushed_bytes + at[3]; /* The addition is of -128. */
        bool pushes_high =
            at[0] == PREFIX_HIGH_REGISTER && (at[1] & OPCODE_PUSH_MASK) == OPCODE_PUSH;
        if (pushes_high || (at == first && (at[0] & OPCODE_PUSH_MASK) == OPCODE_PUSH)) {
            pushed_bytes += WORD_BYTES;
            at += pushes_high;
            first = at + 1;
        }
    }
    return pushed_bytes;
}

/* Where alloca() or pushed arguments have moved sp since the prologue, the frame lies further up,
 * past what may be stale frames. So a slot found by searching must name this function, or must be
 * a call that could have. */
uintptr_t code_find_frame_pointer(uintptr_t function, uintptr_t sp, struct stack_reader *stack)
{
    uintptr_t expected = ROUND_UP(sp + prologue_frame_bytes(function), FRAME_ALIGNMENT);
    uintptr_t plausible = 0;
    for (uintptr_t bp = expected; bp < expected + SEARCH_BYTES; bp += FRAME_ALIGNMENT) {
        uint64_t return_address;
        uintptr_t callee;
        if (!stack_reader_load(stack, bp + WORD_BYTES, &return_address))
            break;
        if (!module_covers(return_address) || !read_call(return_address, &callee))
            continue;
        bool could_lead_here = !callee || is_linkage_stub(callee);
        if (callee == function || (bp == expected && could_lead_here))
            return bp;
        /* A call to another function, in the expected slot, may have ended in a jump to this. */
        if (!plausible && (bp == expected || could_lead_here))
            plausible = bp;
    }
    return plausible;
}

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

/* A system call leaves its return address in rcx, and a fault sets the resume flag. */
bool context_is_leaving_kernel(const ucontext_t *context)
{
    enum { RESUME_FLAG = 1 << 16 };
    const greg_t *saved = context->uc_mcontext.gregs;
    return saved[REG_RCX] == saved[REG_RIP] || (saved[REG_EFL] & RESUME_FLAG);
}
