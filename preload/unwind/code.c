#include "unwind/code.h"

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

bool code_ends_fiber(uintptr_t return_address)
{
    /* The fiber is entered by `push rbp; jmp rbx`, and `xor rdi, rdi` starts its call of _exit. */
    static const uint8_t trampoline[] = {OPCODE_PUSH_BP, OPCODE_GROUP_5, 0xe3,
                                         PREFIX_WIDE,    0x31,           0xff};
    uint8_t code[sizeof trampoline];
    return peek(code, return_address - sizeof code / 2, sizeof code) &&
           memcmp(code, trampoline, sizeof code) == 0;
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
