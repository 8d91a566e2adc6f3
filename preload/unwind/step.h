/* One step from a frame to its caller. Private to the walk, which inlines the steps by offsets.
 * The rest need libunwind, the code's bytes or a frame pointer. */
#ifndef PROF_UNWIND_STEP_H
#define PROF_UNWIND_STEP_H

#include "unwind/module.h"
#include "unwind/walk.h"

enum outcome { STEPPED, ENDED, FAILED };

struct walker {
    struct walk *walk;
    struct position at;
    uint64_t frame;
    struct rule rule;
    bool followed_bp; /* The last step had no table. */
    bool succeeded;   /* Of work done under the lock. */
    uintptr_t function;
    /* walk->registers belong to this frame, which is the last whose registers were all tracked. */
    struct position anchor;
    unsigned libunwind_steps;
};

/* As walk_set_ends() gave them. */
extern PROF_HIDDEN uintptr_t walk_fiber_end;
extern PROF_HIDDEN uintptr_t walk_entry_sp;

/* Fills in the frame and rule of an uncached address. False if the lock stayed taken. */
bool step_find_rule(struct walker *walker);
enum outcome step_slowly(struct walker *walker);

static inline enum module_access walker_access(const struct walker *walker)
{
    return walker->walk->caller == UNWIND_IN_HELPER ? MODULE_MAY_VANISH : MODULE_IN_USE;
}

static inline void walker_move_to_registers(struct walker *walker, bool interrupted)
{
    const struct registers *registers = &walker->walk->registers;
    walker->at = (struct position){.address = registers->value[REGISTER_PC] - !interrupted,
                                   .sp = registers->value[REGISTER_SP],
                                   .bp = registers->value[REGISTER_BP],
                                   .knows_bp = registers_know(registers, REGISTER_BP),
                                   .interrupted = interrupted};
    walker->anchor = walker->at;
}

PROF_INLINE enum outcome step_by_return(struct position *at, struct stack_reader *stack,
                                        uintptr_t frame_address, uintptr_t saved_bp_address)
{
    uint64_t return_address;
    if (unlikely(frame_address <= at->sp ||
                 !stack_reader_load(stack, frame_address - WORD_BYTES, &return_address)))
        return FAILED;
    if (saved_bp_address) {
        uint64_t bp = 0;
        at->knows_bp = stack_reader_load(stack, saved_bp_address, &bp);
        at->bp = bp;
    }
    at->address = return_address - 1;
    at->sp = frame_address;
    at->interrupted = false;
    return unlikely(!return_address || return_address == walk_fiber_end) ? ENDED : STEPPED;
}

PROF_INLINE enum outcome step_by_offsets(struct position *at, struct stack_reader *stack,
                                         struct rule rule)
{
    uintptr_t frame_address = (rule.form == RULE_FROM_SP ? at->sp : at->bp) + rule.frame_offset;
    return step_by_return(at, stack, frame_address,
                          rule.saved_bp_offset ? frame_address + rule.saved_bp_offset : 0);
}

#endif
