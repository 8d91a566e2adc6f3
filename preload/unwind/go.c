#include "unwind/go.h"

#include "base/peek.h"
#include "unwind/code.h"
#include "unwind/module.h"

enum { SEQUEL_BYTES = 2, MAX_FRAME_BYTES = 2048, MAX_FUNCTION_BYTES = 8192 };

enum go_sequel go_read_sequel(uintptr_t return_address)
{
    static const struct {
        const char *code;
        enum go_sequel sequel;
    } sequels[] = {
        {"\xc3", GO_NO_SEQUEL},      /* mstart: ret, with no frame to leave. */
        {"\x58\xe9", GO_NO_SEQUEL},  /* mcall: pop, and a jump to a fatal error. */
        {"\x48\x8b", GO_MAY_SWITCH}, /* asmcgocall, and the calls of the vDSO: a load. */
        {"\x64\x48", GO_MAY_SWITCH}, /* systemstack: a load from thread-local storage... */
        {"\x48\xc7", GO_MAY_SWITCH}, /* ...or of its offset, in position-independent code. */
    };
    char code[SEQUEL_BYTES];
    if (!peek(code, return_address, sizeof code))
        return GO_OTHER_SEQUEL;
    for (size_t i = 0; i < LENGTH_OF(sequels); i++) {
        if (memcmp(code, sequels[i].code, strlen(sequels[i].code)) == 0)
            return sequels[i].sequel != GO_NO_SEQUEL || code_follows_call(return_address)
                       ? sequels[i].sequel
                       : GO_OTHER_SEQUEL;
    }
    return GO_OTHER_SEQUEL;
}

static bool leads_here(const struct position *at, uintptr_t callee)
{
    return at->address - callee < MAX_FUNCTION_BYTES;
}

bool go_may_return_to(const struct position *at, uintptr_t return_address)
{
    uintptr_t callee = code_direct_callee(return_address);
    return !callee || leads_here(at, callee);
}

/* An indirect call would be too weak a sign among so many words. */
uintptr_t go_find_return(const struct position *at, struct stack_reader *stack)
{
    uint64_t word;
    for (uintptr_t slot = at->sp;
         slot < at->sp + MAX_FRAME_BYTES && stack_reader_load(stack, slot, &word);
         slot += WORD_BYTES) {
        if (module_covers(word) && leads_here(at, code_direct_callee(word)))
            return slot;
    }
    return 0;
}
